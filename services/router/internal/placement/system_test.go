package placement

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/limits"
)

func TestSystemReplicationCountsAnAbsentNodeOnlyWhileItHoldsAReplica(t *testing.T) {
	nodes := []*clusterv1.Node{
		{Id: 1, Datacenter: "a", State: Member}, {Id: 2, Datacenter: "a", State: Absent}, {Id: 3, Datacenter: "a", State: Absent},
		{Id: 4, Datacenter: "a", State: Leaving}, {Id: 5, Datacenter: "b", State: Lost},
	}
	require.Equal(t, map[string]uint32{"a": 2}, SystemReplication(nodes, func(node uint64) bool { return node != 3 }))
}

func TestSystemReplicationKeepsWithinTheLimit(t *testing.T) {
	var nodes []*clusterv1.Node
	for i := range 20 * 4 {
		nodes = append(nodes, &clusterv1.Node{Datacenter: fmt.Sprint(i % 20), State: Member})
	}
	replication, total := SystemReplication(nodes, nil), uint32(0)
	for _, factor := range replication {
		total += factor
	}
	require.Len(t, replication, 20)
	require.EqualValues(t, limits.Replicas, total)
}

func TestANarrowKeyspaceIsNotSplitToBeEven(t *testing.T) {
	s := simulate(t, 1)
	s.addNodes("dc", 1, 6)
	s.addKeyspace(map[string]uint32{"dc": 3}, 1, 10*mib)
	s.Keyspaces[0].Narrow = true
	s.settle(8)
	require.Len(t, s.Keyspaces[0].Ranges, 1)
}
