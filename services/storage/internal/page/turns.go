package page

import (
	"context"
	"runtime"
	"sync/atomic"

	"github.com/hengedb/henge/pkg/fault"
)

const (
	// largeView is the size from which a view takes turns: decoded, it can be 20 times as large.
	largeView = 64 << 10
	// maxWaitingBytes bounds the views that have or await a turn.
	maxWaitingBytes = 256 << 20
)

var errOverloaded = fault.New(fault.Overloaded, "a storage node has too many large reads waiting; retry after a pause")

// turns lets a few large views be decoded at once.
type turns struct {
	slots   chan struct{}
	waiting atomic.Int64
}

// decoding belongs to the process, as the processors do. More at once would finish no sooner.
var decoding = &turns{slots: make(chan struct{}, runtime.GOMAXPROCS(0))}

// run does the work on a view of that size, unless its caller has gone or too much is waiting.
func (t *turns) run(ctx context.Context, size int64, work func() (bool, error)) (bool, error) {
	if size >= largeView {
		defer t.waiting.Add(-size)
		if t.waiting.Add(size)-size >= maxWaitingBytes {
			return false, errOverloaded
		}
		select {
		case t.slots <- struct{}{}:
			defer func() { <-t.slots }()
		case <-ctx.Done():
		}
	}
	if err := ctx.Err(); err != nil {
		return false, fault.From(err)
	}
	return work()
}
