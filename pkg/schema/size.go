package schema

import (
	"bytes"

	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/value"
)

// Size returns the size of the row as an item: its names and values.
func (r Row) Size() (size int) {
	for _, field := range r {
		size += len(field.Name) + field.Value.Size()
	}
	return size
}

// ItemSize returns Row(key, live).Size(), without making the row.
func (t *Table) ItemSize(key []byte, live record.Record) int {
	size, i := t.CellsSize(live.Cells), 0
	for v := range keys.PartitionKey(key).Elements() {
		size, i = size+len(t.Partition[i].Name)+v.Size(), i+1
	}
	for i, v := range t.clusteringOf(key, live) {
		size += len(t.Clustering[i].Name) + v.Size()
	}
	return size
}

// CellsSize returns what a record's cells add to an item. A tombstone counts as the name that it deletes.
func (t *Table) CellsSize(cells []record.Cell) (size int) {
	for len(cells) > 0 {
		first, count := &cells[0], sameColumn(cells)
		switch column := t.byCell[string(first.Column)]; {
		case len(first.Column) == 0:
		case column == nil:
			_, name := splitAttribute(first.Column)
			size += len(name) + first.Value.Size()
		case column.Elementwise():
			size += len(column.Name) + column.elementsSize(cells[:count])
		default:
			size += len(column.Name) + first.Value.Size()
		}
		cells = cells[count:]
	}
	return size
}

// sameColumn counts the leading cells that are of one column.
func sameColumn(cells []record.Cell) int {
	count := 1
	for count < len(cells) && bytes.Equal(cells[count].Column, cells[0].Column) {
		count++
	}
	return count
}

func (c *Column) elementsSize(cells []record.Cell) (size int) {
	if cells[0].Path == nil {
		cells = cells[1:] // It only clears the column.
	}
	for i := range cells {
		if c.Type.Kind == value.Set || c.Type.Kind == value.Map {
			size += elementKey(&cells[i]).Size()
		}
		if c.Type.Kind != value.Set {
			size += cells[i].Value.Size()
		}
	}
	return size + c.Type.Kind.Overhead(len(cells))
}
