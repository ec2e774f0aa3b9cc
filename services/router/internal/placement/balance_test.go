package placement

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hengedb/henge/pkg/descriptor"
)

func TestANewNodeTakesItsShareAndLittleElseMoves(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := simulate(t, rapid.Uint64().Draw(t, "seed"))
		racks, count := rapid.SampledFrom([]int{1, 3, 5, 100}).Draw(t, "racks"), rapid.IntRange(5, 24).Draw(t, "nodes")
		replication := map[string]uint32{}
		for _, datacenter := range []string{"a", "b"}[:rapid.IntRange(1, 2).Draw(t, "datacenters")] {
			s.addNodes(datacenter, racks, count)
			replication[datacenter] = 3
		}
		s.addKeyspace(replication, rapid.IntRange(10, 20).Draw(t, "ranges for each node")*len(s.Nodes), 512*mib)
		s.settle(0)

		s.movedBytes = 0
		s.addNodes("a", racks, 1)
		s.settle(rapid.SampledFrom([]int{0, 4}).Draw(t, "at once"))
		added := s.Nodes[len(s.Nodes)-1]
		// A rack holds one replica of a range at most, so racks of few nodes, or with one of each, share among themselves.
		peers := func(n Node) bool {
			return n.Datacenter == "a" && (n.Rack == added.Rack || racks != 3 && (racks != 5 || count > 5))
		}
		bytes, _, leads := s.shares()
		require.LessOrEqual(t, float64(s.movedBytes), 1.2*mean(s.among(bytes, peers)))
		require.LessOrEqual(t, unevenness(s.among(bytes, peers)), 0.15)
		require.LessOrEqual(t, unevenness(leads), 0.15)
		s.requireSpread(min(racks, 3))
	})
}

// requireSpread checks that each range has the replicas that it should, in that many racks of each datacenter.
func (s *simulation) requireSpread(racks int) {
	for _, keyspace := range s.Keyspaces {
		for _, r := range keyspace.Ranges {
			counts, used := map[string]uint32{}, map[[2]string]bool{}
			for _, replica := range r.Replicas {
				n := s.Nodes[replica.NodeId-1]
				counts[n.Datacenter]++
				used[[2]string{n.Datacenter, n.Rack}] = true
			}
			require.Equal(s.t, keyspace.Replication, counts)
			require.Len(s.t, used, racks*len(counts))
		}
	}
}

func TestSixteenRangesSplitToBeEvenOnSixNodes(t *testing.T) {
	s := simulate(t, 1)
	s.addNodes("dc", 1, 3)
	s.addKeyspace(map[string]uint32{"dc": 3}, 16, 0)
	s.addKeyspace(map[string]uint32{"dc": 3}, 16, 10*mib)
	s.settle(8)
	require.Len(t, s.Keyspaces[1].Ranges, 16, "every node has everything")

	s.addNodes("dc", 1, 3)
	s.settle(8)
	require.Len(t, s.Keyspaces[0].Ranges, 16, "it holds nothing")
	require.Len(t, s.Keyspaces[1].Ranges, 32)
	bytes, _, leads := s.shares()
	require.LessOrEqual(t, unevenness(bytes), 0.15)
	require.LessOrEqual(t, unevenness(leads), 0.15)
}

func TestNoisySizesMoveNothingBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := simulate(t, rapid.Uint64().Draw(t, "seed"))
		s.addNodes("dc", 1, rapid.IntRange(4, 12).Draw(t, "nodes"))
		s.addKeyspace(map[string]uint32{"dc": 3}, 128, 400*mib)
		s.settle(0)
		s.moves = 0
		actual := slices.Clone(s.Keyspaces[0].Ranges)
		for range 50 {
			for i := range actual {
				s.Keyspaces[0].Ranges[i].Bytes = uint64(float64(actual[i].Bytes) * (0.9 + 0.2*s.random.Float64()))
			}
			s.settle(0)
		}
		require.LessOrEqual(t, s.moves, len(s.Nodes), "only the gaps that were nearly wide enough are closed")
	})
}

func TestMovesInFlightCountAsDone(t *testing.T) {
	s := simulate(t, 1)
	s.addNodes("dc", 1, 5)
	s.addKeyspace(map[string]uint32{"dc": 3}, 64, 0)
	s.addNodes("dc", 1, 1)
	for _, action := range Next(s.Cluster) {
		s.Keyspaces[0].Ranges[action.Range.Id-1].Range = descriptor.Begin(action.Range, action.To, action.From)
	}
	_, replicas, _ := s.shares()
	require.InEpsilon(t, 32, replicas[5], 0.1)
	require.False(t, slices.ContainsFunc(Next(s.Cluster), func(action Action) bool { return action.Cause.Moves() }))
}

func TestManySmallKeyspacesSpreadTogether(t *testing.T) {
	s := simulate(t, 1)
	s.addNodes("dc", 1, 3)
	for range 20 {
		s.addKeyspace(map[string]uint32{"dc": 3}, 1, 0)
	}
	s.addNodes("dc", 1, 7)
	s.settle(8)
	_, replicas, leads := s.shares()
	require.Zero(t, slices.Max(replicas)-slices.Min(replicas))
	require.LessOrEqual(t, slices.Max(leads), 3.0)
}

func TestLeadsPassAlongAChain(t *testing.T) {
	s := simulate(t, 1)
	s.addNodes("dc", 1, 3)
	s.addKeyspace(map[string]uint32{"dc": 2}, 6, 0)
	// Node 1 leads three ranges and node 3 one, but they share none.
	for i, nodes := range [][2]uint64{{1, 2}, {1, 2}, {1, 2}, {2, 3}, {2, 3}, {3, 2}} {
		replicas := s.Keyspaces[0].Ranges[i].Replicas
		replicas[0].NodeId, replicas[1].NodeId = nodes[0], nodes[1]
	}
	l := newLayout(s.Keyspaces[0], newNodes(s.Nodes))
	l.weigh()
	l.balanceLeaders()
	s.apply(l.actions)
	_, _, leads := s.shares()
	require.Equal(t, []float64{2, 2, 2}, leads)
}

func TestNothingBalancesWhileANodeIsBrieflyDown(t *testing.T) {
	s := simulate(t, 1)
	s.addNodes("dc", 1, 5)
	s.addKeyspace(map[string]uint32{"dc": 3}, 64, 0)
	s.addNodes("dc", 1, 1)
	s.Nodes[0].Up = false
	require.Empty(t, Next(s.Cluster))
	s.Nodes[0].Up = true
	require.NotEmpty(t, Next(s.Cluster))
}
