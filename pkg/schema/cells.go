package schema

import (
	"encoding/binary"
	"slices"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/value"
)

// Stamp is what the cells of one write share.
type Stamp struct {
	Time record.Timestamp
	// Expiry is in microseconds since 1970, or 0 for never.
	Expiry int64
	// Place is where in a list the elements go. Without an Order, that is the write's time.
	Place ListPlace
}

// Marker returns the cell that keeps a row alive on its own.
func (s Stamp) Marker() record.Cell {
	return record.Cell{Time: s.Time, Expiry: s.Expiry, Value: value.NewNull()}
}

// Set appends the cells that make v the column's value. Null removes the value, unless the column
// takes any type.
func (c *Column) Set(cells []record.Cell, v value.Value, stamp Stamp) ([]record.Cell, error) {
	if v.Kind() == value.Null && c.Type.Kind != value.Any {
		return c.Remove(cells, stamp), nil
	}
	if c.Elementwise() {
		// The old elements go just before the new ones come, or the tombstone would hide those too.
		return c.Add(c.Remove(cells, Stamp{Time: stamp.Time - 1}), v, stamp)
	}
	v, err := c.Conform(v)
	return append(cells, record.Cell{Column: c.Cell, Time: stamp.Time, Expiry: stamp.Expiry, Value: v}), err
}

// Remove appends the cell that deletes the column's value.
func (c *Column) Remove(cells []record.Cell, stamp Stamp) []record.Cell {
	return append(cells, record.Cell{Column: c.Cell, Time: stamp.Time})
}

// Add appends the cells that add the elements of v to an Elementwise column.
func (c *Column) Add(cells []record.Cell, v value.Value, stamp Stamp) ([]record.Cell, error) {
	v, err := c.Conform(v)
	if err != nil {
		return nil, err
	}
	if cells, err = c.makeRoom(cells, v); err != nil {
		return nil, err
	}
	cell := record.Cell{Column: c.Cell, Time: stamp.Time, Expiry: stamp.Expiry}
	switch v.Kind() {
	case value.Map:
		for key, element := range v.Entries() {
			cells = append(cells, keyed(cell, key, element))
		}
	case value.Set:
		for member := range v.Elements() {
			cells = append(cells, keyed(cell, member, value.NewNull()))
		}
	case value.Tuple:
		for position, field := range slices.Collect(v.Elements()) {
			if field.Kind() != value.Null {
				cell.Path, cell.Value = fieldPath(int64(position)), field
				cells = append(cells, cell)
			}
		}
	default:
		write, position := stamp.listPrefix(v), uint32(0)
		for element := range v.Elements() {
			cell.Path, cell.Value = binary.BigEndian.AppendUint32(write, position), element
			cells = append(cells, cell)
			position++
		}
	}
	return cells, nil
}

// ErrTooManyCells refuses a write that is past limits.WriteCells.
var ErrTooManyCells = fault.New(fault.LimitExceeded, "one write sets at most %d columns and elements of collections; add the rest with updates, or freeze the collection", limits.WriteCells)

// makeRoom makes room for a cell for each element of a collection, unless no write may have as many.
func (c *Column) makeRoom(cells []record.Cell, collection value.Value) ([]record.Cell, error) {
	count := collection.Len()
	if count > limits.WriteCells {
		return nil, c.Blame(ErrTooManyCells)
	}
	return slices.Grow(cells, count), nil
}

func keyed(cell record.Cell, key, element value.Value) record.Cell {
	cell.Path, cell.Value = value.AppendSortKey(nil, key), element
	if !key.SurvivesSortKey() {
		cell.ExactKey = key
	}
	return cell
}

// Discard appends the cells that take a set of members out of an Elementwise set, or of keys
// out of such a map.
func (c *Column) Discard(cells []record.Cell, members value.Value, stamp Stamp) ([]record.Cell, error) {
	if c.Type.Kind == value.List || c.Type.Kind == value.Tuple {
		return nil, fault.New(fault.WrongType, "column %q is a %s, and only sets and maps have members to discard; remove a position", c.Name, c.Type.Kind)
	}
	members, err := value.Type{Kind: value.Set, Elements: c.Type.Elements[:1]}.Conform(members)
	if err != nil {
		return nil, c.Blame(err)
	}
	if cells, err = c.makeRoom(cells, members); err != nil {
		return nil, err
	}
	for member := range members.Elements() {
		cells = append(cells, record.Cell{Column: c.Cell, Path: value.AppendSortKey(nil, member), Time: stamp.Time})
	}
	return cells, nil
}

// collect returns the collection whose live elements are cells. Their order is already its own.
func (c *Column) collect(cells []record.Cell) value.Value {
	if c.Type.Kind == value.Tuple {
		fields := slices.Repeat([]value.Value{value.NewNull()}, len(c.Type.Elements))
		for _, cell := range cells {
			// A field that a later version of the table has added is left out.
			if position := fieldOf(&cell); position < len(fields) {
				fields[position] = cell.Value
			}
		}
		return value.NewTuple(fields...)
	}
	elements := make([]value.Value, 0, len(cells))
	for _, cell := range cells {
		if c.Type.Kind != value.List {
			elements = append(elements, elementKey(&cell))
		}
		if c.Type.Kind != value.Set {
			elements = append(elements, cell.Value)
		}
	}
	return value.Pack(c.Type.Kind, elements)
}

// elementKey returns the member of a set, or the key in a map, that a cell is for.
func elementKey(cell *record.Cell) value.Value {
	if cell.ExactKey != nil {
		return cell.ExactKey
	}
	key, _ := value.CutSortKey(cell.Path)
	return key
}
