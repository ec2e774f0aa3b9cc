package schema

import (
	"encoding/binary"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/value"
)

// fieldPath is that of a field of a user type that is not frozen.
func fieldPath(position int64) []byte { return binary.BigEndian.AppendUint16(nil, uint16(position)) }

func fieldOf(cell *record.Cell) int { return int(binary.BigEndian.Uint16(cell.Path)) }

// Addressable reports whether the column's parts can be written without reading it: it is a map or a user type,
// and Elementwise.
func (c *Column) Addressable() bool {
	return c.Elementwise() && (c.Type.Kind == value.Map || c.Type.Kind == value.Tuple)
}

// SetPart appends the cell that gives an Addressable column's key, or the field at a position, a value. An absent
// value deletes it.
func (c *Column) SetPart(cells []record.Cell, step, v value.Value, stamp Stamp) ([]record.Cell, error) {
	if c.Type.Kind == value.Map {
		key, err := c.Type.Elements[0].Conform(step)
		if err != nil {
			return nil, c.Blame(err)
		}
		cell, err := c.part(c.Type.Elements[1], v, stamp)
		if cell = keyed(cell, key, cell.Value); cell.Value == nil {
			cell.ExactKey = nil
		}
		return append(cells, cell), err
	}
	if step.Kind() != value.Bigint || step.Integer() < 0 || step.Integer() >= int64(len(c.Type.Elements)) {
		return nil, c.Blame(fault.New(fault.WrongType, "it has no field %.40s; give a position from 0 to %d", step, len(c.Type.Elements)-1).Because(fault.BadPath))
	}
	if v.Kind() == value.Null {
		v = nil
	}
	cell, err := c.part(c.Type.Elements[step.Integer()], v, stamp)
	cell.Path = fieldPath(step.Integer())
	return append(cells, cell), err
}

// part returns the cell, but for its path, that writes a value or deletes an absent one.
func (c *Column) part(of value.Type, v value.Value, stamp Stamp) (record.Cell, error) {
	if v == nil {
		return record.Cell{Column: c.Cell, Time: stamp.Time}, nil
	}
	v, err := of.Conform(v)
	return record.Cell{Column: c.Cell, Time: stamp.Time, Expiry: stamp.Expiry, Value: v}, c.Blame(err)
}

// Stamps returns those of the column among a row's live cells: one or none or, if it is Elementwise, one for each
// element in order. A user type has one for each field, which is the zero Stamp where that is null.
func (c *Column) Stamps(live []record.Cell) (stamps []Stamp) {
	live = c.cellsIn(live)
	byField := len(live) > 0 && c.Elementwise() && c.Type.Kind == value.Tuple
	if byField {
		stamps = make([]Stamp, len(c.Type.Elements))
	}
	for _, cell := range live {
		if stamp := (Stamp{Time: cell.Time, Expiry: cell.Expiry}); !byField {
			stamps = append(stamps, stamp)
		} else if fieldOf(&cell) < len(stamps) {
			stamps[fieldOf(&cell)] = stamp
		}
	}
	return stamps
}
