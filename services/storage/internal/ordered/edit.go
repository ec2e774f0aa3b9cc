package ordered

import (
	"bytes"
	"math"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/edit"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/storage/internal/page"
)

var errCondition = fault.New(fault.ConditionFailed, "the condition is false of the row as it is, so nothing was changed")

// found is a row as an edit finds it.
type found struct {
	page.Partition
	// latest is the time of the last write or delete that bears on it.
	latest record.Timestamp
}

func (f found) regular() record.Record {
	if len(f.Rows) == 0 {
		return record.Record{}
	}
	return f.Rows[0].Live
}

// entry returns the row with its statics, or the statics alone if the edit is of those, or nothing.
func (f found) entry(plan *edit.Plan) []*clusterv1.Entry {
	if len(f.Rows) == 0 && (plan.Place.Whole() || len(f.Statics.Cells) == 0) {
		return nil
	}
	return []*clusterv1.Entry{{Key: plan.Span.Start, Record: record.Merge(f.regular(), f.Statics).Encode()}}
}

// columns returns what expressions see. A row that does not exist has its partition's statics alone.
func (f found) columns(table *schema.Table) schema.Row {
	switch {
	case len(f.Rows) > 0:
		return table.Row(f.Rows[0].Key, record.Merge(f.regular(), f.Statics))
	case len(f.Statics.Cells) > 0:
		return table.Row(f.Head, f.Statics)[len(table.Partition):]
	default:
		return nil
	}
}

func (w *workspace) find(plan *edit.Plan) (f found, err error) {
	v, err := w.current(plan.Span, &clusterv1.Work{Entries: 1, Bytes: math.MaxUint64})
	if err != nil || len(v.Entries) == 0 {
		return f, err
	}
	if !plan.Table.Ordered() {
		for _, entry := range v.Entries {
			stored, err := record.Decode(entry.Record)
			if err != nil {
				return f, err
			}
			f.latest = max(f.latest, stored.Latest())
		}
	}
	f.Partition, _, err = page.CutPartition(plan.Table, v.Entries, v.Start, w.now)
	return f, err
}

// edit adds a step's mutations, and returns what it answers with, if anything.
func (w *workspace) edit(table *schema.Table, step *clusterv1.Step) (*clusterv1.Page, error) {
	plan, err := edit.New(table, step.GetEdit())
	if err != nil {
		return nil, err
	}
	if plan.Wide() {
		return w.deleteSpan(step)
	}

	var old found
	replaces := plan.Operation != clusterv1.Operation_OPERATION_UPDATE && !table.HasStatics
	if !replaces || !plan.Blind() || !table.Ordered() {
		if old, err = w.find(plan); err != nil {
			return nil, err
		}
	}
	var current schema.Row
	if !plan.Blind() {
		current = old.columns(table)
	}
	if plan.Condition != nil && !w.rehearsal {
		if holds, err := w.budget.Holds(plan.Condition, current); err != nil {
			return nil, err
		} else if !holds {
			return nil, errCondition
		}
	}
	if old.latest == math.MaxUint64 {
		return nil, fault.New(fault.InvalidRequest, "the row was written with the greatest timestamp that there is, so nothing can come after it")
	}
	records, err := plan.Records(plan.Stamp(max(record.At(w.now), old.latest+1), w.ttlFrom), current, &w.budget)
	for i := 0; i < len(records) && err == nil; i++ {
		err = w.store(plan, old, records[i])
	}
	if err != nil || plan.Returning == hengev1.Returning_RETURNING_UNSPECIFIED {
		return nil, err
	}
	if plan.Returning == hengev1.Returning_RETURNING_NEW {
		old, err = w.find(plan)
	}
	return &clusterv1.Page{Rows: old.entry(plan)}, err
}

// store makes a record take effect. A tunable table merges it, as it would any write. An ordered
// one gets the finished row, with nothing dead left in it.
func (w *workspace) store(plan *edit.Plan, old found, change edit.Record) error {
	if !plan.Table.Ordered() {
		return w.mutate(&clusterv1.Mutation{Key: change.Key, Record: change.Encode(), Merge: true})
	}
	before := old.regular()
	if bytes.Equal(change.Key, plan.Place.Head) {
		before = old.Statics
	}
	merged := change.Record
	if len(before.Cells) > 0 {
		merged = record.Merge(before, merged)
	}
	after := record.Record{ExactKey: change.ExactKey, Cells: page.LiveCells(plan.Table, merged, 0, w.now)}
	if len(after.Cells) == 0 {
		return w.mutate(&clusterv1.Mutation{Key: change.Key})
	}
	// A put was checked as it came. This counts a little more than that, so it only stops growth.
	if size := contentSize(after); plan.Operation == clusterv1.Operation_OPERATION_UPDATE && size > contentSize(before) {
		if err := edit.CheckRowSize(size); err != nil {
			return err
		}
	}
	return w.mutate(&clusterv1.Mutation{Key: change.Key, Record: after.Encode()})
}

func contentSize(r record.Record) (size int) {
	for i := range r.Cells {
		size += len(r.Cells[i].Column) + len(r.Cells[i].Path) + len(r.Cells[i].Value)
	}
	return size
}

// deleteSpan deletes a span's rows one by one, since ordered tables have no tombstones.
func (w *workspace) deleteSpan(step *clusterv1.Step) (*clusterv1.Page, error) {
	limit := &clusterv1.Work{Entries: limits.DeletedRows, Bytes: limits.DeletedBytes, Deleted: 20 * limits.DeletedRows}
	v, err := w.current(step.Span, limit)
	if err != nil {
		return nil, err
	}
	if len(v.Stop) > 0 && !step.MayStopShort {
		return nil, fault.New(fault.LimitExceeded, "a delete in a transaction removes at most %d rows or %d bytes; delete the range outside it", limits.DeletedRows, limits.DeletedBytes)
	}
	for _, entry := range v.Entries {
		if bytes.Compare(entry.Key, step.Span.Start) < 0 {
			continue
		}
		if err := w.mutate(&clusterv1.Mutation{Key: entry.Key}); err != nil {
			return nil, err
		}
	}
	if len(v.Stop) > 0 {
		return &clusterv1.Page{Next: &clusterv1.Cursor{Key: v.Stop}}, nil
	}
	return nil, nil
}
