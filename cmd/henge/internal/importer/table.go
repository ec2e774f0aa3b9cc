package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/value"
)

// existingTable returns nil if there is no such table.
func existingTable(ctx context.Context, db Database, options *Options) (*tabledef.Table, error) {
	table, err := tabledef.Describe(ctx, db.Schema(), options.Keyspace, options.Table)
	if fault.Is(err, fault.TableNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if base := table.GetViewOf(); base != "" {
		return nil, fmt.Errorf("%s is a view, which only follows its table %s; import into that, or under another name", options.Table, base)
	}
	if !options.matchKey(table) {
		return nil, fmt.Errorf("table %s exists with the key %s and the sort columns %s; leave out --key and --sort, or import into another table",
			options.Table, tabledef.List(table.GetPartitionKey()), tabledef.List(table.Sort()))
	}
	if options.Mode != hengev1.Mode_MODE_UNSPECIFIED && options.Mode != table.GetMode() {
		return nil, fmt.Errorf("table %s exists and is %s; leave out --mode, or import into another table", options.Table, tabledef.ModeName(table.GetMode()))
	}
	return table, nil
}

func (o *Options) matchKey(table *tabledef.Table) bool {
	return (len(o.Key) == 0 || slices.Equal(o.Key, table.GetPartitionKey())) &&
		(len(o.Sort) == 0 || slices.Equal(o.Sort, table.Sort()))
}

// createTable returns the definition as well, unless another import created the table first.
func createTable(ctx context.Context, db Database, definition *hengev1.Table, options *Options) (*tabledef.Table, *hengev1.Table, error) {
	definition.Keyspace, definition.Name = options.Keyspace, options.Table
	if options.Mode != hengev1.Mode_MODE_UNSPECIFIED {
		definition.Mode = options.Mode
	}

	created, err := db.Schema().CreateTable(ctx, &hengev1.CreateTableRequest{Table: definition})
	if fault.Is(err, fault.AlreadyExists) {
		if table, err := existingTable(ctx, db, options); table != nil || err != nil {
			return table, nil, err
		}
	}
	if err != nil {
		return nil, nil, fmt.Errorf("creating the table: %w", err)
	}
	table, err := tabledef.New(created.GetTable())
	return table, created.GetTable(), err
}

// defineTable surveys the file. It returns the table to create, and the columns to add once it has its rows.
func defineTable(file source, saved *hengev1.Table, options *Options) (definition *hengev1.Table, late []*hengev1.Column, err error) {
	if saved != nil {
		saved = withoutExtras(saved)
		table, err := tabledef.New(saved)
		if err != nil {
			return nil, nil, err
		}
		if options.matchKey(table) {
			if _, err := file.survey(table); err != nil && !errors.Is(err, errEmpty) {
				return nil, nil, err
			}
			late, err := lateColumns(file, table)
			return withoutLast(saved, len(late)), late, err
		}
	}
	definition, err = inferTable(file, options)
	return definition, nil, err
}

func inferTable(file source, options *Options) (*hengev1.Table, error) {
	definition := &hengev1.Table{PartitionKey: options.Key, Open: true}
	if _, items := file.(*dynamoSource); items {
		// Whatever the keyspace's default, since the DynamoDB API serves no other mode.
		definition.Mode = hengev1.Mode_MODE_ORDERED
	}
	if len(options.Key) > 0 {
		for _, name := range options.Sort {
			definition.ClusteringKey = append(definition.ClusteringKey, &hengev1.ClusteringColumn{Name: name})
		}
	}
	draft, err := tabledef.New(definition)
	if err != nil {
		return nil, err
	}
	for i, name := range draft.Key {
		if name == "" || slices.Contains(draft.Key[:i], name) {
			return nil, errors.New("--key and --sort must name different columns, each once")
		}
	}
	if definition.Columns, err = file.survey(draft); err != nil {
		return nil, err
	}
	for _, column := range definition.GetColumns() {
		if column.GetType() == value.Any.String() && slices.Contains(draft.Key, column.GetName()) {
			return nil, fmt.Errorf("no row has a value for the key column %.80q, so its type is unknown and no table was created", column.GetName())
		}
	}
	return definition, nil
}
