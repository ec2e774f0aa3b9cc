package ordered

import (
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
)

// A backup needs all ranges as of one moment. Each is checkpointed while it has no locks, and takes no write from then
// until all have been. So no transaction is caught halfway, and a write is there only with all that came before it.

// holdTicks is how long a range waits for a backup's next stage.
const holdTicks = 20

var errHoldBroken = fault.New(fault.Conflict, "a range changed its leader or its shape while the backup began, or had to wait too long")

// hold is what one backup asks of a leader. It ends with the term, which the backup then notices.
type hold struct {
	stage clusterv1.Stage
	lapse *time.Timer
}

// heldBack reports whether an evaluation must wait for some backup.
func (l *leader) heldBack(e *evaluation) bool {
	writes := len(e.Transaction.RequestId) > 0 && e.tables[0].Ordered()
	for _, h := range l.holds {
		if e.Prepare || writes && h.stage == clusterv1.Stage_STAGE_CHECKPOINT {
			return true
		}
	}
	return false
}

func (l *leader) hold(r *request, asked *clusterv1.Hold) {
	id := string(asked.Cut)
	switch h := l.holds[id]; {
	case asked.Stage == clusterv1.Stage_STAGE_DRAIN:
		l.drain(r, id)
	case h == nil:
		r.fail(errHoldBroken)
	case asked.Stage == clusterv1.Stage_STAGE_CHECKPOINT:
		l.checkpoint(r, id, h)
	case h.stage == clusterv1.Stage_STAGE_CHECKPOINT:
		// A later leader would have taken writes.
		l.term.Confirm(r.fail)
		l.letGo(id)
	default:
		r.fail(errHoldBroken)
		l.letGo(id)
	}
}

// drain gives the attempts that hold locks until the next tick. Some wait for a prepare that is being held.
func (l *leader) drain(r *request, id string) {
	if l.holds[id] == nil {
		l.holds[id] = &hold{stage: clusterv1.Stage_STAGE_DRAIN, lapse: time.AfterFunc(holdTicks*l.TickTime, func() {
			l.term.Do(func(ended bool) {
				if !ended {
					l.letGo(id)
				}
			})
		})}
	}
	locks := slices.Collect(l.locks.all())
	for _, held := range locks {
		held.wanted, held.ticks = true, max(held.ticks, lockTicks)
	}
	l.afterLocks(r, locks, func() { r.answer(&clusterv1.Response{}, nil) })
}

func (l *leader) checkpoint(r *request, id string, h *hold) {
	if slices.ContainsFunc(slices.Collect(l.locks.all()), func(held *lock) bool { return !held.finished }) {
		r.fail(errHoldBroken)
		return
	}
	h.stage = clusterv1.Stage_STAGE_CHECKPOINT
	h.lapse.Reset(holdTicks * l.TickTime)
	l.term.Propose(nil, func(err error) {
		held := l.term.Under.Range
		piece := &clusterv1.Piece{Keyspace: l.term.Keyspace(), FirstToken: held.FirstToken, LastToken: held.LastToken, Node: l.Self}
		switch {
		case err != nil || l.holds[id] != h:
			r.fail(errHoldBroken)
		default:
			r.answer(&clusterv1.Response{Piece: piece}, l.keepPiece(id, piece, l.now()))
		}
	})
}

// letGo ends a hold. What has waited is evaluated again, and so waits for any other.
func (l *leader) letGo(id string) {
	if h := l.holds[id]; h != nil {
		h.lapse.Stop()
		delete(l.holds, id)
	}
	waiting := l.held
	l.held = nil
	for _, e := range waiting {
		l.evaluate(e)
	}
}
