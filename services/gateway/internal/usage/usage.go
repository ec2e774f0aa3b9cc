// Package usage keeps what a gateway has charged until the metering service has it.
package usage

import (
	"context"
	"io"
	"strings"
	"sync"

	"github.com/hengedb/henge/pkg/activity"
	"github.com/hengedb/henge/pkg/balancer"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/schema"
)

const runBytes = 16

// Recorder is safe for concurrent use.
type Recorder struct {
	// Traffic is told to a metering service along with the heat.
	Traffic activity.Counter

	env    environment.Env
	meters *balancer.Balancer

	// mu is taken by every request, so the loops hold it only to swap these for empty ones.
	mu    sync.Mutex
	fresh map[freshKey]*sums
	heat  heat

	// outbox belongs to Run, and then to Flush.
	outbox *outbox
}

// freshKey is an entryKey that is quicker to hash.
type freshKey struct {
	table            *schema.Table
	minute           int64
	index, principal string
}

// New returns a recorder that has nothing to report.
func New(env environment.Env, meters *balancer.Balancer) (*Recorder, error) {
	run := make([]byte, runBytes)
	_, err := io.ReadFull(env.Random, run)
	return &Recorder{env: env, meters: meters, fresh: map[freshKey]*sums{}, outbox: newOutbox(env, meters, run)}, err
}

// Run delivers reports until ctx ends.
func (r *Recorder) Run(ctx context.Context) {
	var loops sync.WaitGroup
	loops.Go(func() { r.tellHeat(ctx) })
	r.report(ctx)
	loops.Wait()
}

// Charge is one item or page.
type Charge struct {
	Table *schema.Table
	// Index is empty for the table's own rows.
	Index     string
	Principal string
	// Partition is as keys.PartitionOf gives it, or nil for a scan. It is not kept.
	Partition []byte
	Cost      capacity.Cost
	// Throttled is set if it was refused, and so cost nothing.
	Throttled bool
}

// Record counts a charge.
func (r *Recorder) Record(charge Charge) {
	key := freshKey{charge.Table, floor(r.env.Now().Unix(), minute), charge.Index, charge.Principal}
	more := sums{cost: charge.Cost, requests: 1}
	if charge.Throttled {
		more = sums{throttled: 1}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	total := r.fresh[key]
	if total == nil {
		// The names may share the memory of a request.
		total, key.index, key.principal = &sums{}, strings.Clone(key.index), strings.Clone(key.principal)
		r.fresh[key] = total
	}
	*total = total.plus(more)
	r.heat.add(charge.Table.Id, charge.Partition, more)
}

// sums is what some charges come to.
type sums struct {
	cost                capacity.Cost
	requests, throttled int64
}

func (s sums) plus(more sums) sums {
	return sums{s.cost.Plus(more.cost), s.requests + more.requests, s.throttled + more.throttled}
}
