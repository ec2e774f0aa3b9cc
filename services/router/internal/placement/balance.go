package placement

import "slices"

// A node may have less than another by one part in this many, and be left so. Sizes are estimates.
const weightTolerance, leadTolerance = 10, 20

// balance evens the keyspace's weight over each datacenter. It waits while a node there is away, since
// what it did would have to be undone, or done again.
//
// A move must close a gap of one and a half times its weight, and so leaves less than half a weight
// the other way. Sizes must then change by a whole range before anything moves back.
func (l *layout) balance() {
	var weight int64
	for i := range l.shards {
		weight += l.shards[i].weight
	}
	for _, datacenter := range l.datacenters {
		p := l.pool(datacenter)
		if slices.ContainsFunc(p.nodes, (*node).away) {
			continue
		}
		b := balancer{layout: l, pool: p, typical: weight / int64(len(l.shards)), passed: make([][]int, len(p.racks))}
		// A node that can take nothing now is not asked again, which bounds the work.
		sated := make([]bool, len(l.nodes.byName))
		for {
			i := slices.IndexFunc(p.nodes, func(n *node) bool { return !sated[n.rank] && n.fit() })
			if i < 0 {
				break
			}
			to := p.nodes[i]
			sated[to.rank] = !b.feed(to)
		}
	}
}

type balancer struct {
	*layout
	pool *pool
	// typical is the mean weight of a range. No smaller gap is worth filling with small ones.
	typical int64
	// passed counts, by rack and then by node, the node's first replicas that cannot go to the rack.
	passed [][]int
}

// feed moves a replica to a node from the heaviest that can spare one, and reports whether any could.
func (b *balancer) feed(to *node) bool {
	if b.passed[to.rack] == nil {
		b.passed[to.rack] = make([]int, len(b.nodes.byName))
	}
	for _, from := range slices.Backward(b.pool.nodes) {
		if from.Up && from.weight-to.weight < b.typical {
			break
		}
		passed := &b.passed[to.rack][from.rank]
		if *passed == len(from.held) || !worthMoving(from, to, b.typical) {
			continue
		}
		for i := *passed; i < len(from.held); i++ {
			s := from.held[i]
			if !s.free() || b.pool.crowd(s.nodes, from, to.rack) > b.pool.crowd(s.nodes, from, from.rack) {
				if i == *passed {
					*passed++
				}
			} else if !slices.Contains(s.nodes, to) && worthMoving(from, to, max(s.weight, b.typical)) {
				b.move(Balance, s, from, to)
				return true
			}
		}
	}
	return false
}

// worthMoving also allows a move that leaves the keyspace no less even, if it evens the totals. Without
// that, the odd replicas of many keyspaces could all lie on the same nodes.
func worthMoving(from, to *node, weight int64) bool {
	wide := func(heavy, light int64) bool { return heavy-light > max(weight*3/2, heavy/weightTolerance) }
	return wide(from.weight, to.weight) || from.weight-to.weight >= weight && wide(from.totalWeight, to.totalWeight)
}
