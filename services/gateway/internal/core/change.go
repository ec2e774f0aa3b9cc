package core

import (
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

// Change is what an Update does to one column.
type Change struct {
	Column string
	Action hengev1.Action
	Value  value.Value
}

// checkDistinct refuses changes to one column whose order would matter: they share a timestamp.
func checkDistinct(changes []Change) error {
	const add, discard = 1, 2
	seen := make(map[string]int, len(changes))
	for _, change := range changes {
		parts := add | discard
		switch change.Action {
		case hengev1.Action_ACTION_ADD:
			parts = add
		case hengev1.Action_ACTION_DISCARD:
			parts = discard
		}
		if seen[change.Column]&parts != 0 {
			return fault.New(fault.InvalidRequest, "column %.80q is changed twice; make that one change", change.Column)
		}
		seen[change.Column] |= parts
	}
	return nil
}

func (c Change) appendCells(cells []record.Cell, column *schema.Column, stamp schema.Stamp) ([]record.Cell, error) {
	if (c.Value == nil) != (c.Action == hengev1.Action_ACTION_REMOVE) {
		return nil, fault.New(fault.InvalidRequest, "the change to column %q needs a value, unless it is a REMOVE, which takes none", column.Name)
	}
	switch c.Action {
	case hengev1.Action_ACTION_UNSPECIFIED, hengev1.Action_ACTION_SET:
		return column.Set(cells, c.Value, stamp)
	case hengev1.Action_ACTION_REMOVE:
		return column.Remove(cells, stamp), nil
	case hengev1.Action_ACTION_ADD:
		return column.Add(cells, c.Value, stamp)
	case hengev1.Action_ACTION_DISCARD:
		return column.Discard(cells, c.Value, stamp)
	default:
		return nil, fault.New(fault.InvalidRequest, "action %d is unknown; use SET, REMOVE, ADD or DISCARD", c.Action)
	}
}
