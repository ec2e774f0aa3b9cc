package admission

import (
	"context"
	"time"
)

// A request that has waited longer than turnPatience for its turn might not have the time to use it.
const turnPatience = 5 * time.Second

// Ticket is one request's share of the budget. One goroutine uses it at a time. The zero Ticket
// holds nothing.
type Ticket struct {
	budget *Budget
	held   int64
	// callHeld is what the batch that this is a read of was admitted with, which must not get it refused.
	callHeld int64
	began    time.Duration
	// queued is set while the request is worked on, and answered once it only waits to be sent.
	queued, answered bool
	// reading is set during a Read, and read from then on.
	reading, read bool
}

// Read runs a read when a slot is free.
func (t *Ticket) Read(ctx context.Context, read func() error) error {
	t.reading, t.read = true, true
	defer func() { t.reading = false }()
	return t.inTurn(ctx, t.budget.reads, read)
}

// Render turns a page of that stored size into an answer, and holds as many more bytes as that
// takes. It can be 50 times as many, so large pages go a few at a time, and only while there is room.
func (t *Ticket) Render(ctx context.Context, stored int, render func() (bytes int, err error)) error {
	work := func() error {
		bytes, err := render()
		t.Grow(bytes)
		return err
	}
	if stored < large {
		return work()
	}
	return t.inTurn(ctx, t.budget.renders, func() error {
		// The row that a write returns may take more, since the write has been made.
		if t.reading && t.others() >= t.budget.largeLimit() {
			return ErrOverloaded
		}
		return work()
	})
}

func (t *Ticket) others() int64 { return t.budget.used.Load() - t.held - t.callHeld }

func (t *Ticket) inTurn(ctx context.Context, slots chan struct{}, work func() error) error {
	// Asking a context for its channel makes one, so that waits until there is no free slot.
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	default:
		waiting := time.Now()
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
		case <-ctx.Done():
			return ErrOverloaded
		}
		if time.Since(waiting) > turnPatience {
			return ErrOverloaded
		}
	}
	// Answers can fill the budget after this was admitted.
	if t.others() >= 2*t.budget.limit {
		return ErrOverloaded
	}
	return work()
}

// Grow holds more, for memory that is already in use.
func (t *Ticket) Grow(bytes int) {
	t.held += int64(bytes)
	if t.budget.used.Add(int64(bytes)); t.answered {
		t.budget.unsent.Add(int64(bytes))
	}
}

// Gather is Grow for part of an answer that a read can still give up. It refuses to make a large one without room.
func (t *Ticket) Gather(bytes int) error {
	if t.held+int64(bytes) >= requestOverhead+large && t.others() >= t.budget.largeLimit() {
		return ErrOverloaded
	}
	t.Grow(bytes)
	return nil
}

// Aside runs a wait that the request's own caller has brought about, and that so says nothing of the load.
func (t *Ticket) Aside(wait func() error) error {
	if t.queued {
		waiting := time.Now()
		t.budget.queue.stepOut()
		defer func() {
			t.budget.queue.join()
			t.began += time.Since(waiting)
		}()
	}
	return wait()
}

// Idle says that from now on the caller sets the request's pace, so that its time says nothing of the load.
func (t *Ticket) Idle() {
	switch {
	case !t.queued:
	case t.read:
		t.budget.queue.leaveRead(t.began, time.Since(t.budget.epoch))
	default:
		t.budget.queue.leave(t.began, time.Since(t.budget.epoch))
	}
	t.queued = false
}

// Answered says that the request is done but for sending its answer, which is all that the ticket still holds.
func (t *Ticket) Answered() {
	if t.queued {
		t.Idle()
		t.Grow(-requestOverhead)
		t.answered = true
		t.budget.unsent.Add(t.held)
	}
}

// Shrink is Answered for an answer that has been encoded in so many bytes.
func (t *Ticket) Shrink(bytes int) {
	if t.Answered(); t.answered {
		t.Grow(bytes - int(t.held))
	}
}

// Release returns what the ticket holds.
func (t *Ticket) Release() {
	if t.Idle(); t.held != 0 {
		t.Grow(-int(t.held))
	}
}
