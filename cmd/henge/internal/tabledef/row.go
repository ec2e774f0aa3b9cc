package tabledef

import (
	"iter"
	"slices"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/value"
)

// Row holds the columns that have a value.
type Row map[string]value.Value

// RowFromProto converts a row of the public API.
func RowFromProto(row *hengev1.Row) (Row, error) {
	converted := make(Row, len(row.GetColumns()))
	for name, v := range row.GetColumns() {
		var err error
		if converted[name], err = value.FromProto(v); err != nil {
			return nil, InColumn(name, err)
		}
	}
	return converted, nil
}

// Proto returns the row as a request holds it.
func (r Row) Proto() map[string]*hengev1.Value {
	columns := make(map[string]*hengev1.Value, len(r))
	for name, v := range r {
		columns[name] = v.Proto()
	}
	return columns
}

// Names lists the row's columns in the order that they are shown: the declared ones as the table
// has them, then the others by name.
func (t *Table) Names(row Row) []string {
	names := make([]string, 0, len(row))
	for _, column := range t.GetColumns() {
		if _, present := row[column.GetName()]; present {
			names = append(names, column.GetName())
		}
	}
	declared := len(names)
	if declared < len(row) {
		for name := range row {
			if !t.Declares(name) {
				names = append(names, name)
			}
		}
		slices.Sort(names[declared:])
	}
	return names
}

// Rows converts the rows of a query or scan. An error is the last thing that it yields.
func Rows(rows iter.Seq2[*hengev1.Row, error]) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for received, err := range rows {
			var row Row
			if err == nil {
				row, err = RowFromProto(received)
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}
