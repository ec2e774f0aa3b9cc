package modify

import (
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/edit"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// rowOf returns what the edits of one row of a table share.
func rowOf(table *layout.Table, e *clusterv1.Edit) (string, error) {
	place, err := table.Stored.Locate(edit.RowOf(e.Row))
	return string(place.Key), err
}

// sumCounters leaves one increment of each, since every edit sees the rows as they were before any.
func (w *write) sumCounters(statements []core.Statement) error {
	type counter struct{ row, column string }
	first := map[counter]*clusterv1.Change{}
	for i := range statements {
		table := w.plans[i].Table
		for _, e := range statements[i].Edits {
			var kept []*clusterv1.Change
			for _, change := range e.Changes {
				owner := e
				if column, _ := table.Column(change.Column); column.Role == layout.Static {
					owner = &clusterv1.Edit{Row: e.Row[:len(table.Partition)]}
				}
				row, err := rowOf(table, owner)
				if err != nil {
					return err
				}
				switch earlier := first[counter{row, change.Column}]; {
				case change.Action != hengev1.Action_ACTION_ADD:
					kept = append(kept, change)
				case earlier == nil:
					// The rows of an IN share their changes.
					own := newChange(change.Column, change.Action, change.Operand.Value)
					first[counter{row, change.Column}], kept = own, append(kept, own)
				default:
					if earlier.Operand.Value, err = expr.Sum(earlier.Operand.Value, change.Operand.Value, false); err != nil {
						return err
					}
				}
			}
			e.Changes = kept
		}
		statements[i].Edits = slices.DeleteFunc(statements[i].Edits, func(e *clusterv1.Edit) bool {
			return e.Operation == clusterv1.Operation_OPERATION_UPDATE && len(e.Changes) == 0
		})
	}
	return nil
}

// deleteFirst has the deletes of ranges and partitions lose to the other writes, as they do in a conditional batch of Cassandra's.
func (w *write) deleteFirst(statements []core.Statement) {
	for i, s := range statements {
		p := w.plans[i].Steps
		for _, e := range s.Edits {
			// A range may come to one row, and so may a partition.
			e.First = e.Condition == nil && p.Verb == syntax.Delete && len(p.changes) == 0 && (!p.where.Whole() || len(p.table.Clustering) == 0)
		}
	}
}

// checkConditions refuses a batch that has IF EXISTS, IF NOT EXISTS or conditions on columns, and another of those, for one row.
func (w *write) checkConditions(statements []core.Statement) error {
	kinds := map[string][2]bool{}
	for i, s := range statements {
		p := w.plans[i].Steps
		for _, e := range s.Edits {
			if e.Condition == nil {
				continue
			}
			row, err := rowOf(p.table, e)
			if err != nil {
				return err
			}
			kind := [2]bool{p.IfExists, p.IfNotExists}
			if earlier, seen := kinds[row]; seen && earlier != kind {
				return refusal.Invalid("Cannot mix IF EXISTS, IF NOT EXISTS and IF conditions for the same row")
			}
			kinds[row] = kind
		}
	}
	return nil
}
