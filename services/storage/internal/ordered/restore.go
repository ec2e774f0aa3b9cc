package ordered

import (
	"cmp"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/record"
)

// restore stores a backup's rows. Finishing makes a new version of the table, so a late copy overwrites nothing.
func (l *leader) restore(r *request, load *clusterv1.Load) {
	_, err := l.table(load.Target)
	if err = cmp.Or(l.behind(), err, l.term.Backlog(), l.term.Room()); err != nil {
		r.fail(err)
		return
	}
	now, _ := l.term.Now()
	rows := make([]*clusterv1.Mutation, len(load.Entries))
	for i, entry := range load.Entries {
		rows[i] = &clusterv1.Mutation{Key: entry.Key}
		if rows[i].Record, err = noLaterThan(entry.Record, record.At(now)); err != nil {
			r.fail(err)
			return
		}
	}
	d, err := l.derive(r.ctx, rows, l.row, false)
	if err != nil {
		r.fail(err)
		return
	}
	l.propose(d, nil, func(err error) {
		if err != nil {
			r.fail(err)
		} else {
			l.whenIndexed(d.touches, func() { r.answer(&clusterv1.Response{}, nil) })
		}
	})
}

// noLaterThan keeps a cell from a cluster whose clocks were ahead from outranking this range's next write.
func noLaterThan(stored []byte, now record.Timestamp) ([]byte, error) {
	row, err := record.Decode(stored)
	if err != nil || row.Latest() <= now {
		return stored, err
	}
	for i := range row.Cells {
		row.Cells[i].Time = min(row.Cells[i].Time, now)
	}
	return row.Encode(), nil
}
