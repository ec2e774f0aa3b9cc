package core

import (
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
)

// Tail reads a table's stream. One goroutine uses it, and it lasts as long as the context that it was
// opened with.
type Tail struct {
	core   *Core
	name   TableName
	table  *table
	cursor *cursor
	polls  chan *poll
	// current is the answer that is being handed out.
	current *poll
	// behind has the logs that have not yet been read to their end.
	behind map[int64]bool
}

// Change is one of a stream's. Its rows are nil where there is none.
type Change struct {
	// Time is in microseconds since 1970.
	Time          int64
	Key, Old, New schema.Row
	Expired       bool
}

// OpenTail begins to read a stream.
func (c *Core) OpenTail(ctx context.Context, name TableName, start TailStart) (*Tail, error) {
	opening, cancel := context.WithTimeout(ctx, limits.RequestTime)
	defer cancel()
	x := &Tail{core: c, name: name, polls: make(chan *poll), behind: map[int64]bool{}}
	err := c.tables.with(opening, name, func(t *table) (err error) {
		if x.table, err = t, c.permitStream(ctx, t); err == nil {
			x.cursor, err = c.firstCursor(opening, t, start)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for first := range x.cursor.positions {
		x.behind[first] = true
		x.poll(ctx, first)
	}
	return x, nil
}

// Size is about the most memory that the tail holds.
func (x *Tail) Size() int { return len(x.cursor.positions) * (x.pollBytes() + minPollBytes) }

func (x *Tail) pollBytes() int {
	return min(max(tailBytes/len(x.cursor.positions), minPollBytes), maxPollBytes)
}

// Cursor resumes after the changes that have been taken.
func (x *Tail) Cursor() string { return x.cursor.token(x.table) }

// CaughtUp reports whether those include all that were acknowledged before the tail was opened.
func (x *Tail) CaughtUp() bool { return len(x.behind) == 0 }

// Wait returns once there may be something to take. It fails as soon as the caller may no longer read the stream.
func (x *Tail) Wait(ctx context.Context) error {
	for {
		_, grantsChanged := x.core.Users.Current()
		if err := x.core.permitStream(ctx, x.table); err != nil || x.current != nil {
			return err
		}
		select {
		case x.current = <-x.polls:
		case <-grantsChanged:
		case <-ctx.Done():
			return fault.From(ctx.Err())
		}
	}
}

// Take offers the changes that have arrived, until accept turns one down. That one is offered again later.
func (x *Tail) Take(ctx context.Context, accept func(Change) bool) error {
	for x.current != nil {
		p := x.current
		if p.err != nil {
			return p.err
		}
		for ; len(p.changes) > 0; p.changes = p.changes[1:] {
			change, err := changeOf(p.table, p.changes[0])
			if err != nil || uint64(change.Time) >= x.cursor.since && !accept(change) {
				return err
			}
			x.advance(ctx, p, change.Time)
		}
		if x.advance(ctx, p, p.through); !p.more {
			delete(x.behind, p.first)
		}
		x.poll(ctx, p.first)
		select {
		case x.current = <-x.polls:
		default:
			x.current = nil
		}
	}
	return nil
}

// advance moves the cursor in a log, and into those that had split from it by then.
func (x *Tail) advance(ctx context.Context, p *poll, position int64) {
	x.cursor.positions[p.first] = position
	for ; len(p.children) > 0 && p.children[0].Born <= position; p.children = p.children[1:] {
		child := p.children[0]
		if x.cursor.positions[child.FirstToken] = child.Born; x.behind[p.first] {
			x.behind[child.FirstToken] = true
		}
		x.poll(ctx, child.FirstToken)
	}
}

func changeOf(t *table, logged *clusterv1.Logged) (c Change, err error) {
	c.Time, c.Expired = logged.Time, logged.Expired
	rows := [...]*schema.Row{&c.Old, &c.New}
	for i, stored := range [...][]byte{logged.Before, logged.After} {
		if len(stored) == 0 {
			continue
		}
		image, err := record.Decode(stored)
		if err != nil {
			return c, err
		}
		image.Cells = slices.DeleteFunc(image.Cells, func(cell record.Cell) bool { return !t.Shows(cell.Column) })
		*rows[i], c.Key = t.Row(logged.Key, image), t.Row(logged.Key, record.Record{ExactKey: image.ExactKey})
	}
	return c, nil
}
