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

// edit adds a step's mutations, and fills in what it answers with.
func (w *workspace) edit(table *schema.Table, step *clusterv1.Step, result *clusterv1.Result) error {
	plan, err := edit.New(table, step.GetEdit())
	if err != nil {
		return err
	}
	if plan.Wide() {
		return w.deleteSpan(table, step, nil, result)
	}

	// The first step's row, if it is simply replaced, is read afterwards and only if its size may count.
	var old found
	priced := !step.Target.Unpriced
	replaces := plan.Blind() && plan.Operation != clusterv1.Operation_OPERATION_UPDATE && alone(table) && !derives(table)
	late := replaces && len(w.mutations) == 0 && !w.trial
	if !replaces || priced && !late {
		if old, err = w.find(plan); err != nil {
			return err
		}
	}
	row, err := w.change(plan, old)
	if plan.ReturnRefusing && fault.Is(err, fault.ConditionFailed) {
		result.Page = w.pageIfRoom(old.entry(plan))
	}
	if most := plan.MaxItemBytes; err == nil && most > 0 && row.size(plan) > max(most, old.size(plan)) {
		err = fault.New(fault.LimitExceeded, "the update would take the item past %d bytes", most).Because(fault.ItemSize)
	}
	if err == nil && plan.Operation != clusterv1.Operation_OPERATION_CHECK {
		err = w.follow(table, plan.Place.Key, old.regular, row.regular, result)
	}
	if priced && err == nil {
		if result.BytesAfter = row.size(plan); late && w.leader.mayHaveLarger(table.Id, int(result.BytesAfter)) {
			old, err = w.findBefore(plan)
		}
	}
	if priced && old.exists(plan) {
		result.BytesBefore = []uint32{old.size(plan)}
	}
	if err != nil {
		return err
	}
	switch plan.Returning {
	case hengev1.Returning_RETURNING_OLD:
		result.Page = &clusterv1.Page{Rows: old.entry(plan)}
	case hengev1.Returning_RETURNING_NEW:
		result.Page = &clusterv1.Page{Rows: row.entry(plan)}
	}
	return nil
}

// pageIfRoom returns nil once the steps have returned all that they may.
func (w *workspace) pageIfRoom(rows []*clusterv1.Entry) *clusterv1.Page {
	returned := &clusterv1.Page{Rows: rows}
	if w.readBytesLeft -= returned.SizeVT(); w.readBytesLeft < 0 {
		return nil
	}
	return returned
}

// change makes an edit if its condition holds, and returns the row as that leaves it.
func (w *workspace) change(plan *edit.Plan, row found) (found, error) {
	current := row.current(plan, edit.Current{})
	err := w.test(plan, current.Row)
	if err != nil {
		return row, err
	}
	timestamp, err := w.timestampAfter(row.latest)
	if err != nil {
		return row, err
	}
	records, err := plan.Records(plan.Stamp(timestamp, w.ttlFrom), current, &w.budget)
	for i := 0; i < len(records) && err == nil; i++ {
		part := row.part(plan, records[i].Key)
		*part, err = w.store(plan.Table, *part, records[i])
	}
	return row, err
}

// test returns errCondition if the edit has a condition that is false of its row.
func (w *workspace) test(plan *edit.Plan, row schema.Row) error {
	if plan.Condition == nil || w.rehearsal && !w.trial {
		return nil
	}
	holds, err := w.budget.Holds(plan.Condition, row)
	if err == nil && !holds {
		return errCondition
	}
	return err
}

func (w *workspace) timestampAfter(latest record.Timestamp) (record.Timestamp, error) {
	if latest == math.MaxUint64 {
		return 0, fault.New(fault.InvalidRequest, "the row was written with the greatest timestamp that there is, so nothing can come after it")
	}
	return max(record.At(w.now), latest+1), nil
}

// store makes a record take effect, and returns what is then alive under its key. A tunable table merges
// it, as it would any write. An ordered one gets the finished row, with nothing dead left in it.
func (w *workspace) store(table *schema.Table, before record.Record, change edit.Record) (after record.Record, err error) {
	mutation := &clusterv1.Mutation{Key: change.Key, Merge: !table.Ordered()}
	if mutation.Merge {
		mutation.Record = change.Encode()
	}
	merged := change.Record
	// A put or a delete hides all that was there.
	if len(before.Cells) > 0 && change.Deleted == 0 {
		merged = record.Merge(before, merged)
	}
	after = record.Record{ExactKey: change.ExactKey, Cells: page.LiveCells(table, merged, 0, w.now)}
	if mutation.Merge || len(after.Cells) == 0 {
		return after, w.mutate(mutation)
	}
	// A put was checked as it came. This counts a little more than that, so it only stops growth.
	if size := contentSize(after); change.Deleted == 0 && size > contentSize(before) {
		if err := edit.CheckRowSize(size); err != nil {
			return after, err
		}
	}
	mutation.Record = after.Encode()
	return after, w.mutate(mutation)
}

func contentSize(r record.Record) (size int) {
	for i := range r.Cells {
		size += len(r.Cells[i].Column) + len(r.Cells[i].Path) + len(r.Cells[i].Value)
	}
	return size
}

// deleteSpan deletes a span's rows one by one, since ordered tables have no tombstones.
func (w *workspace) deleteSpan(table *schema.Table, step *clusterv1.Step, replaced map[string]bool, result *clusterv1.Result) error {
	limit := &clusterv1.Work{Entries: limits.DeletedRows, Bytes: limits.DeletedBytes, Deleted: 20 * limits.DeletedRows}
	v, err := w.current(step.Span, limit)
	if err != nil {
		return err
	}
	if len(v.Stop) > 0 && !step.MayStopShort {
		return fault.New(fault.LimitExceeded, "a delete in a transaction removes at most %d rows or %d bytes; delete the range outside it", limits.DeletedRows, limits.DeletedBytes)
	}
	for _, entry := range v.Entries {
		if bytes.Compare(entry.Key, step.Span.Start) < 0 || replaced[string(entry.Key)] {
			continue
		}
		// Small rows may have far more entries in local indexes than one proposal takes.
		if step.MayStopShort && w.derivedBytes >= limits.DeletedBytes {
			v.Stop = entry.Key
			break
		}
		row, err := record.Decode(entry.Record)
		if err == nil {
			err = w.mutate(&clusterv1.Mutation{Key: entry.Key})
		}
		if err != nil {
			return err
		}
		if row.Cells = page.LiveCells(table, row, 0, w.now); len(row.Cells) > 0 && !step.Target.Unpriced {
			result.BytesBefore = append(result.BytesBefore, uint32(table.ItemSize(entry.Key, row)))
		}
		if err := w.follow(table, entry.Key, row, record.Record{}, result); err != nil {
			return err
		}
	}
	if len(v.Stop) > 0 {
		result.Page = &clusterv1.Page{Next: &clusterv1.Cursor{Key: v.Stop}}
	}
	return nil
}
