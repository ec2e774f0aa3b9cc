package faults

import (
	"math/rand/v2"
	"slices"
	"time"
)

// partition divides all the services in two. The links between the sides go down at once.
func partition(s *Scene) error {
	nodes := names(s.nodes())
	minority := 1 + s.Random.IntN(len(nodes)/2)
	sides := [2][]string{slices.Clone(nodes[:minority]), nodes[minority:]}
	for _, name := range slices.Concat(s.routers(), s.gateways(), s.repairers()) {
		side := min(s.Random.IntN(3), 1)
		sides[side] = append(sides[side], name)
	}
	s.note("%v from %v", sides[0], sides[1])
	defer s.cut(sides[0], sides[1])()
	defer s.cut(sides[1], sides[0])()
	s.last()
	return nil
}

// partitionDatacenters cuts the first datacenter off from the other.
func partitionDatacenters(s *Scene) error {
	var first, other []string
	for _, services := range [][]string{names(s.Cluster.Nodes), s.routers(), s.gateways(), s.repairers()} {
		for i, name := range services {
			if s.Cluster.Datacenter(i) == s.Cluster.Datacenter(0) {
				first = append(first, name)
			} else {
				other = append(other, name)
			}
		}
	}
	if len(other) == 0 {
		return errNoChance
	}
	defer s.cut(first, other)()
	defer s.cut(other, first)()
	s.last()
	return nil
}

// partitionOneWay keeps a node from calling the others, or them from calling it.
func partitionOneWay(s *Scene) error {
	from, to := names(s.nodes()[:1]), s.services()
	if s.Random.IntN(2) == 0 {
		from, to = to, from
	}
	s.note("%v to %v", from, to)
	defer s.cut(from, to)()
	s.last()
	return nil
}

// partitionFromPeers leaves a node to the routers alone, so that a deposed leader still gets requests.
func partitionFromPeers(s *Scene) error {
	nodes := names(s.nodes())
	s.note("%s", nodes[0])
	defer s.cut(nodes[:1], nodes[1:])()
	defer s.cut(nodes[1:], nodes[:1])()
	time.Sleep(s.ticks(15, 40))
	return nil
}

// partitionSilently drops what a node sends to its peers, or what they send to it, or both.
func partitionSilently(s *Scene) error {
	nodes, ways := names(s.nodes()), s.Random.IntN(3)
	s.note("%s, %s", nodes[0], []string{"outward", "inward", "both ways"}[ways])
	defer s.noticeSilence(nodes[:1], nodes[1:])()
	return s.under(func(p packet, _ *rand.Rand) fate {
		return fate{drop: ways != 1 && p.between(nodes[:1], nodes[1:]) || ways != 0 && p.between(nodes[1:], nodes[:1])}
	})
}

// splitBrain leaves a node with one router, and its peers with the others. The peers notice at once
// and the node does not, so some clients write through a new leader while some still read from the old.
func splitBrain(s *Scene) error {
	nodes, routers := names(s.nodes()), s.routers()
	s.Random.Shuffle(len(routers), func(i, j int) { routers[i], routers[j] = routers[j], routers[i] })
	s.note("%s with %s", nodes[0], routers[0])
	// Echoes of what its peers last said keep the node believing that it leads, as a frozen clock would.
	length := s.ticks(25, 50)
	stopEchoes := s.weather.add(func(p packet, random *rand.Rand) fate {
		if p.between(nodes[1:], nodes[:1]) && p.request.GetRaft() != nil {
			return fate{repeat: upTo(random, length)}
		}
		return fate{}
	})
	time.Sleep(5 * s.Tick)
	stopEchoes()

	defer s.cut(slices.Concat(routers[1:], nodes[1:]), nodes[:1])()
	defer s.noticeSilence(nodes[:1], nodes[1:])()
	defer s.weather.add(func(p packet, _ *rand.Rand) fate {
		return fate{drop: p.between(nodes[:1], nodes[1:]) || p.between(nodes[1:], nodes[:1])}
	})()
	time.Sleep(length)
	return nil
}

func (p packet) between(from, to []string) bool {
	return slices.Contains(from, p.from) && slices.Contains(to, p.to)
}

// cut takes down the links from some services to others.
func (s *Scene) cut(from, to []string) (mend func()) {
	each := func(do func(from, to string)) {
		for _, a := range from {
			for _, b := range to {
				do(a, b)
			}
		}
	}
	each(s.Cluster.Network.Cut)
	return func() { each(s.Cluster.Network.Mend) }
}

// noticeSilence takes down the links between two sides when real ones would have missed their pings.
func (s *Scene) noticeSilence(side, other []string) (mend func()) {
	mends := make(chan [2]func(), 1)
	noticed := time.AfterFunc(silentTicks*s.Tick, func() { mends <- [2]func(){s.cut(side, other), s.cut(other, side)} })
	return func() {
		if !noticed.Stop() {
			for _, mend := range <-mends {
				mend()
			}
		}
	}
}
