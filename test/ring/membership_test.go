package ring_test

import (
	"bytes"
	"math"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/router"
	"github.com/hengedb/henge/services/storage"
	"github.com/hengedb/henge/test/cluster"
)

// even reports whether every node's share is within 15% of the mean.
func even(nodes []*hengev1.NodeStatus, share func(*hengev1.NodeStatus) float64) bool {
	mean := 0.0
	for _, node := range nodes {
		mean += share(node) / float64(len(nodes))
	}
	return !slices.ContainsFunc(nodes, func(node *hengev1.NodeStatus) bool { return math.Abs(share(node)-mean) >= 0.15*mean })
}

func TestTheRingGrowsToSixNodesAndShrinksBackUnderLoad(t *testing.T) {
	const rows = 2000
	// This many groups would crowd a busy machine at a quicker tick.
	r := startPlanned(t, cluster.Options{Storage: func(config *storage.Config) { config.Tick = storage.DefaultTick }})
	r.preload(all, 0, rows, 500)
	for _, node := range r.Nodes {
		// A start puts the rows in files, where they are measured.
		node.Stop()
		require.NoError(t, node.Start())
	}
	load := r.startTraffic()

	r.addNodes(3)
	r.awaitSteady(func(status *hengev1.StatusResponse) bool {
		return len(status.Ranges) == 32 && len(status.Nodes) == 6 &&
			even(status.Nodes, func(node *hengev1.NodeStatus) float64 { return float64(node.DataBytes) }) &&
			even(status.Nodes, func(node *hengev1.NodeStatus) float64 { return float64(node.Leaders) })
	})
	load.await()

	// The first three go, so that every row has had to move.
	for _, node := range r.Nodes[:3] {
		require.NoError(t, r.decommission(node.Name))
	}
	r.awaitSteady(nodesListed(3))
	cluster.Kill(r.Nodes[:3]...)
	load.await()
	load.stop()
	r.requireRows(one, rows)
}

func TestARemovedNodesReplicasAreRebuiltFromAllTheOthers(t *testing.T) {
	r := startPlanned(t, cluster.Options{Ranges: 4})
	r.spreadUnevenly()
	cluster.Kill(r.Nodes[0])
	r.addNodes(1)
	require.NoError(t, r.removeNode("storage-1"))
	r.awaitSteady(nodesListed(3))
	r.requireWhole(3)
}

// spreadUnevenly writes rows of which each of three nodes misses a third.
func (r *ring) spreadUnevenly() {
	for node := range 3 {
		r.without(func() { r.preload(quorum, 10*node, 10*node+10, 10) }, node)
	}
}

// requireWhole checks that one node alone has all that spreadUnevenly wrote.
func (r *ring) requireWhole(node int) {
	r.t.Helper()
	var others []int
	for i := range r.Nodes {
		if i != node {
			others = append(others, i)
		}
	}
	r.without(func() { r.requireRows(one, 30) }, others...)
}

func deadSoon(config *router.Config) { config.DeadAfter = 500 * time.Millisecond }

func TestADeadNodeIsReplacedAndDropsItsRowsBeforeItTakesAShareAgain(t *testing.T) {
	const rows = 40
	r := startPlanned(t, cluster.Options{Nodes: 4, Ranges: 4}, deadSoon)
	r.preload(all, 0, rows, 10)
	// These are like rows whose tombstones have been purged: only the node that dies has them.
	stale := 0
	r.without(func() {
		for p := rows; p < 2*rows; p++ {
			if _, err := r.Put(t.Context(), &hengev1.PutRequest{Table: "loose", Row: with(account(p), "padding", text("stale")), Consistency: one}); err == nil {
				stale++
			}
		}
		cluster.Kill(r.Nodes[0])
	}, 1, 2, 3)
	require.Greater(t, stale, rows/2)
	status := r.awaitSteady(func(status *hengev1.StatusResponse) bool { return status.Nodes[0].Replicas == 0 })
	require.Equal(t, hengev1.NodeState_NODE_STATE_ABSENT, status.Nodes[0].State)

	require.NoError(t, r.Nodes[0].Start())
	r.awaitSteady(func(status *hengev1.StatusResponse) bool {
		return status.Nodes[0].State == hengev1.NodeState_NODE_STATE_UNSPECIFIED && status.Nodes[0].Replicas == 3 && status.Nodes[0].Leaders == 1
	})
	r.requireRows(all, rows)
}

