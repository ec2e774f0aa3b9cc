package placement

import (
	"cmp"
	"slices"
)

func fewerLeads(a, b *node) int { return cmp.Or(a.leads-b.leads, a.totalLeads-b.totalLeads) }

// balanceLeaders evens how many of the keyspace's ranges each node is the first replica of.
func (l *layout) balanceLeaders() {
	var givers []*node
	for _, datacenter := range l.datacenters {
		givers = append(givers, l.pool(datacenter).nodes...)
	}
	if slices.ContainsFunc(givers, (*node).away) {
		return
	}
	led := make([][]*shard, len(l.nodes.byName))
	for _, n := range givers {
		led[n.rank] = slices.DeleteFunc(slices.Clone(n.held), func(s *shard) bool { return s.nodes[0] != n || !s.free() })
	}
	// stuck marks the nodes that a search has gone through in vain. Later ones have no more to give.
	stuck := make([]bool, len(led))
	for len(givers) > 0 {
		if from := slices.MaxFunc(givers, fewerLeads); !l.passLead(from, led, stuck) {
			givers = slices.DeleteFunc(givers, func(n *node) bool { return stuck[n.rank] })
		}
	}
}

// handover is the lead of a range, on its way from a node.
type handover struct {
	from  *node
	shard *shard
}

// passLead takes one lead from a node and gives one to a node with fewer, by the shortest chain of
// handovers. The nodes between keep their count.
func (l *layout) passLead(from *node, led [][]*shard, stuck []bool) bool {
	reached := map[*node]handover{from: {}}
	for level := []*node{from}; len(level) > 0; {
		var next []*node
		for _, giver := range level {
			for _, s := range led[giver.rank] {
				for _, n := range s.nodes[1:] {
					if _, seen := reached[n]; !seen && !s.taken && !stuck[n.rank] && n.fit() {
						reached[n], next = handover{giver, s}, append(next, n)
					}
				}
			}
		}
		if level = next; len(level) == 0 {
			break
		}
		if to := slices.MinFunc(level, fewerLeads); worthPassing(from, to) {
			from.leads, from.totalLeads, to.leads, to.totalLeads = from.leads-1, from.totalLeads-1, to.leads+1, to.totalLeads+1
			// From the far end, so that any first part of the chain leaves no node with more than it had to give.
			for ; to != from; to = reached[to].from {
				l.act(reached[to].shard, Action{Cause: Leader, To: to.Node.Node})
			}
			return true
		}
	}
	for n := range reached {
		stuck[n.rank] = true
	}
	return false
}

// worthPassing is worthMoving for leads.
func worthPassing(from, to *node) bool {
	wide := func(many, few int) bool { return many-few > max(1, many/leadTolerance) }
	return wide(from.leads, to.leads) || from.leads > to.leads && wide(from.totalLeads, to.totalLeads)
}
