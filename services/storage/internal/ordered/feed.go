package ordered

import (
	"cmp"
	"errors"
	"math"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/keys"
)

// alarmTicks is how often a leader looks at its journals while they hold anything. That wakes no quiet
// group unless there is something to log.
const alarmTicks = 10

// feed is what a leader knows of one table's journal. All its numbers are times of the range, or 0 for none.
type feed struct {
	table uint64
	// state is ahead of the stored one while dirty is set.
	state *clusterv1.LogState
	dirty bool
	// oldest is no later than the log's first change. newest is its last, and published the last applied.
	oldest, newest, published int64
	// owed is the last change that is for global indexes, and ready the last such that is applied.
	owed, ready int64

	pumping bool
	// sighted is `ready` as of the start of the last round.
	sighted int64
	// lagging is set from when a write has waited for the indexes in vain until they have caught up.
	lagging bool
	jobs    []*job
	// cause is the latest sampled write that has not been delivered.
	cause trace.SpanContext

	tails []*tail

	// sweep is what is left to fire of the timers that were due when it began, or nil. It goes on by key: to go on
	// by time would, among many timers of one time, meet only those that it has just deleted.
	sweep *clusterv1.Span
	// due is no later than the first timer that the sweep will not come to.
	due    int64
	firing bool
}

func (l *leader) feed(table uint64) *feed {
	if l.feeds[table] == nil {
		l.feeds[table] = &feed{table: table, state: &clusterv1.LogState{}}
	}
	return l.feeds[table]
}

func (l *leader) stateOf(f *feed) *clusterv1.Mutation {
	f.dirty = false
	return set(keys.LogState.Key(f.table, l.first(), 0), f.state)
}

func (l *leader) loadJournals() error {
	keyspace := l.term.Keyspace()
	journals, err := l.Engine.IDs(keys.DataTag, keys.TableID(keyspace, keys.Journal, 0), keys.TableID(keyspace+1, 0, 0))
	for _, journal := range journals {
		if table := keys.Journaled(journal); err == nil {
			err = errors.Join(l.loadPositions(table), l.loadLargest(table), l.loadFeed(table))
		}
	}
	l.term.Do(func(ended bool) {
		if !ended {
			l.tend()
		}
	})
	return err
}

func (l *leader) loadFeed(table uint64) error {
	f := &feed{table: table, state: &clusterv1.LogState{}}
	stored, err := l.Engine.Get(keys.LogState.Key(table, l.first(), 0))
	if err = cmp.Or(err, f.state.UnmarshalVT(stored)); err != nil {
		return err
	}
	if f.due, err = l.firstAfter(keys.Timers, table, 0); err != nil {
		return err
	}
	if f.oldest, err = l.firstAfter(keys.Changes, table, 0); err != nil {
		return err
	}
	if f.newest, err = l.lastChange(table, math.MaxInt64-1); err != nil {
		return err
	}
	if f.published = max(f.newest, f.state.Trimmed); f.state.Delivered != 0 {
		f.owed, f.ready = f.newest, f.newest
	}
	if len(stored) > 0 || f.due != 0 || f.oldest != 0 {
		l.feeds[table] = f
	}
	return nil
}

// firstAfter returns the first time in a section, of those that are applied and later than a given one.
func (l *leader) firstAfter(section keys.Section, table uint64, after int64) (time int64, err error) {
	err = l.Engine.Each(section.Key(table, l.first(), after+1), section.End(table, l.first()), func(key, _ []byte) bool {
		time, _ = keys.CutNumber(key)
		return false
	})
	return time, err
}

func (l *leader) lastChange(table uint64, through int64) (time int64, err error) {
	key, err := l.Engine.Last(keys.Changes.Key(table, l.first(), 0), keys.Changes.Key(table, l.first(), through+1))
	if key != nil {
		time, _ = keys.CutNumber(key)
	}
	return time, err
}

func (l *leader) setAlarm() {
	if l.alarm == nil {
		l.alarm = time.AfterFunc(alarmTicks*l.TickTime, func() {
			l.term.Do(func(ended bool) {
				if l.alarm = nil; !ended {
					l.tend()
				}
			})
		})
	}
}

// tend does what time has made due in the journals.
func (l *leader) tend() {
	if l.behind() != nil {
		l.setAlarm()
		return
	}
	snapshot := l.Catalog.Current()
	clock, _ := l.term.Clock()
	var mutations []*clusterv1.Mutation
	for id, f := range l.feeds {
		table := snapshot.Table(id)
		if table == nil && snapshot.TableDropped(id) {
			l.dropFeed(f)
			continue
		}
		if table != nil {
			mutations = append(mutations, l.trim(f, table, max(clock, 0))...)
			l.pump(f)
			l.fire(f)
		}
		if f.dirty {
			mutations = append(mutations, l.stateOf(f))
		}
		if f.oldest != 0 || f.due != 0 || f.sweep != nil {
			l.setAlarm()
		}
	}
	if len(mutations) > 0 {
		l.term.Propose(mutations, func(error) {})
	}
}

func (l *leader) dropFeed(f *feed) {
	delete(l.feeds, f.table)
	l.lags.Delete(f)
	f.state.Delivered, f.state.Inherited = max(f.state.Delivered, f.owed), true
	l.release()
	f.failAll(catalog.ErrStale)
}

func (f *feed) failAll(err error) {
	for _, j := range f.jobs {
		j.fail(err)
	}
	for _, t := range f.tails {
		t.patience.Stop()
		t.fail(err)
	}
	f.jobs, f.tails = nil, nil
}