// deaths counts the warnings that a node has been given up for dead.
type deaths struct{ atomic.Int64 }

func (d *deaths) Write(line []byte) (int, error) {
	d.Add(int64(bytes.Count(line, []byte("down for too long"))))
	return len(line), nil
}

func TestARouterThatIsCutOffTakesNoNodeForDeadAndLeavesPlacementToAnother(t *testing.T) {
	var dead deaths
	r := startPlanned(t, cluster.Options{Ranges: 4, Log: &dead}, func(config *router.Config) { config.DeadAfter = 2 * quickPlans })
	var surveys atomic.Int64
	r.Network.Intercept(func(m cluster.Message) {
		if m.To == "storage-3" && m.Request.GetReport().GetReplicas() {
			surveys.Add(1)
		}
		m.Deliver(m.Done)
	})
	// First one node is out of its reach, and then most are.
	for _, name := range []string{"storage-1", "storage-2"} {
		r.Network.Cut("router-1", name)
		enough := surveys.Load() + 8
		r.eventually(func() bool { return surveys.Load() >= enough })
	}

	r.AddRouter()
	r.Network.Cut("router-1", "storage-4")
	r.addNodes(1)
	r.eventually(func() bool { return r.Count("router-2", "henge.router.moves_finished") == 3 })
	require.Zero(t, dead.Load())
}

func TestChangesOfNodesThatWouldLoseReplicasAreRefused(t *testing.T) {
	r := startPlanned(t, cluster.Options{Ranges: 1})
	refused(t, r.decommission("nobody"), fault.NodeNotFound, `no storage node "nobody"`)
	refused(t, r.removeNode(""), fault.NodeNotFound, "henge status")
	refused(t, r.decommission("storage-1"), fault.NotEnoughNodes, "keyspace main needs 3 storage nodes in datacenter datacenter1, and without storage-1 there are 2")
	refused(t, r.removeNode("storage-1"), fault.InvalidRequest, "henge node decommission")

	r.Network.Cut("router-1", "storage-1")
	r.awaitStatus(func(status *hengev1.StatusResponse) bool { return len(status.Nodes[1].SeesAlive) == 3 })
	refused(t, r.removeNode("storage-1"), fault.InvalidRequest, "other nodes still see it")
	r.Network.Heal()

	cluster.Kill(r.Nodes[0])
	refused(t, r.decommission("storage-1"), fault.InvalidRequest, "henge node remove")
	refused(t, r.removeNode("storage-1"), fault.NotEnoughNodes, "start another first")

	r.addNodes(1)
	cluster.Kill(r.Nodes[1])
	refused(t, r.removeNode("storage-1"), fault.NotEnoughNodes, "it takes a majority to rebuild one")
	require.NoError(t, r.Nodes[1].Start())

	// While no move can end, the node stays listed.
	r.holdMoves(filling)
	for range 2 {
		require.NoError(t, r.removeNode("storage-1"))
	}
	refused(t, r.decommission("storage-1"), fault.InvalidRequest, "removed already")
	_, err := r.CreateKeyspace(t.Context(), &hengev1.CreateKeyspaceRequest{Name: "wide", ReplicationFactor: 4})
	refused(t, err, fault.NotEnoughNodes, `datacenter "datacenter1" has 3`)
	created, err := r.CreateKeyspace(t.Context(), &hengev1.CreateKeyspaceRequest{Name: "later"})
	require.NoError(t, err)
	described, err := r.DescribeKeyspace(t.Context(), &hengev1.DescribeKeyspaceRequest{Name: created.Keyspace.Name})
	require.NoError(t, err)
	for _, held := range described.Ranges {
		require.NotContains(t, held.Nodes, "storage-1")
	}
}
