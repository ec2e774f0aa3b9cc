package api

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/value"
)

var errChanged = fault.New(fault.ConditionFailed, "someone has changed or deleted this item since you opened it, so nothing was written; reload it to see how it is now")

// item is a row that is being edited.
type item struct {
	// Original is the row as it was read, in typed JSON. It is empty for a new one.
	Original string   `json:"original"`
	Text     itemText `json:"text"`
}

type itemQuery struct {
	named
	Key     string
	Columns []string
}

type itemEdit struct {
	named
	item
	Columns []string
}

// loosened returns the table as if only its key had types. A column that was declared late may hold
// values of another, which must not keep a row from being edited.
func loosened(table *tabledef.Table) (*tabledef.Table, error) {
	loose := proto.CloneOf(table.Table)
	loose.Open = true
	loose.Columns = slices.DeleteFunc(loose.Columns, func(c *hengev1.Column) bool { return !slices.Contains(table.Key, c.GetName()) })
	return tabledef.New(loose)
}

// open returns a table, and a row of it that the console itself wrote as typed JSON.
func (n named) open(ctx context.Context, c *Call, typed string) (table *tabledef.Table, row tabledef.Row, err error) {
	if table, err = n.describe(ctx, c); err != nil || typed == "" {
		return table, nil, err
	}
	loose, err := loosened(table)
	if err == nil {
		row, err = rowjson.Typed.DecodeRow([]byte(typed), loose)
	}
	return table, row, err
}

func keyOf(table *tabledef.Table, row tabledef.Row) client.Columns {
	key := maps.Clone(row)
	maps.DeleteFunc(key, func(name string, _ value.Value) bool { return !slices.Contains(table.Key, name) })
	return key.Proto()
}

// get returns nil if there is no such row.
func get(ctx context.Context, c *Call, table *tabledef.Table, key tabledef.Row, columns []string) (tabledef.Row, error) {
	request := &hengev1.GetRequest{Keyspace: table.GetKeyspace(), Table: table.GetName(), Key: keyOf(table, key)}
	if len(columns) > 0 {
		request.Columns = withKey(table, columns)
	}
	found, err := c.DB.Get(ctx, request)
	if found == nil {
		return nil, err
	}
	return tabledef.RowFromProto(found)
}

func getItem(ctx context.Context, c *Call, in itemQuery) (*item, error) {
	table, key, err := in.open(ctx, c, in.Key)
	if err != nil {
		return nil, err
	}
	row, err := get(c.metered(ctx), c, table, key, in.Columns)
	if err != nil {
		return nil, err
	}
	if row == nil {
		return nil, fault.New(fault.ConditionFailed, "this item no longer exists")
	}
	typed := typedText(table, row)
	if plain, exact := plainText(table, row); exact {
		return &item{typed.JSON, plain}, nil
	}
	return &item{typed.JSON, typed}, nil
}

// stillHas is true while a column is as it was read.
func stillHas(original tabledef.Row, name string) *hengev1.Condition {
	if v, present := original[name]; present {
		return client.Equal(name, v.Proto())
	}
	return client.Not(client.Exists(name))
}

// saveItem writes only the columns that were edited, and only if nobody else has changed those. It returns how many.
func saveItem(ctx context.Context, c *Call, in itemEdit) (int, error) {
	table, original, err := in.open(ctx, c, in.Original)
	if err != nil {
		return 0, err
	}
	if original == nil {
		return createItem(c.metered(ctx), c, table, in.Text)
	}
	edited, err := in.Text.decode(table)
	if err != nil && in.Text.Typed {
		// The gateway checks the types of what is written.
		_, edited, err = in.open(ctx, c, in.Text.JSON)
	}
	if err != nil {
		return 0, err
	}

	either := maps.Clone(original)
	maps.Copy(either, edited)
	request := &hengev1.UpdateRequest{Keyspace: in.Keyspace, Table: in.Table, Key: keyOf(table, original)}
	conditions := []*hengev1.Condition{client.Exists(table.Key[0])}
	for _, name := range table.Names(either) {
		switch v, kept := edited[name]; {
		case identical(v, original[name]):
			continue
		case slices.Contains(table.Key, name):
			return 0, fmt.Errorf("%.80q is part of the key, which cannot change; make a new item, and delete this one", name)
		case kept:
			request.Changes = append(request.Changes, client.Assign(name, v.Proto()))
		default:
			request.Changes = append(request.Changes, client.Remove(name))
		}
		conditions = append(conditions, stillHas(original, name))
	}
	if len(request.Changes) == 0 {
		return 0, nil
	}
	request.Condition = client.And(conditions...)
	if _, err = c.DB.Update(c.metered(ctx), request); fault.Is(err, fault.ConditionFailed) {
		return 0, errChanged
	}
	return len(request.Changes), err
}

func createItem(ctx context.Context, c *Call, table *tabledef.Table, text itemText) (int, error) {
	row, err := text.decode(table)
	if err != nil {
		return 0, err
	}
	_, err = c.DB.Put(ctx, &hengev1.PutRequest{
		Keyspace: table.GetKeyspace(), Table: table.GetName(), Row: row.Proto(), Condition: client.Not(client.Exists(table.Key[0])),
	})
	if fault.Is(err, fault.ConditionFailed) {
		return 0, fault.New(fault.AlreadyExists, "an item with this key exists already, so nothing was written")
	}
	return len(row), err
}

// deleteItem reads the row again first, since no condition can tell that an attribute has been added.
func deleteItem(ctx context.Context, c *Call, in itemEdit) (any, error) {
	table, original, err := in.open(ctx, c, in.Original)
	if err != nil {
		return nil, err
	}
	ctx = c.metered(ctx)
	current, err := get(ctx, c, table, original, in.Columns)
	if err != nil {
		return nil, err
	}
	if current == nil || !maps.EqualFunc(current, original, identical) {
		return nil, errChanged
	}
	var conditions []*hengev1.Condition
	for name := range original {
		conditions = append(conditions, stillHas(original, name))
	}
	_, err = c.DB.Delete(ctx, &hengev1.DeleteRequest{Keyspace: in.Keyspace, Table: in.Table, Key: keyOf(table, original), Condition: client.And(conditions...)})
	if fault.Is(err, fault.ConditionFailed) {
		return nil, errChanged
	}
	return nil, err
}
