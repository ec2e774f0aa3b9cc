package system

import (
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
)

// progressTables list the views and indexes that have been built. Tools wait on them.
func (t *Tables) progressTables() []*statement.Virtual {
	return []*statement.Virtual{
		Define(nodeKeyspace, "built_views", 2, "keyspace_name text; view_name text; status_replicated boolean", t.byKeyspace(builtViews)),
		// Its table_name is a keyspace's, as in Cassandra.
		Define(nodeKeyspace, "IndexInfo", 2, "table_name text; index_name text; value blob", t.byKeyspace(builtIndexes)),
	}
}

func builtViews(keyspace *core.Keyspace, _ schema.Row) (rows []schema.Row) {
	for _, table := range readable(keyspace, nil) {
		if table.IndexOf != nil && !table.IndexOf.Building() {
			rows = append(rows, cells{"keyspace_name": text(keyspace.Name), "view_name": text(table.Definition.Name), "status_replicated": value.NewBoolean(true)}.row())
		}
	}
	return rows
}

func builtIndexes(keyspace *core.Keyspace, key schema.Row) (rows []schema.Row) {
	if !admits(key, "table_name", keyspace.Name) {
		return nil
	}
	// Through other doors, two tables may give their indexes one name.
	built := map[string]bool{}
	for _, table := range keyspace.Tables {
		for _, ix := range layout.Of(table).Indexes {
			if !built[ix.Name] && (ix.Stored == nil || !ix.Stored.Building()) {
				built[ix.Name], rows = true, append(rows, cells{"table_name": text(keyspace.Name), "index_name": text(ix.Name)}.row())
			}
		}
	}
	return rows
}
