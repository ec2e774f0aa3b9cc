package quorum_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/quorum"
)

const (
	one         = hengev1.Consistency_CONSISTENCY_ONE
	majority    = hengev1.Consistency_CONSISTENCY_QUORUM
	all         = hengev1.Consistency_CONSISTENCY_ALL
	localQuorum = hengev1.Consistency_CONSISTENCY_LOCAL_QUORUM
	eachQuorum  = hengev1.Consistency_CONSISTENCY_EACH_QUORUM
)

// rangeIn has a replica on the nodes 1, 2, ..., each in the datacenter of that letter.
func rangeIn(datacenters string) *clusterv1.Range {
	r := &clusterv1.Range{}
	for _, datacenter := range datacenters {
		r.LastReplica++
		r.Replicas = append(r.Replicas, &clusterv1.Replica{Id: r.LastReplica, NodeId: r.LastReplica, Datacenter: string(datacenter)})
	}
	return r
}

// enough returns every set of nodes that meets a quorum, as bits by node id.
func enough(r *clusterv1.Range, q quorum.Quorum) (sets []uint64) {
	for answered := range quorum.Only(len(r.Replicas)) {
		var nodes uint64
		for i, replica := range r.Replicas {
			if answered.Has(i) {
				nodes |= 1 << replica.NodeId
			}
		}
		if q.Met(answered) {
			sets = append(sets, nodes)
		}
	}
	return sets
}

// A write from before a move reaches the new replicas by the fill. Every later one must by itself.
func TestAWriteDuringAMoveIsFoundByReadsOnBothSidesOfIt(t *testing.T) {
	joiner := &clusterv1.Node{Id: 20, Datacenter: "a"}
	for _, datacenters := range []string{"a", "aa", "aaa", "aaaa", "aaabbb", "aab"} {
		before := rangeIn(datacenters)
		fillings := []*clusterv1.Range{descriptor.Begin(before, joiner, 1), descriptor.Begin(before, joiner, 0)}
		if len(datacenters) > 1 {
			fillings = append(fillings, descriptor.Begin(before, nil, 1))
		}
		for _, filling := range fillings {
			switched := descriptor.Switch(filling)
			for _, levels := range [][2]hengev1.Consistency{{majority, majority}, {one, all}, {all, one}, {localQuorum, localQuorum}, {eachQuorum, localQuorum}} {
				for _, written := range []*clusterv1.Range{filling, switched} {
					for _, read := range []*clusterv1.Range{before, filling, switched, descriptor.Finish(switched)} {
						requireOverlap(t, written, levels[0], read, levels[1])
					}
				}
			}
		}
	}
}

func requireOverlap(t *testing.T, written *clusterv1.Range, writeLevel hengev1.Consistency, read *clusterv1.Range, readLevel hengev1.Consistency) {
	write, err := quorum.ForWrite(writeLevel, written, "a")
	require.NoError(t, err)
	reading, err := quorum.ForRead(readLevel, read, "a")
	require.NoError(t, err)
	writes, reads := enough(written, write), enough(read, reading)
	require.NotEmpty(t, writes)
	require.NotEmpty(t, reads)
	for _, w := range writes {
		for _, r := range reads {
			if w&r == 0 {
				require.Fail(t, fmt.Sprintf("%v on nodes %b of %v is missed at %v on %b of %v", writeLevel, w, written, readLevel, r, read))
			}
		}
	}
}

func TestLevelsCountByDatacenter(t *testing.T) {
	r := rangeIn("aaabbb")
	local, err := quorum.ForWrite(localQuorum, r, "b")
	require.NoError(t, err)
	require.True(t, local.Met(0b011000))
	require.False(t, local.Met(0b001111))

	each, err := quorum.ForWrite(eachQuorum, r, "b")
	require.NoError(t, err)
	require.True(t, each.Met(0b011011))
	require.ErrorContains(t, each.Unavailable(0b001111), "1 of 3 replicas answered, and EACH_QUORUM needs 2")

	_, err = quorum.ForWrite(localQuorum, r, "")
	require.ErrorContains(t, err, "--datacenter")
	_, err = quorum.ForWrite(localQuorum, r, "c")
	require.ErrorContains(t, err, "none there")
	_, err = quorum.ForWrite(localQuorum, rangeIn("aaa"), "")
	require.NoError(t, err)
}
