package ring_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

type replication = map[string]uint32

func (r *ring) alterKeyspace(factor uint32, byDatacenter replication) error {
	_, err := r.AlterKeyspace(r.t.Context(), &hengev1.AlterKeyspaceRequest{Name: "main", ReplicationFactor: factor, Replication: byDatacenter})
	return err
}

func (r *ring) awaitReplicas(count int) *hengev1.StatusResponse {
	r.t.Helper()
	return r.awaitSteady(func(status *hengev1.StatusResponse) bool {
		return !slices.ContainsFunc(status.Ranges, func(held *hengev1.RangeStatus) bool { return len(held.Range.Nodes) != count })
	})
}

func TestTheReplicationFactorFallsAndRisesWhileServing(t *testing.T) {
	r := startPlanned(t, cluster.Options{Ranges: 3})
	r.spreadUnevenly()
	load := r.startTraffic()
	for _, factor := range []uint32{1, 1, 3} {
		require.NoError(t, r.alterKeyspace(factor, nil))
		r.awaitReplicas(int(factor))
		load.await()
	}
	load.stop()
	for node := range r.Nodes {
		r.requireWhole(node)
	}
}

func TestAKeyspaceMovesToANewDatacenterWhileServing(t *testing.T) {
	r := startPlanned(t, cluster.Options{Ranges: 2})
	r.spreadUnevenly()
	load := r.startTraffic()
	for range 2 {
		node := r.NewNode()
		node.Datacenter = "datacenter2"
		require.NoError(t, node.Start())
	}
	require.NoError(t, r.alterKeyspace(0, replication{"datacenter2": 2}))
	r.awaitReplicas(5)
	load.await()

	require.NoError(t, r.alterKeyspace(0, replication{"datacenter1": 0}))
	require.ElementsMatch(t, []string{"storage-4", "storage-5"}, r.awaitReplicas(2).Ranges[0].Range.Nodes)
	load.await()
	load.stop()
	described, err := r.DescribeKeyspace(t.Context(), &hengev1.DescribeKeyspaceRequest{Name: "main"})
	require.NoError(t, err)
	require.Equal(t, replication{"datacenter2": 2}, described.Keyspace.Replication)
	r.requireWhole(3)
	r.requireWhole(4)
}

func TestReplicationThatCannotBeHadIsRefused(t *testing.T) {
	r := start(t, cluster.Options{Ranges: 1})
	refused(t, r.alterKeyspace(0, nil), fault.InvalidRequest, "give either")
	refused(t, r.alterKeyspace(2, replication{"datacenter1": 2}), fault.InvalidRequest, "give either")
	refused(t, r.alterKeyspace(4, nil), fault.NotEnoughNodes, `datacenter "datacenter1" has 3`)
	refused(t, r.alterKeyspace(0, replication{"datacenter1": 0}), fault.InvalidRequest, "no replica")
	for _, factor := range []uint32{0, 1} {
		refused(t, r.alterKeyspace(0, replication{"mars": factor}), fault.NotEnoughNodes, `no storage node is in datacenter "mars"; start some there, or name one of: datacenter1`)
	}
	refused(t, r.alterKeyspace(0, replication{"datacenter1": 1 << 31, "datacenter2": 1 << 31}), fault.LimitExceeded, "at most 32 replicas")
	_, err := r.CreateKeyspace(t.Context(), &hengev1.CreateKeyspaceRequest{Name: "wide", ReplicationFactor: 33})
	refused(t, err, fault.LimitExceeded, "at most 32 replicas")
	_, err = r.AlterKeyspace(t.Context(), &hengev1.AlterKeyspaceRequest{Name: "nowhere", ReplicationFactor: 1})
	refused(t, err, fault.KeyspaceNotFound, "nowhere")
	require.Equal(t, uint64(1), r.status().Ranges[0].Range.Epoch)
}
