package placement

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
)

const mib = 1 << 20

// simulation is a cluster in which every action succeeds at once.
type simulation struct {
	Cluster
	t      require.TestingT
	random *rand.Rand
	// moves and movedBytes count what has been copied, and plans the calls of Next.
	moves, plans int
	movedBytes   uint64
}

func simulate(t require.TestingT, seed uint64) *simulation {
	return &simulation{Cluster: Cluster{RangeBytes: 512 * mib}, t: t, random: rand.New(rand.NewPCG(seed, 0))}
}

// addNodes deals nodes out to a datacenter's racks. A node's id is its position, counted from 1.
func (s *simulation) addNodes(datacenter string, racks, count int) {
	for range count {
		id, here := len(s.Nodes)+1, int(Members(s.listed(), datacenter))
		s.Nodes = append(s.Nodes, Node{Up: true, Node: &clusterv1.Node{Id: uint64(id), Name: fmt.Sprintf("n%04d", id), Datacenter: datacenter, Rack: fmt.Sprint(here % racks)}})
	}
}

func (s *simulation) listed() (nodes []*clusterv1.Node) {
	for _, n := range s.Nodes {
		nodes = append(nodes, n.Node)
	}
	return nodes
}

// addKeyspace gives each range a size from half of largest up to it, as splitting by size would.
func (s *simulation) addKeyspace(replication map[string]uint32, count int, largest uint64) {
	var candidates []Candidate
	for _, n := range s.Nodes {
		candidates = append(candidates, Candidate{Node: n.Node, Up: n.Up})
	}
	planned, err := Plan(candidates, replication, count)
	require.NoError(s.t, err)
	keyspace := Keyspace{ID: uint64(len(s.Keyspaces)), Replication: replication}
	for _, r := range planned {
		keyspace.Ranges = append(keyspace.Ranges, Range{Range: r, Bytes: largest - s.random.Uint64N(largest/2+1)})
	}
	s.Keyspaces = append(s.Keyspaces, keyspace)
}

// settle carries out plans until one is empty. With a limit, it takes only the first actions of each.
func (s *simulation) settle(limit int) {
	for range 10_000 {
		actions := Next(s.Cluster)
		if s.plans++; len(actions) == 0 {
			return
		}
		if limit > 0 {
			actions = actions[:min(limit, len(actions))]
		}
		s.apply(actions)
	}
	require.Fail(s.t, "placement never settles")
}

func (s *simulation) apply(actions []Action) {
	byRange := make(map[*clusterv1.Range]Action, len(actions))
	for _, action := range actions {
		byRange[action.Range] = action
	}
	require.Len(s.t, byRange, len(actions), "a range has one action at most")
	for k := range s.Keyspaces {
		var next []Range
		for _, r := range s.Keyspaces[k].Ranges {
			switch action, ok := byRange[r.Range]; {
			case !ok:
			case action.Cause.Splits():
				lower, upper := descriptor.Split(r.Range, Midpoint(r.Range), s.random.Uint64())
				next, r = append(next, Range{Range: lower, Bytes: r.Bytes / 2}), Range{Range: upper, Bytes: r.Bytes / 2}
			case action.Cause.Moves():
				if action.To != nil {
					if to := s.Nodes[action.To.Id-1]; !to.Up || to.Full || to.Damaged || to.State != Member || descriptor.On(r.Range, to.Id) != nil {
						require.Fail(s.t, "a replica went to a node that cannot take it", to.Name)
					}
					s.moves, s.movedBytes = s.moves+1, s.movedBytes+r.Bytes
				}
				r = Range{Range: outcome(descriptor.Begin(r.Range, action.To, action.From)), Bytes: r.Bytes}
			default:
				r.Range = descriptor.Prefer(r.Range, action.To.Id)
			}
			next = append(next, r)
		}
		s.Keyspaces[k].Ranges = next
	}
}

// shares returns each node's bytes, replicas and leads, by position.
func (s *simulation) shares() (bytes, replicas, leads []float64) {
	bytes, replicas, leads = make([]float64, len(s.Nodes)), make([]float64, len(s.Nodes)), make([]float64, len(s.Nodes))
	for _, keyspace := range s.Keyspaces {
		for _, r := range keyspace.Ranges {
			leads[r.Replicas[0].NodeId-1]++
			for _, replica := range r.Replicas {
				bytes[replica.NodeId-1] += float64(r.Bytes)
				replicas[replica.NodeId-1]++
			}
		}
	}
	return bytes, replicas, leads
}

// among returns the shares of the nodes that pass a test.
func (s *simulation) among(shares []float64, test func(Node) bool) (kept []float64) {
	for i, n := range s.Nodes {
		if test(n) {
			kept = append(kept, shares[i])
		}
	}
	return kept
}

func mean(shares []float64) (mean float64) {
	for _, share := range shares {
		mean += share / float64(len(shares))
	}
	return mean
}

// unevenness is how far the share furthest from the mean is, as a part of that.
func unevenness(shares []float64) float64 {
	return max(slices.Max(shares)/mean(shares)-1, 1-slices.Min(shares)/mean(shares))
}

// BenchmarkAThousandNodes times whole rebalances of 100,000 ranges: every plan until nothing is left to do,
// and the simulation's own work between them.
func BenchmarkAThousandNodes(b *testing.B) {
	replication := map[string]uint32{"dc": 3}
	run := func(name string, nodes, racks int, change func(*simulation)) {
		b.Run(name, func(b *testing.B) {
			for range b.N {
				b.StopTimer()
				s := simulate(b, 1)
				s.addNodes("dc", racks, nodes)
				s.addKeyspace(replication, 100_000, 512*mib)
				s.settle(0)
				s.moves, s.plans, s.movedBytes = 0, 0, 0
				b.StartTimer()
				change(s)
				s.settle(0)
				b.StopTimer()

				bytes, _, leads := s.shares()
				member := func(n Node) bool { return n.State == Member }
				b.ReportMetric(float64(s.moves), "moves")
				b.ReportMetric(float64(s.plans), "plans")
				b.ReportMetric(float64(s.movedBytes)/mean(s.among(bytes, member)), "shares-moved")
				b.ReportMetric(100*unevenness(s.among(bytes, member)), "%-bytes-off")
				b.ReportMetric(100*unevenness(s.among(leads, member)), "%-leads-off")
			}
		})
	}
	run("idle", 1000, 10, func(*simulation) {})
	run("found", 1000, 10, func(s *simulation) {
		s.Keyspaces = nil
		s.addKeyspace(replication, 100_000, 512*mib)
	})
	run("add one", 999, 10, func(s *simulation) { s.addNodes("dc", 10, 1) })
	run("double", 500, 10, func(s *simulation) { s.addNodes("dc", 10, 500) })
	run("double in three racks", 500, 3, func(s *simulation) { s.addNodes("dc", 3, 500) })
	run("lose a rack", 1000, 10, func(s *simulation) {
		for i := 0; i < len(s.Nodes); i += 10 {
			s.Nodes[i].Up, s.Nodes[i].State = false, Absent
		}
	})
}
