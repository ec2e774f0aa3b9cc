package system

import (
	"slices"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/properties"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
)

const (
	// sharedColumns are those that tables and views both have.
	sharedColumns = `additional_write_policy text; allow_auto_snapshot boolean; bloom_filter_fp_chance double;
		caching frozen<map<text, text>>; cdc boolean; comment text; compaction frozen<map<text, text>>; compression frozen<map<text, text>>;
		crc_check_chance double; dclocal_read_repair_chance double; default_time_to_live int; extensions frozen<map<text, blob>>;
		gc_grace_seconds int; id uuid; incremental_backups boolean; max_index_interval int; memtable text; memtable_flush_period_in_ms int;
		min_index_interval int; read_repair text; read_repair_chance double; speculative_retry text`
	columnColumns = "keyspace_name text; table_name text; column_name text; clustering_order text; column_name_bytes blob; kind text; position int; type text"
)

func (t *Tables) schemaTables() []*statement.Virtual {
	return []*statement.Virtual{
		Define(schemaKeyspace, "keyspaces", 1, "keyspace_name text; durable_writes boolean; replication frozen<map<text, text>>", t.byKeyspace(keyspaceRow)),
		Define(schemaKeyspace, "tables", 2, "keyspace_name text; table_name text; flags frozen<set<text>>;"+sharedColumns, t.byKeyspace(tableRows)),
		Define(schemaKeyspace, "views", 2, `keyspace_name text; view_name text; base_table_id uuid; base_table_name text;
			include_all_columns boolean; where_clause text;`+sharedColumns, t.byKeyspace(viewRows)),
		Define(schemaKeyspace, "columns", 3, columnColumns, t.byKeyspace(columnRows)),
		Define(schemaKeyspace, "dropped_columns", 3, `keyspace_name text; table_name text; column_name text; dropped_time timestamp;
			kind text; type text`, t.byKeyspace(droppedColumnRows)),
		Define(schemaKeyspace, "indexes", 3, `keyspace_name text; table_name text; index_name text; kind text;
			options frozen<map<text, text>>`, t.byKeyspace(indexRows)),
		Define(schemaKeyspace, "types", 2, `keyspace_name text; type_name text; field_names frozen<list<text>>;
			field_types frozen<list<text>>`, t.byKeyspace(typeRows)),
		Define(schemaKeyspace, "functions", 3, `keyspace_name text; function_name text; argument_types frozen<list<text>>;
			argument_names frozen<list<text>>; body text; called_on_null_input boolean; language text; return_type text`, noRows),
		Define(schemaKeyspace, "aggregates", 3, `keyspace_name text; aggregate_name text; argument_types frozen<list<text>>;
			final_func text; initcond text; return_type text; state_func text; state_type text`, noRows),
		Define(schemaKeyspace, "triggers", 3, "keyspace_name text; table_name text; trigger_name text; options frozen<map<text, text>>", noRows),
		Define(schemaKeyspace, "column_masks", 3, `keyspace_name text; table_name text; column_name text; function_keyspace text;
			function_name text; function_argument_types frozen<list<text>>; function_argument_values frozen<list<text>>;
			function_argument_nulls frozen<list<boolean>>`, noRows),
	}
}

// Replication returns a keyspace's. Each gateway makes the system tables for itself.
func Replication(keyspace *core.Keyspace) map[string]string {
	if keyspace.Id == 0 {
		return map[string]string{"class": properties.StrategyPackage + "LocalStrategy"}
	}
	return properties.Replication(keyspace)
}

func keyspaceRow(keyspace *core.Keyspace, _ schema.Row) []schema.Row {
	return []schema.Row{cells{
		"keyspace_name": text(keyspace.Name), "durable_writes": value.NewBoolean(properties.DurableWrites(keyspace)), "replication": textMap(Replication(keyspace)),
	}.row()}
}

// readable returns the tables and the views that a key admits.
func readable(keyspace *core.Keyspace, key schema.Row) (tables []*schema.Table) {
	wanted := func(name string) bool { return admits(key, "table_name", name) && admits(key, "view_name", name) }
	for _, table := range keyspace.Tables {
		if wanted(table.Definition.Name) {
			tables = append(tables, table)
		}
		for _, ix := range table.Indexes {
			if ix.View() && wanted(ix.Name()) {
				tables = append(tables, ix.Entries)
			}
		}
	}
	return tables
}

