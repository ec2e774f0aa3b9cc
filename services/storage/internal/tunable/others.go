package tunable

import (
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/quorum"
)

// self returns this node's replica as a set, which is empty if it has none.
func (s *Service) self(r *clusterv1.Range) quorum.Set {
	return quorum.Where(r, func(replica *clusterv1.Replica) bool { return replica.NodeId == s.ring.Self })
}

// others returns a range's other replicas in the order in which to ask them: this datacenter's first,
// and those that are moving or full last. Among equals it starts with the one after this node.
func (s *Service) others(r *clusterv1.Range, lane link.Lane) []link.Replica {
	snapshot, count := s.ring.Catalog.Current(), len(r.Replicas)
	first := slices.IndexFunc(r.Replicas, func(replica *clusterv1.Replica) bool { return replica.NodeId == s.ring.Self }) + 1
	others := make([]link.Replica, 0, count)
	for i := range count {
		if at := (first + i) % count; r.Replicas[at].NodeId != s.ring.Self {
			others = append(others, link.Replica{Link: s.ring.Link(snapshot, r.Replicas[at].NodeId, lane), Position: at})
		}
	}
	cost := func(other link.Replica) (cost int) {
		replica := r.Replicas[other.Position]
		if replica.Datacenter != s.ring.Datacenter {
			cost += 4
		}
		if s.full(replica.NodeId) {
			cost += 2
		}
		if replica.Role != descriptor.Staying {
			cost++
		}
		return cost
	}
	slices.SortStableFunc(others, func(a, b link.Replica) int { return cost(a) - cost(b) })
	return others
}

// up returns this node's replica and those of the others that are worth sending to.
func (s *Service) up(r *clusterv1.Range, others []link.Replica) quorum.Set {
	up := s.self(r)
	for _, other := range others {
		if other.Up() {
			up |= quorum.Only(other.Position)
		}
	}
	return up
}

// roomy returns those of them that have disk space.
func (s *Service) roomy(r *clusterv1.Range, others []link.Replica) quorum.Set {
	return s.up(r, others) &^ quorum.Where(r, func(replica *clusterv1.Replica) bool { return s.full(replica.NodeId) })
}
