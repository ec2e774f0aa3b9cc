// Package placement decides which nodes hold which ranges. It does no I/O.
package placement

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
)

// Candidate is a storage node that could take replicas.
type Candidate struct {
	*clusterv1.Node
	Up bool
	// Replicas is how many it holds of other keyspaces.
	Replicas int
}

type load struct {
	Candidate
	placed int
}

// Plan returns a new keyspace's token map: equal ranges, each with its replicas on distinct nodes
// and over as many racks as there are. Within that, it prefers nodes that are up, and evens the load.
func Plan(candidates []Candidate, replication map[string]uint32, count int) ([]*clusterv1.Range, error) {
	ranges := make([]*clusterv1.Range, count)
	for i := range ranges {
		first, last := keys.Segment(i, count)
		ranges[i] = &clusterv1.Range{Id: uint64(i + 1), FirstToken: first, LastToken: last, Epoch: 1}
	}
	for _, datacenter := range slices.Sorted(maps.Keys(replication)) {
		var nodes []*load
		for _, candidate := range candidates {
			if candidate.Datacenter == datacenter {
				nodes = append(nodes, &load{Candidate: candidate})
			}
		}
		factor := replication[datacenter]
		if uint32(len(nodes)) < factor {
			return nil, fault.New(fault.NotEnoughNodes, "replication factor %d needs that many storage nodes, but datacenter %.80q has %d; start more, or ask for fewer replicas", factor, datacenter, len(nodes))
		}
		for _, r := range ranges {
			for _, node := range choose(nodes, int(factor)) {
				r.LastReplica++
				r.Replicas = append(r.Replicas, &clusterv1.Replica{Id: r.LastReplica, NodeId: node.Id, Datacenter: datacenter})
			}
		}
	}
	spreadLeaders(ranges)
	return ranges, nil
}

// spreadLeaders puts first, in each range, the replica whose node leads the fewest so far.
func spreadLeaders(ranges []*clusterv1.Range) {
	leads := map[uint64]int{}
	for _, r := range ranges {
		leader := slices.MinFunc(r.Replicas, func(a, b *clusterv1.Replica) int { return leads[a.NodeId] - leads[b.NodeId] })
		leads[leader.NodeId]++
		i := slices.Index(r.Replicas, leader)
		r.Replicas[0], r.Replicas[i] = leader, r.Replicas[0]
	}
}

func choose(nodes []*load, count int) (chosen []*load) {
	left, inRack := slices.Clone(nodes), map[string]int{}
	for range count {
		best := slices.MinFunc(left, func(a, b *load) int {
			return cmp.Or(inRack[a.Rack]-inRack[b.Rack], downLast(a)-downLast(b), a.placed-b.placed, a.Replicas-b.Replicas, cmp.Compare(a.Name, b.Name))
		})
		best.placed++
		inRack[best.Rack]++
		chosen, left = append(chosen, best), slices.DeleteFunc(left, func(node *load) bool { return node == best })
	}
	return chosen
}

func downLast(node *load) int {
	if node.Up {
		return 0
	}
	return 1
}
