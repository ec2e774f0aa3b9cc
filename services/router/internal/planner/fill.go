package planner

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/quorum"
)

const errSnapshot = wait("the joining replica to catch up with the log")

// filling is the progress of a move's first phase.
type filling struct {
	// current holds the replicas that have been seen at the epoch.
	current quorum.Set
	cursors map[transfer][]byte
	// taken holds, by taker, the sources that it has all of.
	taken          map[int]quorum.Set
	leaverFailures int
	// index is one that the leader had applied when the transfers were complete, or 0.
	index uint64
}

// fill does a part of the first phase. It returns the next descriptor once nothing is left.
func (t *term) fill(ctx context.Context, k *task) (*clusterv1.Range, error) {
	p, r := k.progress, k.progress.r
	joiner := descriptor.InRole(r, descriptor.Joining)
	if p.taken == nil {
		p.taken, p.cursors = map[int]quorum.Set{}, map[transfer][]byte{}
	}
	transfers, err := t.transfers(p)
	if err != nil {
		return nil, err
	}

	// Once a majority refuses the old epoch, each write either was durable before this, or goes to the new replicas too.
	ready := func() bool {
		return majorityOf(besides(r, descriptor.Joining), p.current) && !slices.ContainsFunc(transfers, func(x transfer) bool {
			return !p.current.Has(x.taker) || !p.current.Has(x.source)
		})
	}
	if !ready() {
		if joiner != nil && !p.current.Has(slices.Index(r.Replicas, joiner)) {
			t.push(ctx, joiner.NodeId)
		}
		if p.current |= t.inspect(ctx, k.Keyspace, r).current(); !ready() {
			return nil, t.awaitEpoch(p)
		}
	}
	if len(transfers) > 0 {
		return nil, t.carry(ctx, k, transfers[0])
	}

	if joiner != nil {
		if err := t.awaitLog(ctx, k, joiner); err != nil {
			return nil, err
		}
	}
	return descriptor.Switch(r), nil
}

// awaitLog succeeds once the joining replica has applied what the leader had after the transfers.
func (t *term) awaitLog(ctx context.Context, k *task, joiner *clusterv1.Replica) error {
	p, r := k.progress, k.progress.r
	reports := t.inspect(ctx, k.Keyspace, r)
	leader, report := slices.IndexFunc(reports, (*clusterv1.ReplicaReport).GetLeading), reports[slices.Index(r.Replicas, joiner)]
	if leader < 0 || report == nil {
		return wait("the leader and the joining replica to answer")
	}
	switch p.index = cmp.Or(p.index, reports[leader].Applied); {
	case report.Applied >= p.index:
		return nil
	case slices.Contains(t.latest.Load().Status(r.Replicas[leader].NodeId).GetCannotReach(), k.To.GetName()):
		return wait("the leader to reach the joining node")
	default:
		return errSnapshot
	}
}

// awaitEpoch gives up on a leaving replica that answers but does not reach the epoch, as when it is cut
// off from its leader.
func (t *term) awaitEpoch(p *progress) error {
	leaver := slices.Index(p.r.Replicas, descriptor.InRole(p.r, descriptor.Leaving))
	if leaver >= 0 && !p.current.Has(leaver) && time.Since(p.began) > t.intervals(stallIntervals) {
		p.leaverFailures = leaverTries
	}
	return wait("the replicas to learn of the move")
}
