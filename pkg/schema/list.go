package schema

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/value"
)

// The path of a list's element is listTag, its write's ListPlace, a hash of what that wrote, and its position in
// that. So a repeated write adds nothing, and two writes at one time both keep their elements.

// listTag begins no sort key.
const listTag = 0x80

// ListPlace is where one write's elements go among those of others.
type ListPlace struct {
	// Order is a time in microseconds, and Sequence tells apart the writes of one batch.
	Order    int64
	Sequence uint16
	// Front puts the elements before those of every earlier write, rather than after.
	Front bool
}

func (s Stamp) listPrefix(elements value.Value) []byte {
	order, sequence := cmp.Or(s.Place.Order, s.Time.Micros()), s.Place.Sequence
	if s.Place.Front {
		order, sequence = -order, ^sequence
	}
	prefix := binary.BigEndian.AppendUint64([]byte{listTag}, uint64(record.At(order)))
	return slices.Clip(binary.BigEndian.AppendUint64(prefix, uint64(sequence)<<48|xxhash.Sum64(elements)>>16))
}

// OrderBeyond returns the least Order that goes past both ends of a list column in a row's live cells, or 0 if
// it is empty.
func (c *Column) OrderBeyond(cells []record.Cell) int64 {
	if cells = c.cellsIn(cells); len(cells) == 0 || c.Type.Kind != value.List || !c.Elementwise() {
		return 0
	}
	orderOf := func(cell record.Cell) int64 { return record.Timestamp(binary.BigEndian.Uint64(cell.Path[1:])).Micros() }
	return max(-orderOf(cells[0]), orderOf(cells[len(cells)-1])) + 1
}

// SetAt appends the cell that replaces the element at a position of an Elementwise list, given its row's live cells.
// An absent value deletes the element. It reports false if there is none.
func (c *Column) SetAt(cells, live []record.Cell, position int64, v value.Value, stamp Stamp) (_ []record.Cell, found bool, err error) {
	if live = c.cellsIn(live); position < 0 || position >= int64(len(live)) {
		return cells, false, nil
	}
	cell, err := c.part(c.Type.Elements[0], v, stamp)
	cell.Path = live[position].Path
	return append(cells, cell), true, err
}

// DiscardEqual appends the cells that delete every element of an Elementwise list that is in another list.
func (c *Column) DiscardEqual(cells, live []record.Cell, unwanted value.Value, stamp Stamp) ([]record.Cell, error) {
	unwanted, err := c.Conform(unwanted)
	if err != nil {
		return nil, err
	}
	sorted := slices.SortedFunc(unwanted.Elements(), value.Compare)
	for _, cell := range c.cellsIn(live) {
		if _, found := slices.BinarySearchFunc(sorted, cell.Value, value.Compare); found {
			cells = append(cells, record.Cell{Column: c.Cell, Path: cell.Path, Time: stamp.Time})
		}
	}
	return cells, nil
}
