// Package manual serves the repairs that a user asks for. Each call works for a few seconds, and all its
// state is in the token that it returns, so any instance can take the next.
package manual

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/repair/internal/pass"
)

const (
	// callTime is how long a call works, if its deadline leaves twice that.
	callTime   = 2 * time.Second
	retryPause = 50 * time.Millisecond
	// etcdPatience is how long a name that is unknown is looked for in etcd.
	etcdPatience = time.Second
)

// Runner is safe for concurrent use.
type Runner struct {
	Ring  *pass.Ring
	Store *catalog.Store
	Pace  *pass.Pace
}

// run is one call.
type run struct {
	*Runner
	*clusterv1.RepairProgress
	scope scope
	until time.Time
	// advanced is set once there is progress to report.
	advanced bool
}

// Repair goes on with a repair for a while.
func (r *Runner) Repair(ctx context.Context, request *hengev1.RepairRequest) (_ *hengev1.RepairResponse, err error) {
	ctx, span := r.Ring.Env.StartSpan(ctx, "repair.run")
	defer func() { span.End(err) }()
	call := &run{Runner: r, until: time.Now().Add(callTime)}
	if deadline, ok := ctx.Deadline(); ok {
		call.until = time.Now().Add(min(callTime, time.Until(deadline)/2))
	}
	if call.scope, err = r.resolve(ctx, request); err != nil {
		return nil, err
	}
	tokens := sealer{r.Ring.Catalog.Current().Cluster.PageKey, request}
	if call.RepairProgress, err = tokens.open(); err != nil {
		return nil, err
	}

	for call.seek() && !call.enough() {
		switch err := call.repairRange(ctx); {
		case err == nil:
		case !fault.Transient(fault.From(err)), !call.advanced && (fault.Is(err, fault.NotEnoughReplicas) || time.Now().After(call.until)):
			return nil, err
		default:
			time.Sleep(retryPause)
		}
	}
	if call.count(); call.seek() {
		call.Counts.ResumeToken = tokens.seal(call.RepairProgress)
	}
	return call.Counts, nil
}

func (r *run) enough() bool { return r.advanced && time.Now().After(r.until) }

// keyspaces returns the ids of those in scope, in order.
func (r *run) keyspaces(snapshot *catalog.Snapshot) (ids []uint64) {
	for _, keyspace := range snapshot.Keyspaces {
		if r.scope.keyspace == 0 || r.scope.keyspace == keyspace.Id {
			ids = append(ids, keyspace.Id)
		}
	}
	slices.Sort(ids)
	return ids
}

// seek moves on to a keyspace that exists, and reports whether one is left.
func (r *run) seek() bool {
	ids := r.keyspaces(r.Ring.Catalog.Current())
	i, exists := slices.BinarySearch(ids, r.Keyspace)
	if !exists && i < len(ids) {
		r.Keyspace, r.Token, r.Pass = ids[i], math.MinInt64, nil
	}
	return i < len(ids)
}

func (r *run) repairRange(ctx context.Context) (err error) {
	ctx, span := r.Ring.Env.StartSpan(ctx, "repair.pass")
	defer func() { span.End(err) }()
	p, err := r.Ring.Begin(ctx, pass.Options{Keyspace: r.Keyspace, Token: r.Token, Pace: r.Pace, Force: true, Table: r.scope.table})
	if err != nil {
		return err
	}
	p.Label(span)
	if err := p.Absence(); err != nil {
		return err
	}
	p.Resume(r.Pass)
	p.Counts, r.Pass = r.Counts, p.State
	for over := false; !over; r.advanced = true {
		if r.enough() {
			return nil
		}
		if over, err = p.Step(ctx); err != nil {
			return err
		}
	}
	if r.Token, r.Pass = p.Range().LastToken+1, nil; r.Token == math.MinInt64 {
		r.Keyspace++
	}
	return nil
}

// count goes by the token maps as they are now, since ranges may have split.
func (r *run) count() {
	snapshot := r.Ring.Catalog.Current()
	r.Counts.Ranges, r.Counts.RangesDone = 0, 0
	for _, keyspace := range r.keyspaces(snapshot) {
		for _, held := range snapshot.TokenMap(keyspace) {
			if r.Counts.Ranges++; keyspace < r.Keyspace || keyspace == r.Keyspace && held.LastToken < r.Token {
				r.Counts.RangesDone++
			}
		}
	}
}
