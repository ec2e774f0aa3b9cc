package admission

import (
	"context"
	"sync"
	"sync/atomic"
)

// BatchWidth is the most of a batch's reads that are in flight at once.
const BatchWidth = 32

// Batch makes the count reads of an admitted call, each with a ticket of its own, until one says to stop or ctx ends.
// The call's goroutine makes them, with as many helpers as the gateway can spare. So a flood of batches
// weighs on others as so many requests do, and not as all of their reads.
func (t *Ticket) Batch(ctx context.Context, count, width int, read func(index int, ticket *Ticket) (goOn bool)) {
	b, callHeld := t.budget, t.held
	var taken atomic.Int64
	var stopped atomic.Bool
	readNext := func() bool {
		index := int(taken.Add(1)) - 1
		if index >= count || index > 0 && stopped.Load() {
			return false
		}
		ticket := Ticket{budget: b, callHeld: callHeld}
		defer ticket.Release()
		if !read(index, &ticket) || ctx.Err() != nil {
			stopped.Store(true)
		}
		return !stopped.Load()
	}

	var helping sync.WaitGroup
	defer helping.Wait()
	for readers, more := 1, true; more; more = readNext() {
		for wanted := min(width, count-int(taken.Load())); readers < wanted && b.helpers.TryAcquire(1); readers++ {
			helping.Go(func() {
				defer b.helpers.Release(1)
				for readNext() {
				}
			})
		}
	}
}
