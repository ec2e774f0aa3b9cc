package edit

import (
	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/schema"
)

// Fields returns a row as an edit holds it.
func Fields(row schema.Row) []*clusterv1.Field {
	fields := make([]*clusterv1.Field, len(row))
	for i, field := range row {
		fields[i] = &clusterv1.Field{Name: field.Name, Value: field.Value}
	}
	return fields
}

// RowOf undoes Fields.
func RowOf(fields []*clusterv1.Field) schema.Row {
	row := make(schema.Row, len(fields))
	for i, field := range fields {
		row[i] = schema.Field{Name: field.Name, Value: field.Value}
	}
	return row
}
