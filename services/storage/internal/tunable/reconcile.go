package tunable

import (
	"bytes"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/record"
)

// view is a stretch of keys of which everything that the asked replicas hold is known.
type view struct {
	// entries are in key order. Those before start are prefixes of it: see engine.Fetch.
	entries []*clusterv1.Entry
	start   []byte
	// stop is where the span goes on, or empty if the view reaches its end.
	stop []byte
	// unanimous is set if the replicas gave the same answer.
	unanimous bool
}

// reconcile merges replicas' answers, as far as the one that stopped first: beyond that, it may
// hold a row, or a tombstone, that the others lack.
func reconcile(span *clusterv1.Span, copies ...*clusterv1.Fetched) (*view, error) {
	v := &view{entries: copies[0].Entries, start: span.Start, stop: copies[0].Stop, unanimous: true}
	for _, other := range copies[1:] {
		if same(copies[0], other) {
			continue
		}
		v.unanimous = false
		if len(v.stop) == 0 || len(other.Stop) > 0 && bytes.Compare(other.Stop, v.stop) < 0 != span.Reverse {
			v.stop = other.Stop
		}
		var err error
		if v.entries, err = union(v.entries, other.Entries); err != nil {
			return nil, err
		}
	}
	if len(v.stop) == 0 {
		return v, nil
	}
	if span.Reverse {
		v.start = v.stop
	}
	if !v.unanimous {
		v.entries = slices.DeleteFunc(v.entries, func(entry *clusterv1.Entry) bool {
			if span.Reverse {
				return bytes.Compare(entry.Key, v.start) < 0 && !bytes.HasPrefix(v.start, entry.Key)
			}
			return bytes.Compare(entry.Key, v.stop) >= 0
		})
	}
	return v, nil
}

func same(a, b *clusterv1.Fetched) bool {
	return a == b || bytes.Equal(a.Stop, b.Stop) && slices.EqualFunc(a.Entries, b.Entries, func(a, b *clusterv1.Entry) bool {
		return bytes.Equal(a.Key, b.Key) && bytes.Equal(a.Record, b.Record)
	})
}

// union merges two sorted lists of entries into a new one.
func union(a, b []*clusterv1.Entry) ([]*clusterv1.Entry, error) {
	merged := make([]*clusterv1.Entry, 0, max(len(a), len(b)))
	for len(a) > 0 && len(b) > 0 {
		switch order := bytes.Compare(a[0].Key, b[0].Key); {
		case order < 0:
			merged, a = append(merged, a[0]), a[1:]
		case order > 0:
			merged, b = append(merged, b[0]), b[1:]
		default:
			entry, err := mergeEntries(a[0], b[0])
			if err != nil {
				return nil, err
			}
			merged, a, b = append(merged, entry), a[1:], b[1:]
		}
	}
	return append(append(merged, a...), b...), nil
}

func mergeEntries(a, b *clusterv1.Entry) (*clusterv1.Entry, error) {
	if bytes.Equal(a.Record, b.Record) {
		return a, nil
	}
	left, err := record.Decode(a.Record)
	if err != nil {
		return nil, err
	}
	right, err := record.Decode(b.Record)
	if err != nil {
		return nil, err
	}
	return &clusterv1.Entry{Key: a.Key, Record: record.Merge(left, right).Encode()}, nil
}

// lackedBy returns the view's entries that a replica's answer lacks, or has an older form of.
func (v *view) lackedBy(answer *clusterv1.Fetched) (lacking []*clusterv1.Entry) {
	for _, entry := range v.entries {
		i, found := slices.BinarySearchFunc(answer.Entries, entry.Key, func(e *clusterv1.Entry, key []byte) int { return bytes.Compare(e.Key, key) })
		if !found || !bytes.Equal(answer.Entries[i].Record, entry.Record) {
			lacking = append(lacking, entry)
		}
	}
	return lacking
}
