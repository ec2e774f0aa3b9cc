package schema_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/test/generate"
	_ "github.com/hengedb/henge/test/seeded"
)

func TestAStoredRowHasTheSizeOfItsColumns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		definition := &hengev1.Table{
			Name: "t", Open: true, Columns: []*hengev1.Column{{Name: "part", Type: "bigint"}, {Name: "sort", Type: "decimal"}},
			PartitionKey: []string{"part"}, ClusteringKey: []*hengev1.ClusteringColumn{{Name: "sort", Descending: true}},
		}
		key := schema.Row{{Name: "part", Value: generate.Value(t, value.Type{Kind: value.Bigint})}, {Name: "sort", Value: generate.Value(t, value.Type{Kind: value.Decimal})}}
		var row schema.Row
		for i := range rapid.IntRange(0, 5).Draw(t, "columns") {
			name, of := fmt.Sprint("column", i), generate.Type(t, 2)
			if row = append(row, schema.Field{Name: name, Value: generate.Value(t, of)}); rapid.Bool().Draw(t, "declared") {
				definition.Columns = append(definition.Columns, &hengev1.Column{Name: name, Type: of.String()})
			}
		}
		stored, err := schema.Define(definition)
		require.NoError(t, err)
		table, err := schema.Compile(stored)
		require.NoError(t, err)
		place, err := table.Locate(key)
		require.NoError(t, err)

		stamp := schema.Stamp{Time: record.At(9)}
		cells := []record.Cell{stamp.Marker()}
		for _, field := range row {
			column, err := table.Column(field.Name)
			require.NoError(t, err)
			cells, err = column.Set(cells, field.Value, stamp)
			require.NoError(t, err)
		}
		live := record.Record{ExactKey: place.ExactKey(), Cells: record.New(0, cells).Live(0, 0)}
		require.Equal(t, table.Row(place.Key, live).Size(), table.ItemSize(place.Key, live))
	})
}
