package system

import (
	"context"

	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
)

// virtualSchemaTables describe only themselves. Drivers expect the other system tables in system_schema.
func (t *Tables) virtualSchemaTables() []*statement.Virtual {
	of := func(rowsOf keyspaceRows) source {
		return func(_ context.Context, _ *statement.Call, key schema.Row) ([]schema.Row, error) {
			return rowsOf(t.own.Keyspace(VirtualKeyspace), key), nil
		}
	}
	return []*statement.Virtual{
		Define(VirtualKeyspace, "keyspaces", 1, "keyspace_name text", of(func(keyspace *core.Keyspace, _ schema.Row) []schema.Row {
			return []schema.Row{cells{"keyspace_name": text(keyspace.Name)}.row()}
		})),
		Define(VirtualKeyspace, "tables", 2, "keyspace_name text; table_name text; comment text", of(func(keyspace *core.Keyspace, _ schema.Row) (rows []schema.Row) {
			for _, table := range keyspace.Tables {
				rows = append(rows, cells{"keyspace_name": text(keyspace.Name), "table_name": text(table.Definition.Name), "comment": text("")}.row())
			}
			return rows
		})),
		Define(VirtualKeyspace, "columns", 3, columnColumns, of(columnRows)),
	}
}
