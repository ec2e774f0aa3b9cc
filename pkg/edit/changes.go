package edit

import (
	"cmp"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

const (
	set     = hengev1.Action_ACTION_SET
	remove  = hengev1.Action_ACTION_REMOVE
	add     = hengev1.Action_ACTION_ADD
	discard = hengev1.Action_ACTION_DISCARD
)

// columnChanges is what an update does to one column.
type columnChanges struct {
	column *schema.Column
	// changes are sorted by path, then action.
	changes []*clusterv1.Change
	// computed is set if the new value depends on the row.
	computed bool
	// positional is set if some of a list's elements are written in place, which takes the row's cells.
	positional bool
}

func groupChanges(check *expr.Check, changes []*clusterv1.Change) (groups []columnChanges, err error) {
	changes = slices.Clone(changes)
	slices.SortFunc(changes, func(a, b *clusterv1.Change) int {
		return cmp.Or(cmp.Compare(a.Column, b.Column), comparePaths(a.Path, b.Path), cmp.Compare(a.Action, b.Action))
	})
	for i, change := range changes {
		if i == 0 || change.Column != changes[i-1].Column {
			column, err := check.Table.Column(change.Column)
			if err != nil {
				return nil, err
			}
			groups = append(groups, columnChanges{column: column})
		} else if overlap(changes[i-1], change) {
			return nil, fault.New(fault.InvalidRequest, "column %.80q, or a part of it, is changed twice; make that one change", change.Column)
		}
		if err := groups[len(groups)-1].take(check, change); err != nil {
			return nil, err
		}
	}
	return groups, nil
}

func comparePaths(a, b [][]byte) int {
	return slices.CompareFunc(a, b, func(a, b []byte) int { return value.Compare(a, b) })
}

// overlap reports whether the order of two sorted changes to one column would matter.
func overlap(first, second *clusterv1.Change) bool {
	if len(first.Path) > len(second.Path) || comparePaths(first.Path, second.Path[:len(first.Path)]) != 0 {
		return false
	}
	return len(first.Path) < len(second.Path) || first.Action != add || second.Action != discard
}

func (c *columnChanges) take(check *expr.Check, change *clusterv1.Change) error {
	switch {
	case c.column.Role == schema.Key:
		return fault.New(fault.InvalidRequest, "column %q is part of the key, so it cannot change; put a new row and delete the old", c.column.Name)
	case change.Action < set || change.Action > discard:
		return fault.New(fault.InvalidRequest, "action %d is unknown; use SET, REMOVE, ADD or DISCARD", change.Action)
	case (change.Operand == nil) != (change.Action == remove):
		return fault.New(fault.InvalidRequest, "the change to column %q needs a value, unless it is a REMOVE, which takes none", c.column.Name)
	}
	c.changes = append(c.changes, change)
	literal := change.Operand == nil || change.Operand.Op == clusterv1.Op_OP_VALUE
	onePart := len(change.Path) == 1 && change.Action <= remove
	inList := change.Strict && c.column.Elementwise() && c.column.Type.Kind == value.List
	switch {
	case !literal:
	case inList && (onePart || len(change.Path) == 0 && change.Action == discard):
		c.positional = true
		return nil
	case len(change.Path) == 0 && (change.Action <= remove || c.column.Elementwise()), onePart && c.column.Addressable():
		return nil
	}
	c.computed = true
	// Each computed change copies its column, so each counts as a term, even if it has no operand.
	return check.Add(cmp.Or(change.Operand, &clusterv1.Expression{Op: clusterv1.Op_OP_VALUE}))
}

func (c *columnChanges) appendCells(cells []record.Cell, stamp schema.Stamp, current Current, budget *expr.Budget) (_ []record.Cell, err error) {
	if beyond := c.column.OrderBeyond(current.Cells); beyond > cmp.Or(stamp.Place.Order, stamp.Time.Micros()) {
		stamp.Place.Order = beyond
	}
	if c.computed {
		v, err := c.compute(current.Row, budget)
		if err != nil || v == nil {
			return c.column.Remove(cells, stamp), c.column.Blame(err)
		}
		return c.column.Set(cells, v, stamp)
	}
	for i := 0; i < len(c.changes) && err == nil; i++ {
		stamp.Place.Front = c.changes[i].Front
		cells, err = c.appendChange(cells, c.changes[i], stamp, current.Cells, budget)
	}
	return cells, err
}

// appendChange takes one that is not computed.
func (c *columnChanges) appendChange(cells []record.Cell, change *clusterv1.Change, stamp schema.Stamp, live []record.Cell, budget *expr.Budget) ([]record.Cell, error) {
	switch operand := value.Value(change.Operand.GetValue()); {
	case len(change.Path) > 0 && c.column.Addressable():
		return c.column.SetPart(cells, change.Path[0], operand, stamp)
	case len(change.Path) > 0:
		position := value.Value(change.Path[0])
		if err := checkStep(value.NewList(), position); err != nil {
			return nil, c.column.Blame(err)
		}
		cells, found, err := c.column.SetAt(cells, live, position.Integer(), operand, stamp)
		if !found {
			err = c.column.Blame(fault.New(fault.InvalidRequest, "the list has no element at position %s", position).Because(fault.BadPath))
		}
		return cells, err
	case change.Action == set:
		return c.column.Set(cells, operand, stamp)
	case change.Action == remove:
		return c.column.Remove(cells, stamp), nil
	case change.Action == add:
		return c.column.Add(cells, operand, stamp)
	case c.positional:
		if err := budget.RebuildCells(len(live)); err != nil {
			return nil, err
		}
		return c.column.DiscardEqual(cells, live, operand, stamp)
	default:
		return c.column.Discard(cells, operand, stamp)
	}
}

func checkRemoval(v value.Value, change *clusterv1.Change) error {
	if last := len(change.Path) - 1; change.Strict && last >= 0 {
		return checkStep(find(v, change.Path[:last]), change.Path[last])
	}
	return nil
}

// compute returns the column's new value. Removals go last, and backwards, so that every position
// in a list means what it did before the update.
func (c *columnChanges) compute(current schema.Row, budget *expr.Budget) (v value.Value, err error) {
	old := current.Get(c.column.Name)
	v = old
	var removals []*clusterv1.Change
	for _, change := range c.changes {
		if change.Action == remove {
			if err := cmp.Or(budget.Rebuild(old), checkRemoval(old, change)); err != nil {
				return nil, err
			}
			if find(old, change.Path) != nil {
				removals = append(removals, change)
			}
			continue
		}
		operand, err := budget.Evaluate(change.Operand, current)
		if err != nil {
			return nil, err
		}
		if operand == nil {
			return nil, fault.New(fault.WrongType, "its new value comes from something that the row does not have; give a default with IF_ABSENT").Because(fault.AbsentOperand)
		}
		if err := cmp.Or(budget.Rebuild(v), budget.Rebuild(operand)); err != nil {
			return nil, err
		}
		if v, err = rewrite(v, c.column.Type, change.Path, action{change.Action, operand, change.Strict}); err != nil {
			return nil, err
		}
	}
	for _, change := range slices.Backward(removals) {
		if err := budget.Rebuild(v); err != nil {
			return nil, err
		}
		if v, err = rewrite(v, c.column.Type, change.Path, action{kind: remove}); err != nil {
			return nil, err
		}
	}
	if v.Depth() > limits.Nesting {
		return nil, fault.New(fault.LimitExceeded, "a value nests at most %d levels deep", limits.Nesting).Because(fault.TooDeep)
	}
	return v, nil
}
