package admin

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/schema"
)

// CreateTable adds a table. It shares its keyspace's ranges, so nothing is placed.
func (a *Admin) CreateTable(ctx context.Context, request *hengev1.CreateTableRequest) (*clusterv1.ResolvedTable, error) {
	if err := refuseSystem(request.Table.GetKeyspace()); err != nil {
		return nil, err
	}
	return a.createTable(ctx, request)
}

func (a *Admin) createTable(ctx context.Context, request *hengev1.CreateTableRequest) (*clusterv1.ResolvedTable, error) {
	d := request.Table
	bare, err := schema.Define(d)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(d.Indexes, func(ix *hengev1.Index) bool { return ix.Kind == hengev1.IndexKind_INDEX_KIND_VIEW }) {
		return nil, fault.New(fault.InvalidRequest, "a new table cannot come with a view; add that with CreateIndex")
	}
	var table *clusterv1.Table
	err = a.create(ctx, "router.create_table", func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		keyspace, err := snapshot.FindKeyspace(d.Keyspace)
		if err != nil {
			return err
		}
		if err := checkNameFree(snapshot, keyspace.Name, d.Name); err != nil {
			return err
		}
		table = proto.CloneOf(bare)
		table.KeyspaceId, table.Definition.Keyspace, table.Definition.Mode = keyspace.Id, keyspace.Name, cmp.Or(d.Mode, keyspace.DefaultMode, hengev1.Mode_MODE_ORDERED)
		kind := keys.TunableRows
		if table.Definition.Mode == hengev1.Mode_MODE_ORDERED {
			kind = keys.OrderedRows
		}
		table.Id, table.Created = keys.TableID(keyspace.Id, kind, change.Revision), a.Env.Now().UnixMicro()
		err = cmp.Or(
			putCapacity(snapshot, change, table.Id, keyspace.Name+"."+d.Name, d.Capacity),
			schema.Configure(table, &hengev1.AlterTableRequest{Stream: d.Stream, Expiry: d.Expiry, Cache: d.Cache}, change.Revision, a.Env.Now(), true),
		)
		for i := 0; i < len(d.Indexes) && err == nil; i++ {
			change.NextRevision()
			err = addIndex(snapshot, change, table, &clusterv1.CreateIndex{Index: d.Indexes[i]}, true)
		}
		return cmp.Or(err, putTable(snapshot, change, table))
	})
	if err != nil {
		return nil, err
	}
	return a.resolved(ctx, table, "")
}

func checkNameFree(snapshot *catalog.Snapshot, keyspace, name string) error {
	switch existing, err := snapshot.FindReadable(keyspace, name); {
	case err != nil:
		return nil
	case existing.IndexOf != nil:
		return fault.New(fault.AlreadyExists, "view %s already exists", existing.FullName())
	default:
		return fault.New(fault.AlreadyExists, "table %s already exists", existing.FullName())
	}
}

// AlterTable drops and adds columns, and changes settings.
func (a *Admin) AlterTable(ctx context.Context, request *hengev1.AlterTableRequest) (*clusterv1.ResolvedTable, error) {
	if proto.Equal(request, &hengev1.AlterTableRequest{Keyspace: request.Keyspace, Table: request.Table}) {
		return nil, fault.New(fault.InvalidRequest, "name a column to add or drop, or a setting to change")
	}
	altered, err := a.alter(ctx, "router.alter_table", request.Keyspace, request.Table, func(table *schema.Table, _ *catalog.Snapshot, change *catalog.Change) (*clusterv1.Table, error) {
		altered, err := table.Alter(request.DropColumns, request.AddColumns)
		if err == nil {
			err = table.Rename(altered, request.RenameColumns)
		}
		if err != nil {
			return nil, err
		}
		return altered, schema.Configure(altered, request, change.Revision, a.Env.Now(), false)
	})
	if err != nil {
		return nil, err
	}
	// A node that has missed the change may come to lead a range. It must not leave writes out of a stream, go on
	// with one that has a gap, or delete rows by a column that no longer says when.
	if request.Stream != nil || request.DropStream || request.Expiry != nil || request.DropExpiry {
		if err := a.adoptLatest(ctx, altered); err != nil {
			return nil, fault.New(fault.OutcomeUnknown, "the table has been altered, but some range may still go by its old stream or expiry: %v; repeat the change", err)
		}
	}
	return a.resolved(ctx, altered, "")
}

// adoptLatest has every range go by a version of a table, or by a later one if that has come meanwhile.
func (a *Admin) adoptLatest(ctx context.Context, table *clusterv1.Table) error {
	for {
		_, err := a.Adopt(ctx, &clusterv1.Adopt{Target: &clusterv1.Target{TableId: table.Id, TableVersion: table.Version}})
		snapshot := a.Cache.Current()
		switch latest := snapshot.Table(table.Id); {
		case snapshot.TableDropped(table.Id):
			return nil
		case fault.Is(err, fault.StaleCatalog) && latest != nil && latest.Version > table.Version:
			table = latest.Table
		default:
			return err
		}
	}
}

// alter stores the next version of a user's table.
func (a *Admin) alter(ctx context.Context, what, keyspace, name string, next func(*schema.Table, *catalog.Snapshot, *catalog.Change) (*clusterv1.Table, error)) (altered *clusterv1.Table, err error) {
	if err := refuseSystem(keyspace); err != nil {
		return nil, err
	}
	err = a.change(ctx, what, func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		table, err := snapshot.FindTable(keyspace, name)
		if err == nil {
			err = table.CheckRestored()
		}
		if err != nil {
			return err
		}
		if altered, err = next(table, snapshot, change); err != nil {
			return err
		}
		return putTable(snapshot, change, altered)
	})
	return altered, err
}

// Adopt has every range of a table go by a version of it from now on, and returns their shards.
func (a *Admin) Adopt(ctx context.Context, adopt *clusterv1.Adopt) (shards []*clusterv1.Shard, err error) {
	keyspace, _, _ := keys.SplitTableID(adopt.Target.GetTableId())
	responses, err := a.Leaders.CallAll(ctx, keyspace, &clusterv1.Lead{Kind: &clusterv1.Lead_Adopt{Adopt: adopt}})
	for _, response := range responses {
		shards = append(shards, response.GetShards()...)
	}
	if err == nil && len(shards) == 0 {
		err = catalog.ErrStale
	}
	return shards, err
}

// DropTable removes a table, with its indexes. Each storage node deletes its rows when it learns of that.
func (a *Admin) DropTable(ctx context.Context, request *hengev1.DropTableRequest) error {
	if err := refuseSystem(request.Keyspace); err != nil {
		return err
	}
	defer a.endOrphanGrants(ctx) //nolint:errcheck // The next create does what this leaves.
	return a.change(ctx, "router.drop_table", func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		table, err := snapshot.FindTable(request.Keyspace, request.Table)
		if err != nil {
			return err
		}
		change.DropTable(table.Table)
		return table.CheckDroppable()
	})
}
