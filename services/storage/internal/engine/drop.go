package engine

import (
	"math"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

// Drop deletes the keys under a tag of every id for which dropped is true: see View.IDs.
func (e *Engine) Drop(tag byte, dropped func(id uint64) bool) error {
	ids, err := e.IDs(tag, 0, math.MaxUint64)
	if err != nil {
		return err
	}
	var spans []*clusterv1.Span
	for _, id := range slices.DeleteFunc(ids, func(id uint64) bool { return !dropped(id) }) {
		spans = append(spans, &clusterv1.Span{Start: tagged(tag, id), End: tagged(tag, id+1)})
	}
	return e.DropSpans(spans)
}

// DropSpans deletes the keys of some spans, and has their space returned. It does not sync: its
// callers run again when the node starts.
func (e *Engine) DropSpans(spans []*clusterv1.Span) error {
	var occupied []*clusterv1.Span
	for _, span := range spans {
		err := e.Each(span.Start, span.End, func(_, _ []byte) bool {
			occupied = append(occupied, span)
			return false
		})
		if err != nil {
			return err
		}
	}
	if len(occupied) == 0 {
		return nil
	}
	defer e.Reclaim(occupied...)
	return e.ApplyUnsynced(func(b *Batch) {
		b.merged = allStripes // A rewrite in progress would bring its row back.
		for _, span := range occupied {
			b.Clear(span.Start, span.End)
		}
	})
}
