package ordered

import (
	"cmp"
	"context"
	"slices"

	"go.opentelemetry.io/otel/trace"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/index"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
)

// derived is the mutations of some ordered rows, with all that follows from them: the entries of local
// indexes, the change log, and the timers of what will expire. They go into one log entry.
type derived struct {
	mutations []*clusterv1.Mutation
	touches   []touch
}

// touch is what a proposal does to one table's journal. Each time is 0 if there is no such thing.
type touch struct {
	feed *feed
	// logged is that of its last change, owed the same if global indexes need it, and due its first timer.
	logged, owed, due int64
}

// rowChange is what becomes of one row.
type rowChange struct {
	table *schema.Table
	size  int
	// Logged is nil, and the old row has not been read, if nothing but the size is of interest.
	*clusterv1.Logged
	old, next record.Record
}

// rowReader returns a row's record as the next proposal will find it.
type rowReader func(key []byte) ([]byte, error)

// derive is the one way by which a user's ordered rows change. Unless it fails, its result must be
// proposed next.
func (l *leader) derive(ctx context.Context, rows []*clusterv1.Mutation, read rowReader, expired bool) (derived, error) {
	d := derived{mutations: rows}
	changes, err := l.changesOf(rows, read)
	if err != nil {
		return d, err
	}
	for _, c := range changes {
		if d.mutations = append(d.mutations, l.noteSize(c.table.Id, c.size)...); c.Logged == nil {
			continue
		}
		if derives(c.table) {
			d.mutations = append(d.mutations, l.raiseFloor(c.table)...)
		}
		for _, ix := range c.table.Indexes {
			if !ix.Global() {
				writes, _ := index.Diff(ix, c.Key, c.old, c.next) // Evaluation has refused what it could.
				for _, write := range writes {
					d.mutations = append(d.mutations, &clusterv1.Mutation{Key: write.Key, Record: write.Stored()})
				}
			}
		}
		if l.retime(&d, c); c.table.Logs() && !sameValues(c.old, c.next) {
			c.Expired = expired
			l.log(ctx, &d, c)
		}
	}
	return d, nil
}

// changesOf takes the last mutation of each row.
func (l *leader) changesOf(rows []*clusterv1.Mutation, read rowReader) (changes []rowChange, err error) {
	snapshot, seen := l.Catalog.Current(), map[string]bool{}
	for _, row := range slices.Backward(rows) {
		if len(rows) > 1 {
			if seen[string(row.Key)] {
				continue
			}
			seen[string(row.Key)] = true
		}
		id, _, _ := keys.Locate(row.Key)
		c := rowChange{table: snapshot.Table(id)}
		if c.next, err = decode(row.Record); err != nil {
			return nil, err
		}
		t := c.table
		if t == nil {
			continue
		}
		if len(c.next.Cells) > 0 {
			c.size = t.ItemSize(row.Key, c.next)
		}
		// A timer that is left behind by a row that no longer expires finds nothing to do.
		if !derives(t) && t.Definition.DefaultTtlSeconds == 0 && c.next.NextExpiry(0) == 0 {
			changes = append(changes, c)
			continue
		}
		c.Logged = &clusterv1.Logged{Key: row.Key, After: row.Record, Version: t.Version}
		if c.Before, err = read(row.Key); err != nil {
			return nil, err
		}
		if c.old, err = decode(c.Before); err != nil {
			return nil, err
		}
		changes = append(changes, c)
	}
	slices.Reverse(changes)
	return changes, nil
}

func derives(t *schema.Table) bool {
	return len(t.Indexes) > 0 || t.StreamId != 0 || t.ExpiresBy != nil
}

// decode takes nothing for a row without cells.
func decode(stored []byte) (record.Record, error) {
	if len(stored) == 0 {
		return record.Record{}, nil
	}
	return record.Decode(stored)
}

func sameValues(a, b record.Record) bool {
	if len(a.Cells) != len(b.Cells) {
		return false
	}
	every := func([]byte) bool { return true }
	a.Cells, b.Cells = schema.Timeless(a.Cells, every), schema.Timeless(b.Cells, every)
	return a.Equal(b)
}

func (l *leader) log(ctx context.Context, d *derived, c rowChange) {
	t := d.touch(l.feed(c.table.Id))
	f := t.feed
	t.logged, _ = l.term.Now()
	f.oldest, f.newest = cmp.Or(f.oldest, t.logged), t.logged
	d.mutations = append(d.mutations, set(keys.Changes.Key(f.table, l.first(), t.logged), c.Logged))
	if !c.table.HasGlobalIndex() {
		return
	}
	// With nothing owed, the log up to here need not be read. The next leader must know that something is now.
	if unused := f.state.Delivered == 0; f.owed <= f.state.Delivered {
		if f.state.Delivered = t.logged - 1; unused {
			d.mutations = append(d.mutations, l.stateOf(f))
		}
	}
	t.owed, f.owed = t.logged, t.logged
	if cause := trace.SpanContextFromContext(ctx); cause.IsSampled() {
		f.cause = cause
	}
}

func (d *derived) touch(f *feed) *touch {
	if i := slices.IndexFunc(d.touches, func(t touch) bool { return t.feed == f }); i >= 0 {
		return &d.touches[i]
	}
	d.touches = append(d.touches, touch{feed: f})
	return &d.touches[len(d.touches)-1]
}

// propose logs what has been derived, and more.
func (l *leader) propose(d derived, more []*clusterv1.Mutation, done func(error)) {
	l.term.Propose(append(d.mutations, more...), func(err error) {
		if err == nil {
			l.publish(d.touches)
		}
		done(err)
	})
}

// publish tells the journals' consumers of a proposal that has been applied.
func (l *leader) publish(touches []touch) {
	for _, t := range touches {
		f := t.feed
		f.published, f.ready, f.due = max(f.published, t.logged), max(f.ready, t.owed), record.Sooner(f.due, t.due)
		l.wakeTails(f)
		l.pump(f)
		l.setAlarm()
	}
}
