package ring_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/test/cluster"
)

func TestUsersCanOnlyReadTheSystemKeyspace(t *testing.T) {
	r := startOrdered(t, cluster.Options{Nodes: 1, Meterings: 1, Ranges: 1})
	const system = schema.SystemKeyspace
	ctx, rates := t.Context(), &hengev1.Rates{ReadUnits: 1, WriteUnits: 1}
	own := func(_ any, err error) {
		t.Helper()
		refused(t, err, fault.InvalidRequest, "Henge's own")
	}
	own(r.CreateKeyspace(ctx, &hengev1.CreateKeyspaceRequest{Name: system, ReplicationFactor: 1}))
	var spent receipts
	r.spendSome(&spent)
	r.awaitLedger(&spent)

	own(r.AlterKeyspace(ctx, &hengev1.AlterKeyspaceRequest{Name: system, ReplicationFactor: 1}))
	own(r.DropKeyspace(ctx, &hengev1.DropKeyspaceRequest{Name: system}))
	own(r.CreateTable(ctx, &hengev1.CreateTableRequest{Table: &hengev1.Table{Keyspace: system, Name: "mine", Columns: declare("p int"), PartitionKey: []string{"p"}}}))
	own(r.AlterTable(ctx, &hengev1.AlterTableRequest{Keyspace: system, Table: "usage", DropColumns: []string{"requests"}}))
	own(r.DropTable(ctx, &hengev1.DropTableRequest{Keyspace: system, Table: "usage"}))
	own(r.metered().SetCapacity(ctx, &hengev1.SetCapacityRequest{Keyspace: system, Table: "usage", Capacity: &hengev1.Capacity{Mode: &hengev1.Capacity_Provisioned{Provisioned: rates}}}))
	own(r.metered().SetQuota(ctx, &hengev1.SetQuotaRequest{Keyspace: system, Quota: rates}))
	own(r.Put(ctx, &hengev1.PutRequest{Keyspace: system, Table: "usage_buckets", Row: columns{"period": text("day"), "bucket": number(0)}}))
	require.Len(t, r.scan(&hengev1.ScanRequest{Keyspace: system, Table: "usage_reports"}), 1)
}

// awaitSystem waits until the system keyspace has settled at a replication.
func (r *ring) awaitSystem(want replication) {
	r.t.Helper()
	r.awaitSteady(func(*hengev1.StatusResponse) bool {
		described, err := r.DescribeKeyspace(r.t.Context(), &hengev1.DescribeKeyspaceRequest{Name: schema.SystemKeyspace})
		total := 0
		for _, factor := range want {
			total += int(factor)
		}
		return err == nil && maps.Equal(want, described.Keyspace.Replication) && len(described.Ranges[0].Nodes) == total
	})
}

func TestTheSystemKeyspaceFollowsTheNodes(t *testing.T) {
	r := startPlanned(t, cluster.Options{Nodes: 1, Meterings: 1, Ranges: 1})
	var spent receipts
	r.spendSome(&spent)
	r.awaitSystem(replication{"datacenter1": 1})
	r.addNodes(3)
	r.awaitSystem(replication{"datacenter1": 3})

	for i, factor := range []uint32{3, 2, 1} {
		require.NoError(t, r.decommission(r.Nodes[i].Name))
		r.awaitSteady(nodesListed(3 - i))
		r.awaitSystem(replication{"datacenter1": factor})
	}
	cluster.Kill(r.Nodes[:3]...)
	r.awaitLedger(&spent)

	// The last node leaves only once the ledger has been given up.
	r.dropKeyspace("main")
	refused(t, r.decommission(r.Nodes[3].Name), fault.NotEnoughNodes, catalog.GiveUpLedger)
	r.awaitLedger(&spent)
	r.dropKeyspace(schema.SystemKeyspace)
	require.NoError(t, r.decommission(r.Nodes[3].Name))
	r.awaitStatus(nodesListed(0))
}

func (r *ring) dropKeyspace(name string) {
	r.t.Helper()
	_, err := r.DropKeyspace(r.t.Context(), &hengev1.DropKeyspaceRequest{Name: name, DropTables: true})
	require.NoError(r.t, err)
}

func TestTheSystemKeyspaceIsThinnedByRemovalButNotByAbsence(t *testing.T) {
	r := startPlanned(t, cluster.Options{Meterings: 1, Ranges: 1}, deadSoon)
	var spent receipts
	r.spendSome(&spent)
	r.awaitLedger(&spent)
	r.dropKeyspace("main")

	cluster.Kill(r.Nodes[0])
	r.awaitStatus(func(status *hengev1.StatusResponse) bool {
		return status.Nodes[0].State == hengev1.NodeState_NODE_STATE_ABSENT
	})
	require.Never(t, func() bool {
		described, err := r.DescribeKeyspace(t.Context(), &hengev1.DescribeKeyspaceRequest{Name: schema.SystemKeyspace})
		return err == nil && described.Keyspace.Replication["datacenter1"] != 3
	}, 6*quickPlans, quickPlans)
	require.NoError(t, r.removeNode("storage-1"))
	r.awaitSteady(nodesListed(2))
	r.awaitSystem(replication{"datacenter1": 2})
	r.awaitLedger(&spent)
}

func TestARemovalThatWouldLoseTheLedgerWaitsUntilThatIsGivenUp(t *testing.T) {
	r := startPlanned(t, cluster.Options{Nodes: 2, Meterings: 1, Ranges: 1})
	var spent receipts
	r.spendSome(&spent)
	r.awaitSystem(replication{"datacenter1": 2})
	r.awaitLedger(&spent)
	r.dropKeyspace("main")

	// One of two replicas is no majority.
	cluster.Kill(r.Nodes[1])
	r.eventually(func() bool {
		err := r.removeNode("storage-2")
		require.Error(t, err)
		return strings.Contains(err.Error(), catalog.GiveUpLedger)
	})
	_, err := r.CreateKeyspace(t.Context(), &hengev1.CreateKeyspaceRequest{Name: "main", ReplicationFactor: 1, RangeCount: 1})
	require.NoError(t, err)
	r.create(&hengev1.Table{Name: "anew", Columns: declare("p int"), PartitionKey: []string{"p"}})
	put, err := r.Put(t.Context(), &hengev1.PutRequest{Table: "anew", Row: columns{"p": number(1)}})
	require.NoError(t, err)
	var anew receipts
	anew.add(put.Consumed...)

	// The usage that was waiting starts a new ledger before the node is removed, which must not need that node.
	r.dropKeyspace(schema.SystemKeyspace)
	r.awaitLedger(&anew)
	require.NoError(t, r.removeNode("storage-2"))
	r.awaitSteady(nodesListed(1))
	r.awaitLedger(&anew)
}

func TestTheSystemKeyspaceEntersAndLeavesDatacenters(t *testing.T) {
	r := startPlanned(t, cluster.Options{Nodes: 3, Datacenters: 2, Meterings: 1, Ranges: 1})
	var spent receipts
	r.spendSome(&spent)
	r.awaitSystem(replication{"datacenter1": 2, "datacenter2": 1})
	require.NoError(t, r.alterKeyspace(0, replication{"datacenter2": 0}))
	require.NoError(t, r.decommission("storage-2"))
	status := r.awaitSteady(nodesListed(2))
	require.False(t, slices.ContainsFunc(status.Nodes, func(node *hengev1.NodeStatus) bool { return node.Datacenter == "datacenter2" }))
	r.awaitSystem(replication{"datacenter1": 2})
	r.addNodes(1)
	r.awaitSystem(replication{"datacenter1": 2, "datacenter2": 1})
	r.awaitLedger(&spent)
}
