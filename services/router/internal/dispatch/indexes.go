package dispatch

import (
	"context"
	"sync"

	"go.opentelemetry.io/otel/trace"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/schema"
)

// A write may be in its table and not yet in a global index, and only its range knows. So a strong read of
// the index first has every range catch up that may have to. Reads share those rounds.

// rounds holds, for each table with a round in flight, the next one or nil.
type rounds struct {
	mu   sync.Mutex
	next map[uint64]*round
}

type round struct {
	table *schema.Table
	// cause is the trace of a read that waits for it.
	cause trace.SpanContext
	over  chan struct{}
	err   error
}

// awaitIndexes returns once a table's global indexes have every write from before the call.
func (d *Dispatcher) awaitIndexes(ctx context.Context, table *schema.Table) error {
	d.rounds.mu.Lock()
	r, running := d.rounds.next[table.Id]
	if r == nil {
		r = &round{table: table, over: make(chan struct{})}
		d.rounds.next[table.Id] = r
	}
	if cause := trace.SpanContextFromContext(ctx); cause.IsSampled() {
		r.cause = cause
	}
	d.rounds.mu.Unlock()
	if !running {
		go d.runRounds(table.Id)
	}
	select {
	case <-r.over:
		return r.err
	case <-ctx.Done():
		return fault.From(ctx.Err())
	}
}

// catchUpPatience leaves a read the time to hear why a round failed.
const catchUpPatience = limits.RequestTime * 2 / 5

func (d *Dispatcher) runRounds(table uint64) {
	for r := d.rounds.take(table); r != nil; r = d.rounds.take(table) {
		ctx, cancel := context.WithTimeout(trace.ContextWithSpanContext(context.Background(), r.cause), catchUpPatience)
		await := &clusterv1.AwaitIndexes{Target: &clusterv1.Target{TableId: table, TableVersion: r.table.Version}}
		_, r.err = d.leaders.CallAllBut(ctx, r.table.KeyspaceId, &clusterv1.Lead{Kind: &clusterv1.Lead_AwaitIndexes{AwaitIndexes: await}}, d.settledRanges(ctx, r.table))
		if cancel(); r.err != nil && !fault.Is(r.err, fault.StaleCatalog) {
			r.err = fault.New(fault.Unavailable, "the index may be behind table %s, so it cannot be read strongly now; retry, or read it at ONE (%v)", r.table.FullName(), r.err)
		}
		close(r.over)
	}
}

func (r *rounds) take(table uint64) *round {
	r.mu.Lock()
	defer r.mu.Unlock()
	next := r.next[table]
	if r.next[table] = nil; next == nil {
		delete(r.next, table)
	}
	return next
}
