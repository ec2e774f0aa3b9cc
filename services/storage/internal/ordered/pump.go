package ordered

import (
	"cmp"
	"context"
	"slices"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/schema"
)

// A range's leader brings its tables' global indexes up to date from the change log, one round at a time.
// It may repeat any of that, as may the next leader, since the receivers go by their positions in the log.

// inherited reports whether the indexes have all that the range's ancestors logged of its rows.
func (l *leader) inherited(f *feed) bool { return l.origin.Born == 0 || f.state.Inherited }

// pump begins a round, unless one is under way or nothing calls for one.
func (l *leader) pump(f *feed) {
	awaited := !l.inherited(f) && slices.ContainsFunc(l.awaiting, func(a *awaiting) bool { return a.feed == f })
	if f.pumping || f.ready <= f.state.Delivered && len(f.jobs) == 0 && !awaited {
		return
	}
	// In this order, the table is at least as recent as the floor.
	behind, table := l.behind(), l.Catalog.Current().Table(f.table)
	if behind != nil || table == nil {
		l.setAlarm()
		return
	}
	if f.ready > f.state.Delivered {
		l.lags.LoadOrStore(f, lag{table.FullName(), time.Now()})
	}
	if !l.inherited(f) {
		l.drainParent(f, table)
		return
	}

	r := &round{table: table, source: l.term.Under.Range, through: l.term.AppliedTime(), updates: map[*schema.Index][]*clusterv1.Update{}}
	if r.after = cmp.Or(f.state.Delivered, r.through); len(f.jobs) > 0 {
		r.job = f.jobs[0]
	}
	began := time.Now()
	view, err := l.Engine.View()
	l.runRound(f, func(ctx context.Context) error {
		if err == nil {
			err = r.gather(view)
		}
		if err != nil {
			return err
		}
		return l.send(ctx, r)
	}, func(err error) {
		if r.job != nil && len(f.jobs) > 0 {
			f.jobs = f.jobs[1:]
			r.job.answer(&clusterv1.Response{Aligned: r.job.result}, notDone(err))
		}
		if err == nil && f.state.Delivered != 0 && r.through > f.state.Delivered {
			f.state.Delivered, f.dirty = r.through, true
			l.noteProgress(f, table, r.through >= f.ready, began)
		}
	})
}

// noteProgress keeps the lag true to within a round: what is still owed came after that began, unless the
// round did not get to the end of the log.
func (l *leader) noteProgress(f *feed, table *schema.Table, caughtUp bool, began time.Time) {
	switch {
	case caughtUp:
		f.lagging = false
		l.lags.Delete(f)
	case f.state.Delivered >= f.sighted:
		f.lagging = false
		l.lags.Store(f, lag{table.FullName(), began})
	}
}

// notDone has a job's caller try again, whatever went wrong between this range and another.
func notDone(err error) error {
	if err == nil || fault.Is(err, fault.Corrupt) {
		return err
	}
	return fault.New(fault.Unavailable, "a range of the index could not be written: %v", err)
}

// runRound does work in the background, and then goes on with the feed on the actor.
func (l *leader) runRound(f *feed, work func(context.Context) error, done func(error)) {
	cause := f.cause
	f.pumping, f.cause, f.sighted = true, trace.SpanContext{}, f.ready
	l.term.Go(func(ctx context.Context) {
		try, cancel := context.WithTimeout(trace.ContextWithSpanContext(ctx, cause), limits.RequestTime)
		try, span := l.Env.StartSpan(try, "index.deliver")
		err := work(try)
		span.End(err)
		if cancel(); err != nil {
			lifecycle.Sleep(ctx, chorePause)
		}
		l.term.Do(func(ended bool) {
			if f.pumping = false; !ended && l.feeds[f.table] == f {
				done(err)
				l.release()
				l.setAlarm()
				l.pump(f)
			}
		})
	})
}

func (l *leader) drainParent(f *feed, table *schema.Table) {
	lead := &clusterv1.Lead{
		Key:  keys.TokenStart(table.Id, l.origin.Parent),
		Kind: &clusterv1.Lead_AwaitIndexes{AwaitIndexes: &clusterv1.AwaitIndexes{Target: &clusterv1.Target{TableId: table.Id, TableVersion: table.Version}}},
	}
	l.runRound(f, func(ctx context.Context) error {
		_, err := l.Leaders.Call(ctx, link.Quick, lead)
		return err
	}, func(err error) {
		if err == nil {
			f.state.Inherited, f.dirty = true, true
		}
	})
}
