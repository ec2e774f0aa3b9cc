package placement

import (
	"cmp"
	"math"
	"slices"
)

// pool is the nodes of one datacenter.
type pool struct {
	// nodes is in the order of lighter.
	nodes []*node
	// usable says which may be given a replica, and racks counts those in each rack.
	usable func(*node) bool
	racks  []int
}

func newPools(all []*node, usable func(*node) bool) map[string]*pool {
	pools, numbers := map[string]*pool{}, map[[2]string]int{}
	for _, n := range all {
		if pools[n.Datacenter] == nil {
			pools[n.Datacenter] = &pool{usable: usable}
		}
		p, name := pools[n.Datacenter], [2]string{n.Datacenter, n.Rack}
		if _, known := numbers[name]; !known {
			numbers[name], p.racks = len(p.racks), append(p.racks, 0)
		}
		n.pool, n.rack, p.nodes = p, numbers[name], append(p.nodes, n)
		if usable(n) {
			p.racks[n.rack]++
		}
	}
	for _, p := range pools {
		slices.SortFunc(p.nodes, lighter)
	}
	return pools
}

// lighter puts the nodes that are up first.
func lighter(a, b *node) int {
	return cmp.Or(falseFirst(!a.Up, !b.Up), cmp.Compare(a.weight, b.weight), cmp.Compare(a.totalWeight, b.totalWeight), a.rank-b.rank)
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}

// add changes a node's weight.
func (p *pool) add(n *node, weight int64) {
	if i, found := slices.BinarySearchFunc(p.nodes, n, lighter); found {
		p.nodes = slices.Delete(p.nodes, i, i+1)
	}
	n.weight, n.totalWeight = n.weight+weight, n.totalWeight+weight
	i, _ := slices.BinarySearchFunc(p.nodes, n, lighter)
	p.nodes = slices.Insert(p.nodes, i, n)
}

// crowd counts a range's replicas in one of the pool's racks, apart from any that is leaving.
func (p *pool) crowd(holders []*node, leaving *node, rack int) (count int) {
	for _, n := range holders {
		if n.pool == p && n.rack == rack && n != leaving {
			count++
		}
	}
	return count
}

// leastCrowd returns the crowd of the emptiest rack that could take another of a range's replicas.
func (p *pool) leastCrowd(holders []*node, leaving *node) int {
	least := math.MaxInt
	for rack, spare := range p.racks {
		for _, n := range holders {
			if n.pool == p && n.rack == rack && p.usable(n) {
				spare--
			}
		}
		if spare > 0 {
			least = min(least, p.crowd(holders, leaving, rack))
		}
		if least == 0 {
			break
		}
	}
	return least
}

// pick returns the node to take another of a range's replicas, or nil: the lightest in the racks that
// have the fewest of them.
func (p *pool) pick(holders []*node, leaving *node) *node {
	if least := p.leastCrowd(holders, leaving); least != math.MaxInt {
		for _, n := range p.nodes {
			if p.crowd(holders, leaving, n.rack) == least && p.usable(n) && !slices.Contains(holders, n) {
				return n
			}
		}
	}
	return nil
}
