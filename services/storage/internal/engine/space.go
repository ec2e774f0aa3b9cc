package engine

import (
	"context"

	"github.com/cockroachdb/pebble/v2"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/services/storage/internal/disk"
)

// SpanBytes returns about how much disk the keys from start up to end take. It leaves out what has
// not been flushed.
func (e *Engine) SpanBytes(start, end []byte) (size uint64, err error) {
	err = e.use(func(db *pebble.DB) error {
		size, err = db.EstimateDiskUsage(start, end)
		return err
	})
	return size, err
}

// FlushedView is View of only what SpanBytes counts.
func (e *Engine) FlushedView() (*View, error) { return e.view(true) }

// FileChanges counts flushes, compactions and ingestions: all that can change SpanBytes.
func (e *Engine) FileChanges() uint64 { return e.fileChanges.Load() }

// Flushes counts the times that memory was written to table files.
func (e *Engine) Flushes() uint64 { return e.flushes.Load() }

// A few flushes, however small, make Pebble rewrite a whole level. So one that is only to bring sizes up to
// date must add one in this many to them.
const worthFlushing = 16

// FlushSoon begins a flush, if there has been a write since the last call and SpanBytes leaves out much.
func (e *Engine) FlushSoon() {
	if !e.written.Swap(false) {
		return
	}
	_ = e.use(func(db *pebble.DB) (err error) {
		if metrics := db.Metrics(); worthFlushing*metrics.WAL.Size >= uint64(metrics.Total().TablesSize) {
			_, err = db.AsyncFlush()
		}
		return err
	})
}

// TurnLog has what is written from now on go to a new log file.
func (e *Engine) TurnLog() error {
	return e.use(func(db *pebble.DB) error {
		_, err := db.AsyncFlush()
		return err
	})
}

// Reclaim has the space of what was deleted in some spans returned, in the background. Left alone, an
// idle Pebble could keep it for ever.
func (e *Engine) Reclaim(spans ...*clusterv1.Span) {
	for _, span := range spans {
		e.reclaiming.Push(span, 1)
	}
}

func (e *Engine) reclaim(ctx context.Context) {
	for {
		spans, _ := e.reclaiming.Take(1)
		if len(spans) == 0 {
			return
		}
		for _, span := range spans {
			if ctx.Err() != nil {
				return
			}
			switch err := e.db.Compact(ctx, span.Start, span.End, false); {
			case disk.NoSpace(err):
				e.Reclaim(span) // Another may make room for it.
			case err != nil && ctx.Err() == nil:
				e.env.Log.Error("compacting failed", "error", WithoutKeys(err))
			}
		}
	}
}