func tableRows(keyspace *core.Keyspace, key schema.Row) (rows []schema.Row) {
	for _, stored := range slices.DeleteFunc(readable(keyspace, key), isView) {
		t, flags := layout.Of(stored), []string{"compound"}
		if t.Counters() {
			flags = append(flags, "counter")
		}
		rows = append(rows, withShared(t, cells{"table_name": text(t.Name), "flags": texts(value.Set, flags...)}.row()))
	}
	return rows
}

func isView(t *schema.Table) bool { return t.IndexOf != nil }

func viewRows(keyspace *core.Keyspace, key schema.Row) (rows []schema.Row) {
	for _, stored := range readable(keyspace, key) {
		if view := stored.IndexOf; view != nil {
			rows = append(rows, withShared(layout.Of(stored), cells{
				"view_name": text(view.Name()), "base_table_id": idOf(TableID(view.Base)), "base_table_name": text(view.Base.Definition.Name),
				"include_all_columns": value.NewBoolean(view.Definition.Projection == hengev1.Projection_PROJECTION_ALL),
				"where_clause":        text(properties.ViewWhere(view)),
			}.row()))
		}
	}
	return rows
}

func withShared(t *layout.Table, row schema.Row) schema.Row {
	never := value.NewDouble(0)
	row = append(row, cells{"keyspace_name": text(t.Keyspace), "id": idOf(TableID(t.Stored)), "dclocal_read_repair_chance": never, "read_repair_chance": never}.row()...)
	for _, property := range properties.Table(t) {
		if !property.Unlisted {
			row = append(row, schema.Field{Name: property.Name, Value: property.Value})
		}
	}
	return row
}

var kinds = [...]string{layout.PartitionKey: "partition_key", layout.Clustering: "clustering", layout.Static: "static", layout.Regular: "regular"}

func columnRows(keyspace *core.Keyspace, key schema.Row) (rows []schema.Row) {
	for _, stored := range readable(keyspace, key) {
		t := layout.Of(stored)
		for _, column := range t.Columns {
			order, position := "none", column.Position
			switch {
			case !column.InKey():
				position = -1
			case column.Descending:
				order = "desc"
			case column.Role == layout.Clustering:
				order = "asc"
			}
			rows = append(rows, cells{
				"keyspace_name": text(t.Keyspace), "table_name": text(t.Name), "column_name": text(column.Name), "column_name_bytes": value.NewBlob([]byte(column.Name)),
				"clustering_order": text(order), "kind": text(kinds[column.Role]), "position": integer(position), "type": text(cqltype.Name(column.Type)),
			}.row())
		}
	}
	return rows
}

func droppedColumnRows(keyspace *core.Keyspace, key schema.Row) (rows []schema.Row) {
	for _, stored := range readable(keyspace, key) {
		t := layout.Of(stored)
		for _, column := range properties.DroppedColumns(t) {
			role := layout.Regular
			if column.Static {
				role = layout.Static
			}
			rows = append(rows, cells{
				"keyspace_name": text(t.Keyspace), "table_name": text(t.Name), "column_name": text(column.Name),
				"dropped_time": cqltype.Integer(value.Timestamp, column.Millis), "kind": text(kinds[role]), "type": text(column.Type),
			}.row())
		}
	}
	return rows
}

func indexRows(keyspace *core.Keyspace, key schema.Row) (rows []schema.Row) {
	for _, stored := range readable(keyspace, key) {
		t := layout.Of(stored)
		for _, ix := range t.Indexes {
			kind, _, _, options := properties.IndexOptions(ix)
			rows = append(rows, cells{
				"keyspace_name": text(t.Keyspace), "table_name": text(t.Name), "index_name": text(ix.Name), "kind": text(kind), "options": textMap(options),
			}.row())
		}
	}
	return rows
}

func typeRows(keyspace *core.Keyspace, _ schema.Row) (rows []schema.Row) {
	for _, userType := range keyspace.UserTypes {
		rows = append(rows, cells{
			"keyspace_name": text(keyspace.Name), "type_name": text(userType.Name),
			"field_names": texts(value.List, userType.Fields...), "field_types": texts(value.List, FieldTypes(userType)...),
		}.row())
	}
	return rows
}

// FieldTypes returns those of a user type, as CQL writes them.
func FieldTypes(userType value.Type) (names []string) {
	for _, field := range userType.Elements {
		names = append(names, cqltype.Name(layout.ShownType(field)))
	}
	return names
}
