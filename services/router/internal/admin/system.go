package admin

import (
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/router/internal/placement"
	"github.com/hengedb/henge/services/router/internal/survey"
)

// refuseSystem guards every change that a user can ask for, whichever door it came through, but for
// dropping the whole keyspace.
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
	if snapshot := a.Latest(ctx); snapshot.SystemKeyspace() == nil {
		if err := a.createSystemKeyspace(ctx); err != nil {
			return nil, err
		}
	}
	created, err := a.createTable(ctx, &hengev1.CreateTableRequest{Table: table})
	if fault.Is(err, fault.AlreadyExists) {
		return a.ResolveTable(ctx, &clusterv1.ResolveTable{Keyspace: table.Keyspace, Table: table.Name})
	}
	return created, err
}

// createSystemKeyspace gives it one range, so that each of its transactions is one log entry. It uses only
// nodes that are up: the last ledger may have been dropped so that one which is down can be removed.
func (a *Admin) createSystemKeyspace(ctx context.Context) error {
	s := survey.Take(ctx, a.Cache, a.Nodes, reportPatience)
	return a.change(ctx, "router.create_keyspace", func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		if snapshot.SystemKeyspace() != nil {
			return nil
		}
		up := slices.DeleteFunc(slices.Clone(snapshot.Nodes), func(node *clusterv1.Node) bool { return !s.Up(node.Id) })
		replication := placement.SystemReplication(up, func(uint64) bool { return false })
		if len(replication) == 0 {
			return fault.New(fault.NotEnoughNodes, "no storage node is up; start some with `henge storage`")
		}
		candidates := slices.DeleteFunc(a.candidates(snapshot), func(c placement.Candidate) bool { return !s.Up(c.Id) })
		ranges, err := placement.Plan(candidates, replication, 1)
		if err == nil {
			change.PutKeyspace(&clusterv1.Keyspace{Id: change.Revision, Name: schema.SystemKeyspace, Replication: replication, Ranges: ranges, DefaultMode: hengev1.Mode_MODE_ORDERED})
		}
		return err
	})
}

// dropSystemKeyspace asks nothing of its ranges, which may have no majority: no transaction writes both
// there and elsewhere. It is one change, or metering would make the tables again in between.
func (a *Admin) dropSystemKeyspace(ctx context.Context, dropTables bool) error {
	return a.change(ctx, "router.drop_keyspace", func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		keyspace, err := snapshot.FindKeyspace(schema.SystemKeyspace)
		if err != nil {
			return err
		}
		if !dropTables {
			return fault.New(fault.InvalidRequest, "keyspace %s is Henge's own, and holds the usage ledger; leave it, or %s", keyspace.Name, catalog.GiveUpLedger)
		}
		change.DropTables(keyspace)
		change.DropKeyspace(keyspace)
		return nil
	})
}

// checkLedgerSpared refuses to take out the last member. The system keyspace makes do with any one.
func checkLedgerSpared(snapshot *catalog.Snapshot, node *clusterv1.Node) error {
	system := snapshot.SystemKeyspace()
	if system == nil || node.State != placement.Member && !snapshot.Holds(system, node.Id) {
		return nil
	}
	if slices.ContainsFunc(snapshot.Nodes, func(other *clusterv1.Node) bool { return other.Id != node.Id && other.State == placement.Member }) {
		return nil
	}
	return fault.New(fault.NotEnoughNodes, "without %s, no storage node is left to hold the usage ledger; start another first, or %s", node.Name, catalog.GiveUpLedger)
}
