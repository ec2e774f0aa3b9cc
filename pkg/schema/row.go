package schema

import (
	"slices"

	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/value"
)

// Field is a column's name and value.
type Field struct {
	Name  string
	Value value.Value
}

// Row is some columns of a row, each once, in no particular order.
type Row []Field

// Get returns the value of a column, which may be absent.
func (r Row) Get(name string) value.Value {
	for _, field := range r {
		if field.Name == name {
			return field.Value
		}
	}
	return nil
}

// Row returns the columns of the row stored under key. Its record holds only cells that are live,
// and that the table Shows.
func (t *Table) Row(key []byte, live record.Record) Row {
	row := make(Row, 0, len(t.Partition)+len(t.Clustering)+len(live.Cells))
	for v := range keys.PartitionKey(key).Elements() {
		row = append(row, Field{t.Partition[len(row)].Name, v})
	}
	for i, v := range t.clusteringOf(key, live) {
		row = append(row, Field{t.Clustering[i].Name, v})
	}

	for cells := live.Cells; len(cells) > 0; {
		first, count := cells[0], sameColumn(cells)
		switch column := t.byCell[string(first.Column)]; {
		case len(first.Column) == 0:
		case column == nil:
			_, name := splitAttribute(first.Column)
			row = append(row, Field{string(name), first.Value})
		case column.Elementwise():
			row = append(row, Field{column.Name, column.collect(cells[:count])})
		default:
			row = append(row, Field{column.Name, first.Value})
		}
		cells = cells[count:]
	}
	return row
}

func (t *Table) clusteringOf(key []byte, live record.Record) []value.Value {
	if live.ExactKey != nil {
		return slices.Collect(live.ExactKey.Elements())
	}
	return keys.ClusteringKey(key, t.descending)
}
