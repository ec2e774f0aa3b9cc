package engine

import (
	"math"
	"slices"
	"sync"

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
	defer e.reclaimInTime(occupied)
	return e.ApplyUnsynced(func(b *Batch) {
		b.merged = allStripes // A rewrite in progress would bring its row back.
		for _, span := range occupied {
			b.Clear(span.Start, span.End)
		}
	})
}

// Compacting a span rewrites every file that overlaps it, and the newest files overlap everything. So
// dropped spans wait until they are one in this many of the database's bytes, unless Pebble gets there first.
const worthReclaiming, negligibleBytes = 8, 256 << 10

// dropped is the spans that wait for that.
type dropped struct {
	mu    sync.Mutex
	spans []*clusterv1.Span
}

func (e *Engine) reclaimInTime(spans []*clusterv1.Span) {
	d := &e.dropped
	d.mu.Lock()
	defer d.mu.Unlock()
	var waiting uint64
	d.spans = slices.DeleteFunc(append(d.spans, spans...), func(span *clusterv1.Span) bool {
		size, _ := e.SpanBytes(span.Start, span.End)
		waiting += size
		return size < negligibleBytes
	})
	if total, _ := e.SpanBytes(nil, []byte{0xff}); worthReclaiming*waiting >= total || e.Full() {
		e.Reclaim(d.spans...)
		d.spans = nil
	}
}
