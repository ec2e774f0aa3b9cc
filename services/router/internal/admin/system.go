package admin

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/router/internal/placement"
)

// refuseSystem guards every change that a user can ask for, whichever door it came through.
func refuseSystem(keyspace string) error {
	if keyspace == schema.SystemKeyspace {
		return fault.New(fault.InvalidRequest, "keyspace %s is Henge's own: it looks after itself, and can only be read; use another", keyspace)
	}
	return nil
}

// EnsureSystemTable returns a table of the system keyspace, and first creates either if it is missing.
func (a *Admin) EnsureSystemTable(ctx context.Context, table *hengev1.Table) (*clusterv1.ResolvedTable, error) {
	if table.Keyspace != schema.SystemKeyspace {
		return nil, fault.New(fault.Internal, "a system table must be in keyspace %s", schema.SystemKeyspace)
	}
	if snapshot, _ := a.latest(ctx); snapshot.SystemKeyspace() == nil {
		if err := a.change(ctx, "router.create_keyspace", a.createSystemKeyspace); err != nil {
			return nil, err
		}
	}
	created, err := a.createTable(ctx, &hengev1.CreateTableRequest{Table: table})
	if fault.Is(err, fault.AlreadyExists) {
		return a.ResolveTable(ctx, &clusterv1.ResolveTable{Keyspace: table.Keyspace, Table: table.Name})
	}
	return created, err
}

// createSystemKeyspace gives it one range, so that each of its transactions is one log entry.
func (a *Admin) createSystemKeyspace(snapshot *catalog.Snapshot, change *catalog.Change) error {
	if snapshot.SystemKeyspace() != nil {
		return nil
	}
	replication := placement.SystemReplication(snapshot.Nodes, func(uint64) bool { return false })
	if len(replication) == 0 {
		return fault.New(fault.NotEnoughNodes, "the cluster has no storage node; start some with `henge storage`")
	}
	ranges, err := placement.Plan(a.candidates(snapshot), replication, 1)
	if err == nil {
		change.PutKeyspace(&clusterv1.Keyspace{Id: change.Revision, Name: schema.SystemKeyspace, Replication: replication, Ranges: ranges, DefaultMode: hengev1.Mode_MODE_ORDERED})
	}
	return err
}
