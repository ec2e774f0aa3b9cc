package lookups

import (
	"bytes"
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/index"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/storage/internal/shade"
)

// tending is one step of making an index agree with the node's rows.
type tending struct {
	*Store
	*clusterv1.Upkept
	index *schema.Index
	limit *clusterv1.Work
}

// Tend first gives a range's rows the entries that they lack, and then sweeps the range's share of all the
// entries. It leaves an index that is not built here to its build.
func (s *Store) Tend(ctx context.Context, held *clusterv1.Range, tend *clusterv1.Tend) (*clusterv1.Upkept, error) {
	t := &tending{s, &clusterv1.Upkept{Tended: &clusterv1.Tended{}}, s.find(tend.Table, tend.Index), tend.Limit}
	if t.index == nil || !s.ready(ctx, t.index) {
		return t.Upkept, nil
	}
	if tend.Lookup != nil {
		prefix, entries := termPrefix(t.index, index.TermOf(tend.Lookup)), make([][]byte, len(tend.Suspects))
		for i, row := range tend.Suspects {
			entries[i] = entryOf(prefix, row)
		}
		return t.Upkept, t.sweep(ctx, entries)
	}

	share := t.shareOf(held)
	if bytes.HasPrefix(tend.Cursor, indexPrefix(tend.Index)) {
		share.Start = tend.Cursor
		return t.Upkept, t.sweepSpan(ctx, share)
	}
	rows := &clusterv1.Span{Start: tend.Cursor, End: keys.TokenEnd(tend.Table, held.LastToken)}
	if len(rows.Start) == 0 {
		rows.Start = keys.TokenStart(tend.Table, held.FirstToken)
	}
	err := t.complete(ctx, rows)
	if t.Stop == nil {
		t.Stop = share.Start
	}
	return t.Upkept, err
}

// shareOf returns the entries that are swept along with a range. Its own lie scattered among all the others,
// and those of a range that has left belong to none. So the node's ranges divide the terms' hashes as they
// do the tokens, each reaching to the next, and a pass over them all reads every entry once.
func (t *tending) shareOf(held *clusterv1.Range) *clusterv1.Span {
	id := t.index.Id
	at := func(token int64) []byte { return hashPrefix(id, uint64(token)^1<<63) }
	share := &clusterv1.Span{Start: indexPrefix(id), End: indexPrefix(id + 1)}
	for _, other := range t.ring.Catalog.Current().TokenMap(t.index.Base.KeyspaceId) {
		switch {
		case !t.holds(other):
		case other.FirstToken < held.FirstToken:
			share.Start = at(held.FirstToken)
		case other.FirstToken > held.LastToken:
			share.End = at(other.FirstToken)
			return share
		}
	}
	return share
}

// complete adds the entries that the first rows of a span lack.
func (t *tending) complete(ctx context.Context, rows *clusterv1.Span) error {
	view, err := t.engine.View()
	if err != nil {
		return err
	}
	defer view.Close()
	var entries, missing [][]byte
	walked, err := shade.WalkVisible(ctx, view, rows, t.limit, func(key, stored []byte) error {
		row, err := record.Decode(stored)
		entries, _ = appendEntries(entries, t.index, key, row)
		return err
	})
	for i, has := 0, false; i < len(entries) && err == nil; i++ {
		if has, err = view.Has(entries[i]); !has {
			missing = append(missing, entries[i])
		}
	}
	t.Stop, t.Cost, t.Tended.Checked = walked.Stop, uint64(walked.Bytes+keyCost*(walked.Keys+len(entries))), uint64(len(entries))
	if err != nil || len(missing) == 0 {
		return err
	}

	t.writing.Lock()
	defer t.writing.Unlock()
	if !t.exists(t.index) {
		return nil
	}
	t.Tended.Added = uint64(len(missing))
	return t.add(missing)
}
