// Package admission bounds the memory and the time that a gateway's requests hold, by refusing the excess.
package admission

import (
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
)

const (
	// requestOverhead stands for a request's goroutine and its share of the queues behind the gateway.
	requestOverhead = 32 << 10
	// readSlots bounds the reads in progress, since nothing tells beforehand how much each returns.
	readSlots = 256
	// large is the size from which a request or an answer must leave room for small ones.
	large = 64 << 10
)

// ErrOverloaded refuses a request that would go over the budget.
var ErrOverloaded = fault.New(fault.Overloaded, "the gateway is overloaded; retry after a pause, send less at once, or add gateways")

// Budget is safe for concurrent use.
type Budget struct {
	limit int64
	// used is all that tickets hold, and unsent the part for answers that wait for their callers.
	used, unsent atomic.Int64
	reads        chan struct{}
	// renders has a slot for each processor, since more at once would finish no sooner.
	renders chan struct{}
	// helpers are shared by all batches.
	helpers *semaphore.Weighted
	queue   queue
	epoch   time.Time
	sockets sockets
}

// NewBudget returns a budget of that many bytes.
func NewBudget(env environment.Env, limit int64) *Budget {
	b := &Budget{limit: limit, reads: make(chan struct{}, readSlots), renders: make(chan struct{}, runtime.GOMAXPROCS(0)), epoch: time.Now()}
	b.helpers = semaphore.NewWeighted(readSlots)
	b.sockets.most = mostConnections()
	b.sockets.refused = env.Counter("henge.gateway.connections_refused", "Connections closed for being past the limit.")
	env.Gauge("henge.gateway.admitted_bytes", "Memory set aside for requests in progress.", b.used.Load)
	env.Gauge("henge.gateway.connections", "Open connections, at all doors.", b.sockets.open.Load)
	return b
}

// largeLimit keeps the last quarter for small requests, so that no caller's large ones shut them out.
func (b *Budget) largeLimit() int64 { return b.limit / 4 * 3 }

// Admit sets aside memory for a request, unless the budget is already spent or the request would wait too long.
// So one that is larger than the whole budget still runs, alone.
func (b *Budget) Admit(bytes int) (Ticket, error) { return b.admit(bytes, true) }

// Refuses reports that Admit would refuse a request of any size. The caller then refuses some without asking further.
func (b *Budget) Refuses() bool { return b.queue.refuses(time.Since(b.epoch)) }

// AdmitPart is Admit for a further step or page of a call that was admitted. Only memory refuses it, or the work done so far would be lost.
func (b *Budget) AdmitPart(bytes int) (Ticket, error) { return b.admit(bytes, false) }

func (b *Budget) admit(bytes int, first bool) (Ticket, error) {
	held, now := int64(bytes)+requestOverhead, time.Since(b.epoch)
	others := b.used.Add(held) - held
	if others >= b.limit {
		b.queue.refuse()
	}
	fits := others < b.limit && (bytes < large || others < b.largeLimit())
	if !fits || first && !b.queue.enter(now) {
		b.used.Add(-held)
		return Ticket{}, ErrOverloaded
	}
	if !first {
		b.queue.join()
	}
	return Ticket{budget: b, held: held, began: now, queued: true}, nil
}
