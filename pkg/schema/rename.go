package schema

import (
	"cmp"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
)

// Rename gives key columns of the table's next version new names, which no stored row holds.
func (t *Table) Rename(stored *clusterv1.Table, names map[string]string) error {
	for old, name := range names {
		switch column := t.byName[old]; {
		case column == nil:
			return fault.New(fault.UnknownColumn, "table %s has no declared column %.80q", t.FullName(), old)
		case column.Role != Key || t.Definition.Open:
			return fault.New(fault.InvalidRequest, "column %q cannot be renamed: only a key column can, of a table that is not open", old)
		case t.userOf(old) != "":
			return fault.New(fault.InvalidRequest, "column %q is used by %s; drop that first", old, t.userOf(old))
		case name == "" || t.byName[name] != nil:
			return fault.New(fault.AlreadyExists, "column %q cannot be named %.80q, which is empty or taken", old, name)
		}
		stored.ColumnIds[name] = stored.ColumnIds[old]
		delete(stored.ColumnIds, old)
	}
	d := stored.Definition
	for _, column := range d.Columns {
		column.Name = cmp.Or(names[column.Name], column.Name)
	}
	for i, name := range d.PartitionKey {
		d.PartitionKey[i] = cmp.Or(names[name], name)
	}
	for _, column := range d.ClusteringKey {
		column.Name = cmp.Or(names[column.Name], column.Name)
	}
	return nil
}
