package placement

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	_ "github.com/hengedb/henge/test/seeded"
)

// candidates returns a node in each rack given, whose id is its position.
func candidates(racks ...int) (nodes []Candidate) {
	for i, rack := range racks {
		nodes = append(nodes, Candidate{Up: true, Node: &clusterv1.Node{Id: uint64(i), Name: fmt.Sprint(i), Datacenter: "dc", Rack: fmt.Sprint(rack)}})
	}
	return nodes
}

func TestReplicasSpreadOverNodesAndRacks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		racks := rapid.SliceOfN(rapid.IntRange(0, 3), 1, 12).Draw(t, "racks")
		factor := rapid.IntRange(1, min(5, len(racks))).Draw(t, "factor")
		ranges, err := Plan(candidates(racks...), map[string]uint32{"dc": uint32(factor)}, rapid.IntRange(1, 64).Draw(t, "ranges"))
		require.NoError(t, err)

		rackCount := len(slices.Compact(slices.Sorted(slices.Values(racks))))
		held := make([]int, len(racks))
		for _, r := range ranges {
			nodes, used := map[uint64]bool{}, map[int]bool{}
			for _, replica := range r.Replicas {
				nodes[replica.NodeId], used[racks[replica.NodeId]] = true, true
				held[replica.NodeId]++
			}
			require.Len(t, nodes, factor)
			require.Len(t, used, min(factor, rackCount))
		}
		for a := range racks {
			for b := range racks {
				if racks[a] == racks[b] {
					require.InDelta(t, held[a], held[b], 1, "nodes of one rack share its load")
				}
			}
		}
	})
}

func TestNodesThatAreDownComeLast(t *testing.T) {
	nodes := candidates(0, 0, 0, 0)
	nodes[1].Up = false
	for factor, want := range map[uint32][]uint64{3: {0, 2, 3}, 4: {0, 1, 2, 3}} {
		ranges, err := Plan(nodes, map[string]uint32{"dc": factor}, 16)
		require.NoError(t, err)
		used := map[uint64]bool{}
		for _, r := range ranges {
			for _, replica := range r.Replicas {
				used[replica.NodeId] = true
			}
		}
		require.Equal(t, want, slices.Sorted(maps.Keys(used)))
	}
}

func TestTooFewNodesAreRefused(t *testing.T) {
	for _, replication := range []map[string]uint32{{"dc": 3}, {"elsewhere": 1}} {
		_, err := Plan(candidates(0, 0), replication, 16)
		require.True(t, fault.Is(err, fault.NotEnoughNodes), err)
	}
}
