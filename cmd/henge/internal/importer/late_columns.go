package importer

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// A column that is added to an open table keeps the values that rows already had under its name, of
// whatever type. The only way to make such a table again is the same way: rows first, then the column.

// lateColumns returns the last columns of a saved table, from the first that has values of another
// type. Taking all that follow it keeps their order.
func lateColumns(file source, saved *tabledef.Table) ([]*hengev1.Column, error) {
	columns := saved.GetColumns()
	first := len(columns)
	for saved.GetOpen() && first > 0 && couldBeLate(saved, columns[first-1]) {
		first--
	}
	if first == len(columns) {
		return nil, nil
	}
	early, err := tabledef.New(withoutLast(saved.Table, len(columns)-first))
	if err != nil {
		return nil, err
	}

	stray := len(columns)
	for next, err := range file.rows(early, Checking) {
		if err != nil {
			return nil, err
		}
		for i := first; i < stray && next.err == nil; i++ {
			if v, present := next.row[columns[i].GetName()]; present {
				declared, _ := saved.TypeOf(columns[i].GetName())
				if conformed, err := declared.Conform(v); err != nil || !bytes.Equal(conformed, v) {
					stray = i
				}
			}
		}
	}
	return columns[stray:], nil
}

func couldBeLate(table *tabledef.Table, column *hengev1.Column) bool {
	return !column.GetIsStatic() && !slices.Contains(table.Key, column.GetName()) && !elementwise(table, column.GetName())
}

func withoutLast(definition *hengev1.Table, columns int) *hengev1.Table {
	definition = proto.CloneOf(definition)
	definition.Columns = definition.GetColumns()[:len(definition.GetColumns())-columns]
	return definition
}

// declareLate adds the columns to the table, unless writing its rows has failed.
func declareLate(ctx context.Context, db Database, late []*hengev1.Column, options *Options, result *Result, writing error) error {
	err := writing
	if err == nil {
		var altered *hengev1.AlterTableResponse
		if altered, err = db.Schema().AlterTable(ctx, &hengev1.AlterTableRequest{Keyspace: options.Keyspace, Table: options.Table, AddColumns: late}); err == nil {
			result.Created = altered.GetTable()
			options.note("column %.80q has values of another type, so it was declared after the rows were written", late[0].GetName())
			return nil
		}
	}
	return fmt.Errorf("%w; column %.80q is not declared yet, so drop the table before you import the file again", err, late[0].GetName())
}
