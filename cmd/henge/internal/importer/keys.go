package importer

import (
	"fmt"
	"slices"

	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/value"
)

// primaryKey returns bytes that are equal for two rows exactly when the table takes them for one.
func primaryKey(table *tabledef.Table, row tabledef.Row) ([]byte, error) {
	names := table.Key
	if onlyStatic(table, row) {
		names = table.GetPartitionKey()
	}
	var key []byte
	for _, name := range names {
		v := row[name]
		if v.Kind() == value.Any || v.Kind() == value.Null {
			return nil, fmt.Errorf("the key column %.80q has no value", name)
		}
		key = value.AppendSortKey(key, v)
	}
	return key, nil
}

// onlyStatic reports whether the row stands for a partition's static columns alone.
func onlyStatic(table *tabledef.Table, row tabledef.Row) bool {
	return !slices.ContainsFunc(table.Sort(), func(name string) bool { return row[name] != nil }) && hasStatic(table)
}

func hasStatic(table *tabledef.Table) bool {
	return slices.ContainsFunc(table.GetColumns(), (*hengev1.Column).GetIsStatic)
}
