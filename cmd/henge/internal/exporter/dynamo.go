package exporter

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/go-faster/jx"

	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

// DynamoDB's limits.
const (
	itemBytes         = 400 << 10
	partitionKeyBytes = 2048
	sortKeyBytes      = 1024
)

// namedRows is how many unfit rows are named.
const namedRows = 100

// ErrUnfit means that every row was written, but that DynamoDB will not take them all.
var ErrUnfit = errors.New("the export is complete, but DynamoDB would refuse some of its items")

// writeItems writes {"Item": ...} lines, as an export to S3 has them and ImportTable takes them.
func writeItems(file *lines, table *tabledef.Table, rows iter.Seq2[*hengev1.Row, error], options *Options) error {
	keyed := len(table.GetPartitionKey()) == 1 && len(table.Sort()) <= 1 && !slices.ContainsFunc(table.Key, func(name string) bool { return !keyType(table, name).Scalar() })
	if !keyed {
		options.note("a DynamoDB table cannot have the key %s: it takes one partition key and at most one sort key, of type S, N or B", tabledef.List(table.Key))
	}
	var changes conversions
	defer changes.report(options)
	var e jx.Encoder
	unfit := 0
	for row, err := range tabledef.Rows(rows) {
		if err != nil {
			return err
		}
		item := make(schema.Row, 0, len(row))
		for _, name := range table.Names(row) {
			item = append(item, schema.Field{Name: name, Value: rowjson.AsAttribute(row[name], func(from, to value.Value) { changes.add(name, from, to) })})
		}
		if cause := refusal(table, item, keyed); cause != "" {
			if unfit++; unfit <= namedRows {
				options.note("DynamoDB would refuse the item with %s: %s", rowjson.DescribeKey(table, row), cause)
			}
		}
		e.Reset()
		dynamojson.EncodeItem(&e, item)
		file.pending = fmt.Appendf(file.pending, "{\"Item\":%s}\n", e.Bytes())
		if err := file.flushIfFull(); err != nil {
			return err
		}
	}
	if unfit > 0 {
		return fmt.Errorf("%w: %d", ErrUnfit, unfit)
	}
	return nil
}

func keyType(table *tabledef.Table, column string) dynamojson.Type {
	t, _ := table.TypeOf(column) // A key column is never unknown.
	return dynamojson.TypeOfKind(t.Kind)
}

// refusal returns why DynamoDB would not take an item, if it would not.
func refusal(table *tabledef.Table, item schema.Row, keyed bool) string {
	if size := item.Size(); size > itemBytes {
		return fmt.Sprintf("it has %d bytes, and the limit is %d", size, itemBytes)
	}
	if !keyed {
		return ""
	}
	for i, name := range table.Key {
		v, most := item.Get(name), []int{partitionKeyBytes, sortKeyBytes}[i]
		switch {
		case v.Size() == 0:
			return fmt.Sprintf("its key %.80q is empty", name)
		case v.Size() > most:
			return fmt.Sprintf("its key %.80q has %d bytes, and the limit is %d", name, v.Size(), most)
		case v.Kind() == value.Text && keyType(table, name) == dynamojson.Number && table.Declares(name):
			return fmt.Sprintf("its key %.80q is a number that the type N cannot hold", name)
		}
	}
	return ""
}
