package ordered

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/edit"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/index"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/storage/internal/page"
)

// joint is edits of one partition that are made at one timestamp.
type joint struct {
	*workspace
	table *schema.Table
	plans []*edit.Plan
	// before has what was alive of each row that an edit names, by the start of its span.
	before map[string]*found
}

func plansOf(table *schema.Table, edits *clusterv1.Edits) (plans []*edit.Plan, err error) {
	plans = make([]*edit.Plan, len(edits.Edits))
	for i := 0; i < len(plans) && err == nil; i++ {
		plans[i], err = edit.New(table, edits.Edits[i])
	}
	return plans, err
}

// edits adds a step's mutations, and fills in what it answers with.
func (w *workspace) edits(table *schema.Table, step *clusterv1.Step, result *clusterv1.Result) (err error) {
	j := &joint{workspace: w, table: table, before: map[string]*found{}}
	if j.plans, err = plansOf(table, step.GetEdits()); err != nil {
		return err
	}
	var latest record.Timestamp
	if !table.Ordered() {
		latest = record.At(step.GetEdits().NotBefore) - 1
	}
	for _, plan := range j.plans {
		if start := string(plan.Span.Start); !plan.Wide() && j.before[start] == nil {
			row, err := w.find(plan)
			if err != nil {
				return err
			}
			j.before[start], latest = &row, max(latest, row.latest)
		}
	}
	if !table.Ordered() {
		if latest, err = j.latestDeleted(latest); err != nil {
			return err
		}
	}
	timestamp, err := w.timestampAfter(latest)
	if err != nil {
		return err
	}

	records, err := j.records(timestamp)
	switch {
	case fault.Is(err, fault.ConditionFailed):
		return cmp.Or(j.show(step.Target, result), err)
	case err != nil:
		return err
	case table.Ordered():
		return j.storeOrdered(step, records, timestamp, result)
	default:
		return j.storeTunable(records, result)
	}
}

// records tests every condition before it makes any. In an ordered table, wide deletes have none.
func (j *joint) records(timestamp record.Timestamp) (records []edit.Record, err error) {
	currents := make([]edit.Current, len(j.plans))
	// The edits of a row share what is made of it, which is as large as it is.
	made := map[*found]edit.Current{}
	for i, plan := range j.plans {
		if !plan.Wide() {
			row := j.before[string(plan.Span.Start)]
			currents[i] = row.current(plan, made[row])
			made[row] = currents[i]
		}
		if err := j.test(plan, currents[i].Row); err != nil {
			return nil, err
		}
	}
	for i, plan := range j.plans {
		if plan.Wide() && j.table.Ordered() {
			continue
		}
		more, err := plan.Records(plan.Stamp(timestamp, j.ttlFrom), currents[i], &j.budget)
		if err != nil {
			return nil, err
		}
		records = append(records, more...)
	}
	return edit.Together(records), nil
}

// was returns what was alive under the key of one of the records.
func (j *joint) was(key []byte) record.Record {
	isHead := keys.Split(key) == len(key)
	if row := j.before[string(key)]; row != nil && !isHead {
		return row.regular
	}
	if isHead {
		for _, row := range j.before {
			return row.statics // They all have the same.
		}
	}
	return record.Record{}
}

// price notes the larger of what a record found and left.
func (j *joint) price(key []byte, before, after record.Record, result *clusterv1.Result) {
	if len(before.Cells)+len(after.Cells) > 0 {
		result.BytesBefore = append(result.BytesBefore, uint32(max(j.table.ItemSize(key, before), j.table.ItemSize(key, after))))
	}
}

func (j *joint) storeTunable(records []edit.Record, result *clusterv1.Result) error {
	for _, change := range records {
		before := j.was(change.Key)
		after, err := j.store(j.table, before, change)
		if err != nil {
			return err
		}
		j.price(change.Key, before, after, result)
	}
	result.IndexWrites = index.Written(j.table, j.mutations)
	return nil
}

// storeOrdered leaves out what a wide delete covers, since that wins every tie. After one that goes first, it replaces the old row.
func (j *joint) storeOrdered(step *clusterv1.Step, records []edit.Record, timestamp record.Timestamp, result *clusterv1.Result) error {
	winning, losing, replaced := j.deletedSpans(false), j.deletedSpans(true), map[string]bool{}
	records = slices.DeleteFunc(records, func(r edit.Record) bool { return winning.cover(r.Key) })
	for i, r := range records {
		if losing.cover(r.Key) {
			records[i].Deleted, replaced[string(r.Key)] = max(r.Deleted, timestamp-1), true
		}
	}
	for _, span := range slices.Concat(winning, losing) {
		if err := j.deleteSpan(j.table, &clusterv1.Step{Target: step.Target, Span: span}, replaced, result); err != nil {
			return err
		}
	}
	for _, change := range records {
		before := j.was(change.Key)
		after, err := j.store(j.table, before, change)
		if err == nil && keys.Split(change.Key) < len(change.Key) {
			err = j.follow(j.table, change.Key, before, after, result)
		}
		if err != nil {
			return err
		}
		j.price(change.Key, before, after, result)
	}
	return nil
}

// conditioned returns the spans that a refusal shows: the rows that have conditions or, if only statics do, the
// first row of the partition.
func conditioned(plans []*edit.Plan) (spans []*clusterv1.Span) {
	ofStatics := false
	for _, plan := range plans {
		if plan.Condition != nil && plan.OfStatics() {
			ofStatics = true
		} else if plan.Condition != nil {
			spans = append(spans, plan.Span)
		}
	}
	if head := plans[0].Place.Head; spans == nil && ofStatics {
		return []*clusterv1.Span{{Start: keys.Rows(head), End: keys.PartitionEnd(head)}}
	}
	slices.SortFunc(spans, func(a, b *clusterv1.Span) int { return bytes.Compare(a.Start, b.Start) })
	return slices.CompactFunc(spans, func(a, b *clusterv1.Span) bool { return bytes.Equal(a.Start, b.Start) })
}

// show answers a false condition with those of the conditioned rows that exist, or else with any statics.
func (j *joint) show(target *clusterv1.Target, result *clusterv1.Result) error {
	var rows []*clusterv1.Entry
	for _, span := range conditioned(j.plans) {
		shown, _, err := page.BuildAtOnce(j.table, &clusterv1.Read{Target: target, Span: span, Limit: 1}, j.now, j.current)
		if err != nil {
			return err
		}
		if rows = append(rows, shown.Rows...); len(shown.Rows) > 0 {
			result.BytesBefore = append(result.BytesBefore, uint32(shown.Spent.ItemBytes))
		}
	}
	if head := j.plans[0].Place.Head; rows == nil && len(j.was(head).Cells) > 0 {
		rows = []*clusterv1.Entry{{Key: head, Record: j.was(head).Encode()}}
	}
	if result.Page = j.pageIfRoom(rows); result.Page == nil {
		return errTooMuchRead
	}
	return nil
}
