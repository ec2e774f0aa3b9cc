package planner

import (
	"context"
	"errors"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/quorum"
	"github.com/hengedb/henge/services/router/internal/placement"
)

const firstPause, maxPause = 2 * time.Millisecond, 250 * time.Millisecond

var errAbandoned = errors.New("the move was abandoned")

// progress is how far a move has got under one descriptor. Losing it costs only time.
type progress struct {
	r *clusterv1.Range
	// began is when the descriptor was first seen, and advanced when anything last succeeded.
	began, advanced time.Time
	// joinerWell is when the joining node was last seen fit to join.
	joinerWell time.Time
	// obstacle is why the last try failed, and reported whether that has been logged.
	obstacle error
	reported bool
	filling
}

func newProgress(r *clusterv1.Range) *progress {
	now := time.Now()
	return &progress{r: r, began: now, advanced: now, joinerWell: now}
}

// move takes a range through the phases of a move until it is steady, or has stalled.
func (t *term) move(ctx context.Context, k *task) (err error) {
	ctx, span := t.startTrace(ctx, "placement.move", k)
	defer func() { span.End(err) }()
	t.moving.Add(1)
	defer t.moving.Add(-1)

	r := k.intended(k.Range)
	if r != k.Range {
		if err := t.step(ctx, k, r, nil); err != nil {
			return err
		}
		k.log.Info("a move has begun", "cause", k.Cause, "from", t.Cache.Current().Node(k.From).GetName(), "to", k.To.GetName())
	}
	if k.progress == nil || k.progress.r.Epoch != r.Epoch {
		k.progress = newProgress(r)
	}

	for pause := firstPause; ctx.Err() == nil; {
		// Another planner, or a step whose answer was lost, may have taken it further.
		p, known := k.progress, t.Cache.Current().TokenMap(k.Keyspace).At(r.FirstToken)
		switch {
		case known == nil || known.Id != r.Id:
			return nil
		case known.Epoch > p.r.Epoch:
			k.progress = newProgress(known)
			continue
		case p.r.Phase == descriptor.Steady && t.published(k.Keyspace, p.r):
			return t.conclude(ctx, k, r)
		}

		if p.obstacle = t.advance(ctx, k); p.obstacle == nil {
			p.advanced, p.reported, pause = time.Now(), false, firstPause
			continue
		}
		patience := stallIntervals
		if errors.Is(p.obstacle, errSnapshot) {
			patience = hopelessIntervals
		}
		if time.Since(p.advanced) > max(t.intervals(patience), t.callPatience) && ctx.Err() == nil {
			if !p.reported {
				k.log.Warn("a move has stalled, and will be tried again", "reason", reason(p.obstacle))
			}
			p.reported = true
			return p.obstacle
		}
		lifecycle.Sleep(ctx, pause)
		pause = min(2*pause, maxPause, t.Interval)
	}
	return ctx.Err()
}

// advance takes one step of a move, or says what is in its way.
func (t *term) advance(ctx context.Context, k *task) error {
	r := k.progress.r
	enter := func(next *clusterv1.Range, err error) error {
		if next == nil {
			return err
		}
		if err = t.reshape(ctx, k.Keyspace, next, nil); err == nil {
			k.progress = newProgress(next)
		}
		return err
	}
	// A move that has switched can only finish. If its new replica is no good, another replaces that.
	if t.hopeless(k.progress) && r.Phase == descriptor.Filling {
		return enter(descriptor.Abandon(r), nil)
	}
	if err := t.publish(ctx, k.Keyspace, r); err != nil || r.Phase == descriptor.Steady {
		return err
	}
	if r.Phase == descriptor.Filling {
		return enter(t.fill(ctx, k))
	}
	return enter(t.confirmSwitch(ctx, k))
}

// hopeless reports whether a move should wait no longer.
func (t *term) hopeless(p *progress) bool {
	if joiner := descriptor.InRole(p.r, descriptor.Joining); joiner != nil {
		node, status := t.Cache.Current().Node(joiner.NodeId), t.latest.Load().Status(joiner.NodeId)
		if status != nil && !status.DiskFull && !status.Damaged {
			p.joinerWell = time.Now()
		}
		if node == nil || node.State != placement.Member || time.Since(p.joinerWell) > t.intervals(joinerIntervals) {
			return true
		}
	}
	return p.obstacle != nil && !errors.Is(p.obstacle, errSnapshot) && time.Since(p.advanced) > t.intervals(hopelessIntervals)
}

// confirmSwitch returns the descriptor that ends a move. Once a majority of the old replicas refuse the
// epoch before, no read can rely on the leaving one, and so writes may leave it out.
func (t *term) confirmSwitch(ctx context.Context, k *task) (*clusterv1.Range, error) {
	r, s := k.progress.r, t.latest.Load()
	current := t.inspect(ctx, k.Keyspace, r).current()
	up := quorum.Where(r, func(replica *clusterv1.Replica) bool { return s.Up(replica.NodeId) })
	switch {
	case !majorityOf(besides(r, descriptor.Joining), current) || !majorityOf(besides(r, descriptor.Leaving), current):
		return nil, wait("a majority of the old replicas, and of the new, to switch")
	case inRole(r, descriptor.Joining)&^current != 0 && !t.hopeless(k.progress):
		return nil, wait("the joining replica to switch")
	case up&^current != 0 && time.Since(k.progress.began) < t.intervals(laggardIntervals):
		// A read at ONE may still be served by any of them.
		return nil, wait("the other replicas to switch")
	default:
		return descriptor.Finish(r), nil
	}
}

// conclude reports the end of a move that was last seen as during.
func (t *term) conclude(ctx context.Context, k *task, during *clusterv1.Range) error {
	r, joiner, leaver := k.progress.r, descriptor.InRole(during, descriptor.Joining), descriptor.InRole(during, descriptor.Leaving)
	var err error
	dropped := leaver
	if joiner != nil && descriptor.ByID(r, joiner.Id) == nil || leaver != nil && descriptor.ByID(r, leaver.Id) != nil {
		dropped, err = joiner, errAbandoned
		t.abandoned.Add(ctx, 1)
		k.log.Warn("a move was abandoned", "to", k.To.GetName())
	} else {
		t.moved.Add(ctx, 1)
		k.log.Info("a move has finished")
	}
	t.push(ctx, dropped.GetNodeId())
	return err
}
