package admin

import (
	"cmp"
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/capacity"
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
	table, err := schema.Define(request.Table)
	if err != nil {
		return nil, err
	}
	wanted, err := capacity.Normalize(request.Table.Capacity)
	if err != nil {
		return nil, err
	}
	err = a.change(ctx, "router.create_table", func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		keyspace, err := snapshot.FindKeyspace(table.Definition.Keyspace)
		if err != nil {
			return err
		}
		if existing, err := snapshot.FindTable(keyspace.Name, table.Definition.Name); err == nil {
			return fault.New(fault.AlreadyExists, "table %s already exists", existing.FullName())
		}
		table.Definition.Mode = cmp.Or(request.Table.Mode, keyspace.DefaultMode)
		kind := keys.TunableRows
		if table.Definition.Mode == hengev1.Mode_MODE_ORDERED {
			kind = keys.OrderedRows
		}
		table.Id, table.Version = keys.TableID(keyspace.Id, kind, change.Revision), change.Revision
		table.KeyspaceId, table.Definition.Keyspace = keyspace.Id, keyspace.Name
		change.PutTable(table)
		return putCapacity(snapshot, change, table, wanted)
	})
	return a.resolved(table), err
}

// AlterTable drops and adds columns.
func (a *Admin) AlterTable(ctx context.Context, request *hengev1.AlterTableRequest) (*clusterv1.ResolvedTable, error) {
	if err := refuseSystem(request.Keyspace); err != nil {
		return nil, err
	}
	var altered *clusterv1.Table
	err := a.change(ctx, "router.alter_table", func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		table, err := snapshot.FindTable(request.Keyspace, request.Table)
		if err != nil {
			return err
		}
		if altered, err = table.Alter(request.DropColumns, request.AddColumns); err != nil {
			return err
		}
		altered.Version = change.Revision
		change.PutTable(altered)
		return nil
	})
	return a.resolved(altered), err
}

// DropTable removes a table. Each storage node deletes its rows when it learns of that.
func (a *Admin) DropTable(ctx context.Context, request *hengev1.DropTableRequest) error {
	if err := refuseSystem(request.Keyspace); err != nil {
		return err
	}
	return a.change(ctx, "router.drop_table", func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		table, err := snapshot.FindTable(request.Keyspace, request.Table)
		if err == nil {
			change.DropTable(table.Table)
		}
		return err
	})
}

// ResolveTable returns a table's current definition.
func (a *Admin) ResolveTable(ctx context.Context, request *clusterv1.ResolveTable) (*clusterv1.ResolvedTable, error) {
	snapshot, _ := a.latest(ctx)
	table, err := snapshot.FindTable(request.Keyspace, request.Table)
	if err != nil {
		return nil, err
	}
	return a.resolved(table.Table), nil
}

func (a *Admin) resolved(table *clusterv1.Table) *clusterv1.ResolvedTable {
	snapshot := a.Cache.Current()
	return &clusterv1.ResolvedTable{Table: table, PageKey: snapshot.Cluster.PageKey, Capacity: snapshot.Budget(table.GetId()).GetCapacity()}
}

// ListTables returns the names of a keyspace's tables.
func (a *Admin) ListTables(ctx context.Context, request *hengev1.ListTablesRequest) (*hengev1.ListTablesResponse, error) {
	snapshot, _ := a.latest(ctx)
	keyspace, err := snapshot.FindKeyspace(request.Keyspace)
	if err != nil {
		return nil, err
	}
	return &hengev1.ListTablesResponse{Tables: tableNames(snapshot, keyspace)}, nil
}

func tableNames(snapshot *catalog.Snapshot, keyspace *clusterv1.Keyspace) (names []string) {
	for _, table := range snapshot.Tables {
		if table.KeyspaceId == keyspace.Id {
			names = append(names, table.Definition.Name)
		}
	}
	return names
}
