package lookups

import (
	"bytes"
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/services/storage/internal/engine"
	"github.com/hengedb/henge/services/storage/internal/shade"
)

// sweepSpan sweeps the first entries of a span.
func (t *tending) sweepSpan(ctx context.Context, span *clusterv1.Span) error {
	if bytes.Compare(span.Start, span.End) >= 0 {
		return nil // The share has shrunk.
	}
	var entries [][]byte
	walked, err := t.engine.Walk(span, t.limit, func(entry, _ []byte) error {
		entries = append(entries, bytes.Clone(entry))
		return nil
	})
	if err != nil {
		return err
	}
	t.Stop = walked.Stop
	err = t.sweep(ctx, entries)
	t.Cost += uint64(keyCost * max(walked.Keys-len(entries), 0))
	return err
}

// sweep deletes the entries that are stale. If it reaches the limit, it sets where it stopped.
func (t *tending) sweep(ctx context.Context, entries [][]byte) error {
	view, err := t.engine.View()
	if err != nil {
		return err
	}
	defer view.Close()
	for _, entry := range entries {
		if t.Cost > t.limit.Bytes {
			t.Stop = entry
			return nil
		}
		if err := t.sweepEntry(ctx, view, entry); err != nil {
			return err
		}
	}
	return nil
}

func (t *tending) sweepEntry(ctx context.Context, earlier *engine.View, entry []byte) error {
	stale, evidence, err := t.isStale(ctx, earlier, entry)
	if !stale || err != nil {
		return err
	}
	// A query must not miss a row on account of a write that a loss of power could still undo.
	if err := t.engine.AwaitSynced(ctx, evidence); err != nil {
		return err
	}
	// A write may have given the row the term again, and none can while this decides.
	return t.engine.Decide(rowOf(t.index, entry), func(view *engine.View, b *engine.Batch) error {
		if stale, _, err := t.isStale(ctx, view, entry); !stale || err != nil {
			return err
		}
		has, err := view.Has(entry)
		if has {
			b.Mutate(&clusterv1.Mutation{Key: entry})
			t.Tended.Swept++
			t.swept.Add(ctx, 1)
		}
		return err
	})
}

// isStale goes by this replica alone: a cell that has lost here cannot win once other replicas' are merged
// with it. It reads no clock, so an expired cell keeps its entry until it is purged.
func (t *tending) isStale(ctx context.Context, view *engine.View, entry []byte) (stale bool, evidence []*clusterv1.Entry, err error) {
	key := rowOf(t.index, entry)
	fetched, err := view.Fetch(ctx, &clusterv1.Span{Start: key, End: keys.Next(key)}, &clusterv1.Work{Entries: 1})
	if err != nil {
		return false, nil, err
	}
	t.Cost += uint64(keyCost + len(entry) + fetched.SizeVT())
	visible, err := shade.Visible(fetched.Entries)
	if err != nil || len(visible) == 0 || !bytes.Equal(visible[len(visible)-1].Key, key) {
		return true, fetched.Entries, err
	}
	row, err := record.Decode(visible[len(visible)-1].Record)
	wanted, _ := appendEntries(nil, t.index, key, row)
	return !slices.ContainsFunc(wanted, func(other []byte) bool { return bytes.Equal(other, entry) }), fetched.Entries, err
}
