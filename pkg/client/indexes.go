package client

import (
	"context"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/lifecycle"
)

// By is an index's key on a declared column.
func By(column string) *hengev1.IndexKey { return &hengev1.IndexKey{Column: column} }

// ByAttribute is a key on an undeclared attribute, which writes must then give that type.
func ByAttribute(name, typeName string) *hengev1.IndexKey {
	return &hengev1.IndexKey{Column: name, Type: typeName}
}

// Each makes a key on a collection into one on each of its keys, values or entries.
func Each(part hengev1.Part, key *hengev1.IndexKey) *hengev1.IndexKey {
	return &hengev1.IndexKey{Column: key.GetColumn(), Type: key.GetType(), Part: part, Descending: key.GetDescending()}
}

// Descending makes a sort key go from high to low.
func Descending(key *hengev1.IndexKey) *hengev1.IndexKey {
	return &hengev1.IndexKey{Column: key.GetColumn(), Type: key.GetType(), Part: key.GetPart(), Descending: true}
}

// Index is a global index of an ordered table or, without a sort key, a local one of a tunable table.
func Index(name string, partitionKey *hengev1.IndexKey, sortKey ...*hengev1.IndexKey) *hengev1.Index {
	return &hengev1.Index{Name: name, PartitionKey: []*hengev1.IndexKey{partitionKey}, SortKey: sortKey}
}

// LocalIndex gives each partition of an ordered table another order.
func LocalIndex(name string, sortKey ...*hengev1.IndexKey) *hengev1.Index {
	return &hengev1.Index{Name: name, Kind: hengev1.IndexKind_INDEX_KIND_LOCAL, SortKey: sortKey}
}

// View has the rows of which where is true, or all if that is nil. It is read by its own name.
func View(name string, where *hengev1.Condition, partitionKey *hengev1.IndexKey, sortKey ...*hengev1.IndexKey) *hengev1.Index {
	view := Index(name, partitionKey, sortKey...)
	view.Kind, view.Where = hengev1.IndexKind_INDEX_KIND_VIEW, where
	return view
}

// BuildIndex adds an index or a view, and waits as AwaitIndex does. If ctx ends, the cluster goes on building it.
func (c *Client) BuildIndex(ctx context.Context, request *hengev1.CreateIndexRequest) (*hengev1.IndexStatus, error) {
	if _, err := c.Schema().CreateIndex(ctx, request); err != nil {
		return nil, err
	}
	return c.AwaitIndex(ctx, request.GetKeyspace(), request.GetTable(), request.GetIndex().GetName())
}

// AwaitIndex returns once an index or a view can be read. Its status counts the rows that were left out.
func (c *Client) AwaitIndex(ctx context.Context, keyspace, table, index string) (*hengev1.IndexStatus, error) {
	for pause := 10 * time.Millisecond; ; pause = min(pause+pause/4, time.Second) {
		described, err := c.Schema().DescribeTable(ctx, &hengev1.DescribeTableRequest{Keyspace: keyspace, Table: table})
		if err != nil {
			return nil, err
		}
		indexes := described.GetTable().GetIndexes()
		switch i := slices.IndexFunc(indexes, func(ix *hengev1.Index) bool { return ix.GetName() == index }); {
		case i < 0:
			return nil, fault.New(fault.IndexNotFound, "table %s has no index %.80q; it may have been dropped", table, index)
		case !indexes[i].GetStatus().GetBuilding():
			return indexes[i].GetStatus(), nil
		case !lifecycle.Sleep(ctx, pause):
			return nil, fault.New(fault.Timeout, "the wait for index %s has ended, and the cluster goes on building it", index)
		}
	}
}
