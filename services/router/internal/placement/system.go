package placement

import (
	"maps"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/limits"
)

const systemFactor = 3

// SystemReplication returns what the system keyspace should have, given which nodes hold some of it. An
// absent node counts while it does, so that being down thins nothing, and otherwise not, so that no
// leaving node waits to hand it a replica.
func SystemReplication(nodes []*clusterv1.Node, holds func(node uint64) bool) map[string]uint32 {
	available := map[string]uint32{}
	for _, n := range nodes {
		if n.State == Member || n.State == Absent && holds(n.Id) {
			available[n.Datacenter]++
		}
	}
	// Every datacenter gets one before any gets a second, in case the limit is reached.
	replication, total := map[string]uint32{}, 0
	for factor := uint32(1); factor <= systemFactor; factor++ {
		for _, datacenter := range slices.Sorted(maps.Keys(available)) {
			if available[datacenter] >= factor && total < limits.Replicas {
				replication[datacenter], total = factor, total+1
			}
		}
	}
	return replication
}
