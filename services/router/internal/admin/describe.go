package admin

import (
	"context"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/schema"
)

// ResolveTable returns the current definition of a table or a view.
func (a *Admin) ResolveTable(ctx context.Context, request *clusterv1.ResolveTable) (*clusterv1.ResolvedTable, error) {
	snapshot := a.Latest(ctx)
	table, err := snapshot.FindReadable(request.Keyspace, request.Table)
	if err != nil {
		return nil, err
	}
	if table.IndexOf != nil {
		return a.resolved(ctx, table.IndexOf.Base.Table, request.Table)
	}
	return a.resolved(ctx, table.Table, "")
}

// resolved describes a table or, if one is named, its view.
func (a *Admin) resolved(ctx context.Context, stored *clusterv1.Table, view string) (*clusterv1.ResolvedTable, error) {
	snapshot := a.Cache.Current()
	description := schema.Describe(stored, func(id uint64) *hengev1.Capacity { return snapshot.Budget(id).GetCapacity() })
	a.addProgress(ctx, stored, description)
	resolved := &clusterv1.ResolvedTable{Table: stored, PageKey: snapshot.Cluster.PageKey, Description: description}
	if view == "" {
		return resolved, nil
	}
	table, err := schema.Compile(stored)
	if err != nil {
		return nil, err
	}
	ix, err := table.Index(view)
	if err != nil {
		return nil, err
	}
	resolved.Description = describeView(ix, description.Indexes[slices.Index(table.Indexes, ix)])
	return resolved, nil
}

// addProgress says how far what is being built has got, if etcd answers.
func (a *Admin) addProgress(ctx context.Context, stored *clusterv1.Table, description *hengev1.Table) {
	building := map[uint64]*hengev1.IndexStatus{catalog.ExpiryBackfill(stored): description.Expiry.GetStatus()}
	for i, ix := range stored.Indexes {
		building[ix.Id] = description.Indexes[i].Status
	}
	if maps.DeleteFunc(building, func(_ uint64, status *hengev1.IndexStatus) bool { return !status.GetBuilding() }); len(building) == 0 {
		return
	}
	var backfills map[uint64]*clusterv1.Backfill
	answered := a.silence.ask(ctx, func(ctx context.Context) (err error) {
		backfills, err = a.Store.Backfills(ctx)
		return err
	})
	for id, status := range building {
		if answered {
			proto.Merge(status, backfills[id].GetStatus())
		}
	}
}

// describeView lists the columns that a view holds, and its own definition as its one index.
func describeView(ix *schema.Index, definition *hengev1.Index) *hengev1.Table {
	d := proto.CloneOf(ix.Entries.Definition)
	d.Capacity, d.Indexes = definition.Capacity, []*hengev1.Index{definition}
	d.Columns = slices.DeleteFunc(d.Columns, func(declared *hengev1.Column) bool {
		column, err := ix.Entries.Column(declared.Name)
		return err != nil || !ix.Holds(column)
	})
	return d
}

// ListTables returns the names of a keyspace's tables and views.
func (a *Admin) ListTables(ctx context.Context, request *hengev1.ListTablesRequest) (*hengev1.ListTablesResponse, error) {
	snapshot := a.Latest(ctx)
	keyspace, err := snapshot.FindKeyspace(request.Keyspace)
	if err != nil {
		return nil, err
	}
	return namesIn(snapshot, keyspace), nil
}

// DescribeSchema returns nil if the caller's is the latest.
func (a *Admin) DescribeSchema(ctx context.Context, request *clusterv1.DescribeSchema) *clusterv1.Catalog {
	snapshot := a.Latest(ctx)
	if snapshot.Revision() <= request.KnownRevision {
		return nil
	}
	described := &clusterv1.Catalog{Cluster: &clusterv1.Cluster{Id: snapshot.Cluster.Id, Revision: snapshot.Revision()}, Tables: snapshot.Tables}
	for _, keyspace := range snapshot.Keyspaces {
		described.Keyspaces = append(described.Keyspaces, &clusterv1.Keyspace{
			Id: keyspace.Id, Name: keyspace.Name, Replication: keyspace.Replication, DefaultMode: keyspace.DefaultMode, Options: keyspace.Options, Types: keyspace.Types,
		})
	}
	return described
}

func namesIn(snapshot *catalog.Snapshot, keyspace *clusterv1.Keyspace) *hengev1.ListTablesResponse {
	names := &hengev1.ListTablesResponse{}
	for _, table := range snapshot.Tables {
		if table.KeyspaceId != keyspace.Id {
			continue
		}
		names.Tables = append(names.Tables, table.Definition.Name)
		for _, ix := range snapshot.Table(table.Id).Indexes {
			if ix.View() {
				names.Views = append(names.Views, ix.Name())
			}
		}
	}
	slices.Sort(names.Views)
	return names
}
