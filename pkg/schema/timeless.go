package schema

import (
	"encoding/binary"

	"github.com/hengedb/henge/pkg/record"
)

// Timeless returns the cells that keep accepts, without what says when they were written. Two rows
// with the same values and expiries give the same cells.
func Timeless(cells []record.Cell, keep func(name []byte) bool) []record.Cell {
	kept := make([]record.Cell, 0, len(cells)+1)
	for ; len(cells) > 0; cells = cells[sameColumn(cells):] {
		if !keep(cells[0].Column) {
			continue
		}
		for position, cell := range cells[:sameColumn(cells)] {
			if len(cell.Path) > 0 && cell.Path[0] == listTag {
				cell.Path = binary.BigEndian.AppendUint32(nil, uint32(position))
			}
			cell.Time = record.At(0)
			kept = append(kept, cell)
		}
	}
	return kept
}
