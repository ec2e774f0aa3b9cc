package placement

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/quorum"
)

func (s *simulation) unsettled() (count int) {
	for _, keyspace := range s.Keyspaces {
		for _, r := range keyspace.Ranges {
			if Unsettled(r.Range, keyspace.Replication, r.Condemned, func(id uint64) *clusterv1.Node { return s.Nodes[id-1].Node }) {
				count++
			}
		}
	}
	return count
}

func TestAnyChangeOfNodesOrReplicationSettles(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := simulate(t, rapid.Uint64().Draw(t, "seed"))
		s.addNodes("a", 1, 7)
		s.addKeyspace(map[string]uint32{"a": 3}, rapid.IntRange(1, 40).Draw(t, "ranges"), rapid.Uint64Range(0, 2000*mib).Draw(t, "size"))
		s.addNodes("b", rapid.IntRange(1, 4).Draw(t, "racks"), 7)

		gone := &s.Nodes[rapid.IntRange(0, 6).Draw(t, "gone")]
		gone.State = rapid.SampledFrom([]hengev1.NodeState{Absent, Leaving, Lost}).Draw(t, "state")
		gone.Up = gone.State == Leaving
		s.Nodes[rapid.IntRange(0, 13).Draw(t, "full")].Full = true
		s.Nodes[rapid.IntRange(7, 13).Draw(t, "damaged")].Damaged = true
		replication := rapid.MapOfN(rapid.SampledFrom([]string{"a", "b"}), rapid.Uint32Range(1, 5), 1, 2).Draw(t, "replication")
		s.Keyspaces[0].Replication = replication

		s.settle(rapid.SampledFrom([]int{0, 8}).Draw(t, "at once"))
		require.Zero(t, s.unsettled())
	})
}

func TestReplicasSpreadOverNewRacks(t *testing.T) {
	s := simulate(t, 1)
	s.addNodes("dc", 1, 3)
	s.addKeyspace(map[string]uint32{"dc": 3}, 16, 0)
	s.addNodes("dc", 3, 3)
	s.settle(8)
	s.requireSpread(3)
}

func TestADatacenterIsKeptUntilAnotherHasItsReplicas(t *testing.T) {
	s := simulate(t, 1)
	s.addNodes("a", 1, 3)
	s.addKeyspace(map[string]uint32{"a": 3}, 4, 0)
	s.addNodes("b", 1, 3)
	s.Keyspaces[0].Replication = map[string]uint32{"b": 3}
	s.Nodes[4].Up, s.Nodes[5].Full = false, true
	s.settle(0)
	for _, r := range s.Keyspaces[0].Ranges {
		require.Len(t, r.Replicas, 3)
	}
	s.Nodes[4].Up, s.Nodes[5].Full = true, false
	s.settle(0)
	s.requireSpread(1)
}

func TestACondemnedReplica(t *testing.T) {
	condemned := func(nodes int, factor uint32) *simulation {
		s := simulate(t, 1)
		s.addNodes("dc", 1, nodes)
		s.addKeyspace(map[string]uint32{"dc": factor}, 1, 0)
		s.Keyspaces[0].Ranges[0].Condemned = quorum.Only(1)
		return s
	}
	t.Run("goes to a spare node", func(t *testing.T) {
		s := condemned(4, 3)
		require.Equal(t, []Action{{Cause: Replace, Range: s.Keyspaces[0].Ranges[0].Range, From: 2, To: s.Nodes[3].Node}}, Next(s.Cluster))
	})
	t.Run("or is made anew on its own", func(t *testing.T) {
		s := condemned(3, 3)
		require.Equal(t, 1, s.unsettled())
		s.settle(0)
		last := s.Keyspaces[0].Ranges[0].Replicas[2]
		require.Equal(t, []uint64{4, 2}, []uint64{last.Id, last.NodeId})
	})
	t.Run("but stays without a sound majority", func(t *testing.T) {
		require.Empty(t, Next(condemned(2, 2).Cluster))
		s := condemned(3, 3)
		s.Nodes[2].Up = false
		require.Empty(t, Next(s.Cluster))
	})
}

func TestRangesSplitBySizeAndLoadUnlessThatCannotHelp(t *testing.T) {
	s := simulate(t, 1)
	s.addNodes("dc", 1, 3)
	s.addKeyspace(map[string]uint32{"dc": 3}, 6, s.RangeBytes)
	ranges := s.Keyspaces[0].Ranges
	ranges[0].Hot, ranges[1].Bytes = true, s.RangeBytes+1
	ranges[2].Hot, ranges[2].Indivisible = true, true
	ranges[3].Hot, ranges[3].Busy = true, true
	require.Equal(t, []Action{{Cause: Size, Range: ranges[1].Range}, {Cause: Load, Range: ranges[0].Range}}, Next(s.Cluster))
}
