package ordered

import (
	"context"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
)

// indexTicks is how long the reply to a write waits for global indexes.
const indexTicks = 10

var errLagging = fault.New(fault.Unavailable, "a range has yet to bring the index up to date")

// awaiting waits for a table's global indexes to have the changes up to a time.
type awaiting struct {
	feed *feed
	time int64
	// A reader waits as long as its context lasts, and a write, which has none here, for some ticks.
	reader context.Context
	ticks  int
	done   func(error)
}

func (l *leader) delivered(f *feed, time int64) bool {
	return f.state.Delivered >= time && l.inherited(f)
}

func (l *leader) await(a *awaiting) {
	l.awaiting = append(l.awaiting, a)
	l.term.Wake()
	l.pump(a.feed)
}

// whenIndexed answers a write that has been applied, once its indexes have it or are known to lag.
func (l *leader) whenIndexed(touches []touch, answer func()) {
	for i, t := range touches {
		if t.owed != 0 && !l.deposed && !t.feed.lagging && !l.delivered(t.feed, t.owed) {
			l.await(&awaiting{feed: t.feed, time: t.owed, ticks: indexTicks, done: func(error) { l.whenIndexed(touches[i+1:], answer) }})
			return
		}
	}
	answer()
}

// awaitIndexes is what makes a strong read of a global index see every write. A transaction that has
// committed may still hold its writes in a lock.
func (l *leader) awaitIndexes(r *request, await *clusterv1.AwaitIndexes) {
	id := await.Target.GetTableId()
	if l.Catalog.Current().Table(id) == nil {
		r.fail(catalog.ErrStale)
		return
	}
	l.afterLocks(r, changing(id, l.locks.all()), func() {
		f := l.feed(id)
		owed := f.owed
		l.term.Confirm(func(err error) {
			if err != nil || l.delivered(f, owed) {
				r.fail(err)
			} else {
				l.await(&awaiting{feed: f, time: owed, reader: r.ctx, done: r.fail})
			}
		})
	})
}

// endWaits ends those for which over returns true, with its error.
func (l *leader) endWaits(over func(*awaiting) (bool, error)) {
	waiting := l.awaiting
	l.awaiting = nil
	for _, a := range waiting {
		if ended, err := over(a); ended {
			a.done(err)
		} else {
			l.awaiting = append(l.awaiting, a)
		}
	}
}

func (l *leader) release() {
	l.endWaits(func(a *awaiting) (bool, error) { return l.delivered(a.feed, a.time), nil })
}

func (l *leader) ageWaits() {
	l.endWaits(func(a *awaiting) (bool, error) {
		if a.reader != nil {
			deadline, _ := a.reader.Deadline()
			return time.Until(deadline) < 2*l.TickTime, errLagging
		}
		if a.ticks--; a.ticks == 0 {
			a.feed.lagging = true
		}
		return a.feed.lagging, nil
	})
}
