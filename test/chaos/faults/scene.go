package faults

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hengedb/henge/test/cluster"
)

// Scene is what one fault works with.
type Scene struct {
	*Schedule
	Random *rand.Rand

	weather *weather
	notes   []string
}

// note says what the fault struck, for whoever reads a failure's history.
func (s *Scene) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

// ticks returns a time between two counts of ticks.
func (s *Scene) ticks(least, most int) time.Duration {
	return time.Duration(least)*s.Tick + time.Duration(s.Random.Int64N(int64(most-least)*int64(s.Tick)))
}

// last lets a fault go on, sometimes for less than an election takes and sometimes for more.
func (s *Scene) last() { time.Sleep(s.ticks(3, 40)) }

// under applies a rule for as long as a fault lasts, and reports errNoChance if it touched nothing.
func (s *Scene) under(r rule) error {
	var struck atomic.Bool
	defer s.weather.add(func(p packet, random *rand.Rand) fate {
		f := r(p, random)
		if f != (fate{}) {
			struck.Store(true)
		}
		return f
	})()
	s.last()
	if !struck.Load() {
		return errNoChance
	}
	return nil
}

// nodes returns the storage nodes in a random order. The first is often one that has just sent
// entries as a leader, since with few ranges a random node seldom leads.
func (s *Scene) nodes() []*cluster.Node {
	nodes := slices.Clone(s.Cluster.Nodes)
	s.Random.Shuffle(len(nodes), func(i, j int) { nodes[i], nodes[j] = nodes[j], nodes[i] })
	if s.Random.IntN(3) == 0 {
		return nodes
	}
	leaders := make(chan string, 1)
	defer s.weather.add(func(p packet, _ *rand.Rand) fate {
		if p.carriesEntries() && len(leaders) == 0 {
			leaders <- p.from
		}
		return fate{}
	})()
	select {
	case leader := <-leaders:
		i := slices.Index(names(nodes), leader)
		nodes[0], nodes[i] = nodes[i], nodes[0]
	case <-time.After(5 * s.Tick):
	}
	return nodes
}

func names(nodes []*cluster.Node) (all []string) {
	for _, node := range nodes {
		all = append(all, node.Name)
	}
	return all
}

func (s *Scene) routers() (all []string) {
	for i := range len(s.Cluster.Routers) {
		all = append(all, cluster.RouterName(i))
	}
	return all
}

func (s *Scene) gateways() (all []string) {
	for i := range len(s.Cluster.Gateways) {
		all = append(all, cluster.GatewayName(i))
	}
	return all
}

func (s *Scene) repairers() (all []string) {
	for i := range s.Cluster.Repairers() {
		all = append(all, cluster.RepairerName(i))
	}
	return all
}

func (s *Scene) services() []string {
	return slices.Concat(names(s.Cluster.Nodes), s.routers(), s.gateways(), s.repairers())
}
