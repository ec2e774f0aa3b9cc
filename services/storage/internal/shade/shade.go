// Package shade keeps what a partition or range tombstone hides from passing between replicas.
//
// A purge deletes the hidden rows and then the tombstone. A hidden row that arrived in between would be
// alive again, so whatever copies stored rows sends only what is visible.
package shade

import (
	"bytes"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
)

// Walk follows the tombstones over keys that come in order. If those begin inside a partition, the
// entries that bear on them must come first, as in engine.Fetch. The zero Walk is ready for use.
type Walk struct {
	// over holds the records with tombstones whose keys are prefixes of the last, shortest first.
	over []cover
}

type cover struct {
	key []byte
	record.Record
}

// Visible returns a stored record without what is hidden, or nil if that leaves nothing. If no
// tombstone is over it, it returns its argument. It keeps neither.
func (w *Walk) Visible(key, stored []byte) ([]byte, error) {
	w.over = slices.DeleteFunc(w.over, func(c cover) bool { return !bytes.HasPrefix(key, c.key) })
	head := keys.Split(key)
	if record.Covers(stored, head == len(key)) {
		decoded, err := record.Decode(bytes.Clone(stored))
		if err != nil {
			return nil, err
		}
		w.over = append(w.over, cover{bytes.Clone(key), decoded})
	}

	var deleted record.Timestamp
	for _, c := range w.over {
		if deleted = max(deleted, c.Ranges.Deleted(key[head:])); len(c.key) == head {
			deleted = max(deleted, c.Deleted)
		}
	}
	if deleted == 0 || head == len(key) {
		return stored, nil
	}
	decoded, err := record.Decode(stored)
	if decoded = decoded.Above(deleted); err != nil || decoded.Empty() {
		return nil, err
	}
	return decoded.Encode(), nil
}

// Visible is Walk.Visible for all the entries of a fetch.
func Visible(entries []*clusterv1.Entry) (visible []*clusterv1.Entry, err error) {
	var w Walk
	for _, entry := range entries {
		stored, err := w.Visible(entry.Key, entry.Record)
		if err != nil {
			return nil, err
		}
		if stored != nil {
			visible = append(visible, &clusterv1.Entry{Key: entry.Key, Record: stored})
		}
	}
	return visible, nil
}

// WithHeads adds, for each entry with range tombstones, the mark in its partition's head that makes
// reads look for them. The two must always be written together.
func WithHeads(entries []*clusterv1.Entry) ([]*clusterv1.Entry, error) {
	marked := slices.Clip(entries)
	for _, entry := range entries {
		if !record.Covers(entry.Record, false) {
			continue
		}
		decoded, err := record.Decode(entry.Record)
		if err != nil {
			return nil, err
		}
		var mark record.Record
		for _, deleted := range decoded.Ranges {
			mark.RangesDeleted = max(mark.RangesDeleted, deleted.Time)
		}
		marked = append(marked, &clusterv1.Entry{Key: entry.Key[:keys.Split(entry.Key)], Record: mark.Encode()})
	}
	return marked, nil
}
