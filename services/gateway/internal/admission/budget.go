// Package admission bounds the memory that a gateway's requests hold, by refusing the excess.
package admission

import (
	"context"
	"runtime"
	"sync/atomic"

	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
)

const (
	// requestOverhead stands for a request's goroutine and its share of the queues behind the gateway.
	requestOverhead = 32 << 10
	// readSlots bounds the reads in progress, since nothing tells beforehand how much each returns.
	readSlots = 256
	// largePage is the stored size from which a page takes its turn to be rendered.
	largePage = 64 << 10
)

// ErrOverloaded refuses a request that would go over the budget.
var ErrOverloaded = fault.New(fault.Overloaded, "the gateway is overloaded; retry after a pause, send less at once, or add gateways")

// Budget is safe for concurrent use.
type Budget struct {
	limit int64
	used  atomic.Int64
	reads chan struct{}
	// renders has a slot for each processor, since more at once would finish no sooner.
	renders chan struct{}
}

// NewBudget returns a budget of that many bytes.
func NewBudget(env environment.Env, limit int64) *Budget {
	b := &Budget{limit: limit, reads: make(chan struct{}, readSlots), renders: make(chan struct{}, runtime.GOMAXPROCS(0))}
	env.Gauge("henge.gateway.admitted_bytes", "Memory set aside for requests in progress.", b.used.Load)
	return b
}

// Ticket is one request's share of the budget. One goroutine uses it at a time. The zero Ticket
// holds nothing.
type Ticket struct {
	budget *Budget
	held   int64
}

// Admit sets aside memory for a request, unless the budget is already spent. So a request that is
// larger than the whole budget still runs, alone.
func (b *Budget) Admit(bytes int) (Ticket, error) {
	held := int64(bytes) + requestOverhead
	if b.used.Add(held)-held >= b.limit {
		b.used.Add(-held)
		return Ticket{}, ErrOverloaded
	}
	return Ticket{b, held}, nil
}

// Read runs a read when a slot is free.
func (t *Ticket) Read(ctx context.Context, read func() error) error {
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
	if stored < largePage {
		return work()
	}
	return t.inTurn(ctx, t.budget.renders, work)
}

func (t *Ticket) inTurn(ctx context.Context, slots chan struct{}, work func() error) error {
	// Asking a context for its channel makes one, so that waits until there is no free slot.
	select {
	case slots <- struct{}{}:
	default:
		select {
		case slots <- struct{}{}:
		case <-ctx.Done():
			return ErrOverloaded
		}
	}
	defer func() { <-slots }()
	// Answers that their callers are slow to take can fill the budget after this was admitted.
	if t.budget.used.Load()-t.held >= 2*t.budget.limit {
		return ErrOverloaded
	}
	return work()
}

// Grow holds more, for memory that is already in use.
func (t *Ticket) Grow(bytes int) {
	t.held += int64(bytes)
	t.budget.used.Add(int64(bytes))
}

// Release returns what the ticket holds.
func (t *Ticket) Release() {
	if t.held > 0 {
		t.budget.used.Add(-t.held)
		t.held = 0
	}
}
