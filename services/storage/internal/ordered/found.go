package ordered

import (
	"bytes"
	"math"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/edit"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/storage/internal/page"
)

// found is what is alive of an edit's row, and of its partition's statics.
type found struct {
	regular, statics record.Record
	// latest is the time of the last write or delete that bears on it.
	latest record.Timestamp
}

// alone reports whether nothing but its own record bears on a row of the table.
func alone(table *schema.Table) bool { return table.Ordered() && !table.HasStatics }

// findBefore returns a row that is alone, without the workspace's own changes.
func (w *workspace) findBefore(plan *edit.Plan) (found, error) {
	if w.fetchedBytes > maxFetchedBytes {
		return found{}, errTooMuchWork
	}
	stored, err := w.rowBefore(plan.Span.Start)
	if err != nil {
		return found{}, err
	}
	return w.alive(plan.Table, stored)
}

func (w *workspace) alive(table *schema.Table, stored []byte) (found, error) {
	row, err := decode(stored)
	row.Cells = page.LiveCells(table, row, 0, w.now)
	return found{regular: row}, err
}

func (w *workspace) find(plan *edit.Plan) (f found, err error) {
	if alone(plan.Table) {
		if err := w.overlay(); err != nil {
			return f, err
		}
		if own, ok := w.own.Get(plan.Span.Start); ok {
			return w.alive(plan.Table, own)
		}
		return w.findBefore(plan)
	}
	v, err := w.current(plan.Span, &clusterv1.Work{Entries: 1, Bytes: math.MaxUint64})
	if err != nil || len(v.Entries) == 0 {
		return f, err
	}
	if !plan.Table.Ordered() {
		if f.latest, err = latestAmong(v.Entries, 0); err != nil {
			return f, err
		}
	}
	p, _, err := page.CutPartition(plan.Table, v.Entries, v.Start, w.now)
	if f.statics = p.Statics; len(p.Rows) > 0 {
		f.regular = p.Rows[0].Live
	}
	return f, err
}

// latestAmong raises a time to that of the last write or delete in the entries.
func latestAmong(entries []*clusterv1.Entry, latest record.Timestamp) (record.Timestamp, error) {
	for _, entry := range entries {
		stored, err := record.Decode(entry.Record)
		if err != nil {
			return 0, err
		}
		latest = max(latest, stored.Latest())
	}
	return latest, nil
}

// part returns the record that is stored under one of the edit's keys.
func (f *found) part(plan *edit.Plan, key []byte) *record.Record {
	if bytes.Equal(key, plan.Place.Head) {
		return &f.statics
	}
	return &f.regular
}

// exists reports whether there is such a row or, if the edit is of statics alone, any of those.
func (f *found) exists(plan *edit.Plan) bool { return len(f.part(plan, plan.Span.Start).Cells) > 0 }

func (f *found) whole() record.Record {
	if len(f.statics.Cells) == 0 {
		return f.regular
	}
	return record.Merge(f.regular, f.statics)
}

// entry returns the row with its statics, if it exists.
func (f *found) entry(plan *edit.Plan) []*clusterv1.Entry {
	if !f.exists(plan) {
		return nil
	}
	return []*clusterv1.Entry{{Key: plan.Span.Start, Record: f.whole().Encode()}}
}

// size returns that of the row as an item, or 0 if it does not exist.
func (f *found) size(plan *edit.Plan) uint32 {
	if !f.exists(plan) {
		return 0
	}
	return uint32(plan.Table.ItemSize(plan.Span.Start, f.regular) + plan.Table.CellsSize(f.statics.Cells))
}

// current adds what the edit needs to know of its row. Even a blind one places a list's elements by those there are.
func (f *found) current(plan *edit.Plan, current edit.Current) edit.Current {
	if len(plan.Changes) > 0 && current.Cells == nil {
		current.Cells = f.whole().Cells
	}
	if plan.NeedsLeader() && current.Row == nil {
		current.Row = f.columns(plan)
	}
	return current
}

// columns returns what expressions see. A row that does not exist has its partition's statics alone.
func (f *found) columns(plan *edit.Plan) schema.Row {
	switch {
	case len(f.regular.Cells) > 0:
		return plan.Table.Row(plan.Span.Start, f.whole())
	case len(f.statics.Cells) > 0:
		return plan.Table.Row(plan.Place.Head, f.statics)[len(plan.Table.Partition):]
	default:
		return nil
	}
}
