package admin

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/schema"
)

// CreateIndex adds an index, which follows writes from now on. The elected router builds it.
func (a *Admin) CreateIndex(ctx context.Context, request *clusterv1.CreateIndex) (*clusterv1.ResolvedTable, error) {
	altered, err := a.alter(ctx, "router.create_index", request.Keyspace, request.Table, func(table *schema.Table, snapshot *catalog.Snapshot, change *catalog.Change) (*clusterv1.Table, error) {
		if err := (&expr.Check{Table: table}).Add(request.Filter); err != nil {
			return nil, err
		}
		for _, name := range schema.ColumnsIn(request.Filter) {
			if column, _ := table.Column(name); column.Role == schema.Static {
				return nil, fault.New(fault.InvalidRequest, "a view cannot choose its rows by static column %q", name)
			}
		}
		altered := proto.CloneOf(table.Table)
		return altered, addIndex(snapshot, change, altered, request, false)
	})
	if err != nil {
		return nil, err
	}
	return a.resolved(ctx, altered, "")
}

func addIndex(snapshot *catalog.Snapshot, change *catalog.Change, table *clusterv1.Table, request *clusterv1.CreateIndex, isNew bool) error {
	d, keyspace := request.Index, table.Definition.Keyspace
	added, err := schema.AddIndex(table, d, request.Filter, change.Revision, isNew)
	if err == nil && d.Kind == hengev1.IndexKind_INDEX_KIND_VIEW {
		err = checkNameFree(snapshot, keyspace, d.Name)
	}
	if err != nil {
		return err
	}
	return putCapacity(snapshot, change, added.Id, keyspace+"."+table.Definition.Name+"/"+d.Name, d.Capacity)
}

// DropIndex removes an index or a view. Each storage node deletes its entries when it learns of that.
func (a *Admin) DropIndex(ctx context.Context, request *hengev1.DropIndexRequest) error {
	_, err := a.alter(ctx, "router.drop_index", request.Keyspace, request.Table, func(table *schema.Table, _ *catalog.Snapshot, change *catalog.Change) (*clusterv1.Table, error) {
		ix, err := table.Index(request.Index)
		if err != nil {
			return nil, err
		}
		altered := proto.CloneOf(table.Table)
		altered.Indexes = slices.DeleteFunc(altered.Indexes, func(other *clusterv1.Index) bool { return other.Id == ix.Id })
		change.PutBudget(ix.Id, "", nil)
		return altered, nil
	})
	return err
}
