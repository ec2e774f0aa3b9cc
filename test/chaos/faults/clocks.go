package faults

import (
	"slices"
	"time"
)

func jumpOneClock(s *Scene) error { return s.jumpClocks(1) }

func jumpSeveralClocks(s *Scene) error { return s.jumpClocks(2 + s.Random.IntN(4)) }

// jumpClocks moves clocks by hours, each its own way, and later puts them right.
func (s *Scene) jumpClocks(count int) error {
	nodes := names(s.Cluster.Nodes)
	if s.TrustedTime {
		// Always the same node, since a peer that is cut off remembers the last clock that it heard.
		nodes = nodes[s.Seed%uint64(len(nodes)):][:1]
	}
	services := slices.Concat(nodes, s.routers(), s.gateways())
	s.Random.Shuffle(len(services), func(i, j int) { services[i], services[j] = services[j], services[i] })
	// The clocks of storage nodes matter most.
	if i := slices.Index(services, nodes[s.Random.IntN(len(nodes))]); s.Random.IntN(4) > 0 {
		services[0], services[i] = services[i], services[0]
	}
	for _, name := range services[:min(count, len(services))] {
		offset := time.Duration(1+s.Random.IntN(12)) * time.Hour
		if s.Random.IntN(3) == 0 {
			offset = -offset
		}
		s.note("%s by %v", name, offset)
		s.Cluster.SetClock(name, offset)
		defer s.Cluster.SetClock(name, 0)
	}
	time.Sleep(s.ticks(10, 60))
	return nil
}
