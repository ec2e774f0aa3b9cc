package faults

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/hengedb/henge/test/cluster"
)

func killNode(s *Scene) error { return s.crash(100, s.nodes()[:1]) }

func losePower(howMany func(nodes int) int) func(*Scene) error {
	return func(s *Scene) error { return s.crash(0, s.nodes()[:howMany(len(s.Cluster.Nodes))]) }
}

// tearWrites cuts the power to any number of nodes, whose disks keep a part of what was not synced.
func tearWrites(s *Scene) error {
	return s.crash(10+s.Random.IntN(81), s.nodes()[:1+s.Random.IntN(len(s.Cluster.Nodes))])
}

// crash usually slows the disks first, so that more has been written and not yet synced.
func (s *Scene) crash(survivingPercent int, nodes []*cluster.Node) (err error) {
	s.note("%v keep %d%% of what was not synced", names(nodes), survivingPercent)
	if s.Random.IntN(4) > 0 {
		stall := s.ticks(2, 6)
		for _, node := range nodes {
			node.SlowDisk(2 * stall)
		}
		time.Sleep(stall)
	}
	cluster.Crash(survivingPercent, nodes...)
	time.Sleep(s.ticks(0, 25))
	// The first to fail was likely a leader, and it comes back last: the others must do without its log.
	for i := range nodes {
		node := nodes[len(nodes)-1-i]
		node.SlowDisk(0)
		err = errors.Join(err, restart(node))
	}
	return err
}

// pauseNode holds all that a node sends or is sent, and then lets it go at once.
func pauseNode(s *Scene) error {
	name := s.nodes()[0].Name
	s.note("%s", name)
	paused, resume := context.WithCancel(context.Background())
	defer resume()
	defer s.noticeSilence([]string{name}, s.services())()
	return s.under(func(p packet, _ *rand.Rand) fate {
		if p.from == name || p.to == name {
			return fate{held: paused}
		}
		return fate{}
	})
}
