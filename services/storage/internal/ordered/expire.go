package ordered

import (
	"cmp"
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/index"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/paging"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
)

// lapseBytes bounds the rows that one proposal rewrites, with their entries in local indexes.
const lapseBytes = 4 << 20

func (l *leader) expire(r *request, expire *clusterv1.Expire) {
	if err := l.term.Backlog(); err != nil {
		r.fail(err)
		return
	}
	l.lapse(r.ctx, expire.Keys, nil, r.fail)
}

// lapse proposes some mutations, and then the deletes of what has expired of some rows. Every row that
// will need another look gets a timer.
func (l *leader) lapse(ctx context.Context, rows [][]byte, first []*clusterv1.Mutation, done func(error)) {
	if err := l.behind(); err != nil {
		done(err)
		return
	}
	now, _ := l.term.Now()
	var later derived
	var changes []*clusterv1.Mutation
	size := 0
	for _, key := range rows {
		id, _, _ := keys.Locate(key)
		table := l.Catalog.Current().Table(id)
		if table == nil || !table.Ordered() || table.IndexOf != nil {
			continue
		}
		if size >= lapseBytes {
			l.setTimer(&later, table.Id, key, now)
			continue
		}
		stored, err := l.row(key)
		row, malformed := decode(stored)
		if err = cmp.Or(err, malformed); err != nil {
			done(err)
			return
		}
		switch due := l.dueOf(table, row); {
		case due == 0 || due > now:
			l.setTimer(&later, table.Id, key, due)
		case l.locks.blocker(claimOf(table, paging.Row(key), true), nil) != nil:
			l.setTimer(&later, table.Id, key, now+(alarmTicks*l.TickTime).Microseconds())
		default:
			left := withoutExpired(table, row, now)
			changes, size = append(changes, rowMutation(key, left)), size+len(stored)+localIndexBytes(table, key, row, left)
		}
	}
	d, err := l.derive(ctx, changes, l.row, true)
	if err != nil {
		done(err)
		return
	}
	d.mutations, d.touches = slices.Concat(first, d.mutations, later.mutations), append(d.touches, later.touches...)
	l.propose(d, nil, func(err error) {
		if err == nil {
			l.expired.Add(ctx, int64(len(changes)))
		}
		done(err)
	})
}

func withoutExpired(table *schema.Table, row record.Record, now int64) record.Record {
	if deadline := table.Deadline(row, now); deadline != 0 && deadline <= now {
		return record.Record{}
	}
	row.Cells = slices.Clone(row.Cells)
	row.Cells = row.Live(0, now)
	return row
}

func rowMutation(key []byte, row record.Record) *clusterv1.Mutation {
	if len(row.Cells) == 0 {
		return &clusterv1.Mutation{Key: key}
	}
	return &clusterv1.Mutation{Key: key, Record: row.Encode()}
}

// localIndexBytes returns about what the entries of local indexes add to the proposal of a change.
func localIndexBytes(table *schema.Table, key []byte, before, after record.Record) (size int) {
	for _, ix := range table.Indexes {
		if !ix.Global() {
			writes, _ := index.Diff(ix, key, before, after) // An expiry cannot be refused.
			for _, write := range writes {
				size += len(write.Key) + contentSize(write.After)
			}
		}
	}
	return size
}
