package placement

import (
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
	// Replicas and Leads are how many ranges of other keyspaces it holds, and leads.
	Replicas, Leads int
}

// Plan returns a new keyspace's token map: equal ranges, each with its replicas on distinct members
// and over as many racks as there are. Within that, it prefers nodes that are up, and evens the load.
func Plan(candidates []Candidate, replication map[string]uint32, count int) ([]*clusterv1.Range, error) {
	given, listed := make([]Node, len(candidates)), make([]*clusterv1.Node, len(candidates))
	for i, candidate := range candidates {
		given[i], listed[i] = Node{Node: candidate.Node, Up: candidate.Up}, candidate.Node
	}
	datacenters := slices.Sorted(maps.Keys(replication))
	for _, datacenter := range datacenters {
		if err := CheckFactor(listed, datacenter, replication[datacenter]); err != nil {
			return nil, err
		}
	}
	all := newNodes(given)
	for _, candidate := range candidates {
		n := all.byID[candidate.Id]
		n.totalWeight, n.totalLeads = int64(candidate.Replicas), candidate.Leads
	}
	pools := newPools(all.byName, func(n *node) bool { return n.State == Member })

	ranges := make([]*clusterv1.Range, count)
	for i := range ranges {
		var holders []*node
		for _, datacenter := range datacenters {
			for range replication[datacenter] {
				n := pools[datacenter].pick(holders, nil)
				n.pool.add(n, 1)
				holders = append(holders, n)
			}
		}
		first, last := keys.Segment(i, count)
		ranges[i] = &clusterv1.Range{Id: uint64(i + 1), FirstToken: first, LastToken: last, Epoch: 1, LastReplica: uint64(len(holders))}
		for j, n := range holders {
			ranges[i].Replicas = append(ranges[i].Replicas, &clusterv1.Replica{Id: uint64(j + 1), NodeId: n.Id, Datacenter: n.Datacenter})
		}
		leader := slices.MinFunc(holders, fewerLeads)
		leader.leads, leader.totalLeads = leader.leads+1, leader.totalLeads+1
		replicas, j := ranges[i].Replicas, slices.Index(holders, leader)
		replicas[0], replicas[j] = replicas[j], replicas[0]
	}
	return ranges, nil
}

// Members counts those of a datacenter, whether or not they are up.
func Members(nodes []*clusterv1.Node, datacenter string) (count uint32) {
	for _, n := range nodes {
		if n.Datacenter == datacenter && n.State == Member {
			count++
		}
	}
	return count
}

// CheckFactor refuses more replicas than a datacenter has members.
func CheckFactor(nodes []*clusterv1.Node, datacenter string, factor uint32) error {
	if count := Members(nodes, datacenter); count < factor {
		return fault.New(fault.NotEnoughNodes, "replication factor %d needs that many storage nodes, but datacenter %.80q has %d; start more, or ask for fewer replicas", factor, datacenter, count)
	}
	return nil
}
