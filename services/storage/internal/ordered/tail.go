package ordered

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/storage/internal/consensus"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

const tailChanges = 1000

var errExpired = fault.New(fault.CursorExpired, "changes after that point are past the stream's retention, and are gone; copy the table again, and go on from the time at which you began")

// tail is a Tail that waits for a change.
type tail struct {
	*request
	*clusterv1.Tail
	patience *time.Timer
}

func (l *leader) tail(r *request, asked *clusterv1.Tail) {
	t, id := &tail{request: r, Tail: asked}, asked.Target.GetTableId()
	_, err := l.table(t.Target)
	switch {
	case err != nil:
		r.fail(err)
	case tokenOf(r.Key) != l.first():
		r.fail(consensus.ErrNotLeader) // The log's range has split from this one, under a later leader.
	case t.WaitMillis == 0:
		l.term.Confirm(func(err error) {
			if err != nil {
				r.fail(err)
			} else {
				l.serveTail(t)
			}
		})
	case l.feed(id).published > t.After || len(l.bornBetween(t.After, math.MaxInt64)) > 0:
		l.serveTail(t)
	default:
		l.park(l.feed(id), t)
	}
}

func (l *leader) park(f *feed, t *tail) {
	f.tails = append(f.tails, t)
	t.patience = time.AfterFunc(time.Duration(t.WaitMillis)*time.Millisecond, func() {
		l.term.Do(func(bool) {
			if i := slices.Index(f.tails, t); i >= 0 {
				f.tails = slices.Delete(f.tails, i, i+1)
				t.answer(&clusterv1.Response{Tailed: &clusterv1.Tailed{Through: t.After}}, nil)
			}
		})
	})
}

func (l *leader) wakeTails(f *feed) {
	f.tails = slices.DeleteFunc(f.tails, func(t *tail) bool {
		if f.published <= t.After {
			return false
		}
		t.patience.Stop()
		l.serveTail(t)
		return true
	})
}

func (l *leader) bornBetween(after, through int64) []*clusterv1.Shard {
	return slices.DeleteFunc(slices.Clone(l.children), func(child *clusterv1.Shard) bool { return child.Born <= after || child.Born > through })
}

func (l *leader) serveTail(t *tail) {
	table, err := l.table(t.Target)
	if err != nil {
		t.fail(err)
		return
	}
	view, err := l.Engine.View()
	if err != nil {
		t.fail(err)
		return
	}
	// The range's own time may already be that of a split which is about to end this term.
	through := max(t.After, l.feed(table.Id).published)
	if len(l.children) > 0 {
		through = max(through, l.children[len(l.children)-1].Born)
	}
	l.Workers.Go(func() {
		defer view.Close()
		tailed, err := t.read(view, table, through)
		if err == nil {
			tailed.Children = l.bornBetween(t.After, tailed.Through) // They do not change during a term.
		}
		t.answer(&clusterv1.Response{Tailed: tailed}, err)
	})
}

func (t *tail) read(view *engine.View, table *schema.Table, through int64) (*clusterv1.Tailed, error) {
	first, state := tokenOf(t.Key), &clusterv1.LogState{}
	stored, err := view.Get(keys.LogState.Key(table.Id, first, 0))
	if err = cmp.Or(err, state.UnmarshalVT(stored)); err != nil {
		return nil, err
	}
	if t.After < trimmed(state, table) {
		return nil, errExpired
	}

	tailed := &clusterv1.Tailed{Through: through}
	if t.After == through {
		return tailed, nil
	}
	span := &clusterv1.Span{Start: keys.Changes.Key(table.Id, first, t.After+1), End: keys.Changes.Key(table.Id, first, through+1)}
	walked, err := view.Walk(span, &clusterv1.Work{Entries: tailChanges, Bytes: uint64(min(t.Bytes, limits.PageBytes))}, func(key, stored []byte) error {
		change := &clusterv1.Logged{}
		err := change.UnmarshalVT(stored)
		if change.Time, _ = keys.CutNumber(key); change.Version >= table.StreamId {
			tailed.Changes = append(tailed.Changes, change)
		}
		return err
	})
	if tailed.More = walked.Stop != nil; tailed.More {
		next, _ := keys.CutNumber(walked.Stop)
		tailed.Through = next - 1
	}
	return tailed, err
}
