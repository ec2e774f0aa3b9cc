// Package placement decides which nodes hold which ranges, and where ranges split. It does no I/O, and
// remembers nothing: the same cluster always gives the same plan.
package placement

import (
	"cmp"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/quorum"
)

// The states of a node, by shorter names.
const (
	Member  = hengev1.NodeState_NODE_STATE_UNSPECIFIED
	Absent  = hengev1.NodeState_NODE_STATE_ABSENT
	Leaving = hengev1.NodeState_NODE_STATE_LEAVING
	Lost    = hengev1.NodeState_NODE_STATE_LOST
)

// Cluster is all that a plan depends on.
type Cluster struct {
	Nodes     []Node
	Keyspaces []Keyspace
	// RangeBytes is the size above which a range splits.
	RangeBytes uint64
}

// Node is a storage node, and how it is.
type Node struct {
	*clusterv1.Node
	Up, Full, Damaged bool
}

// Keyspace is a token map, and the replication that it should have.
type Keyspace struct {
	ID          uint64
	Replication map[string]uint32
	Ranges      []Range
	// Splitting is set while some range is, since the sizes of its parts are not yet known.
	Splitting bool
	// Narrow is set if its ranges split only for their size or load, and not to give every node a share.
	Narrow bool
}

// Range is a descriptor, and how its replicas are. A move that it holds counts as done.
type Range struct {
	*clusterv1.Range
	Bytes     uint64
	Condemned quorum.Set
	// Hot means that it has had too many requests for some time.
	Hot bool
	// Busy keeps every action from it, and Indivisible only splits.
	Busy, Indivisible bool
}

// Cause is why an action is taken. The most urgent comes first.
type Cause int

// The causes. Those up to Balance are of moves, and the next three of splits.
const (
	// Replace is for a replica that is condemned, or whose node is not a member.
	Replace Cause = iota
	Replication
	Racks
	Balance
	Size
	Load
	// Width is for a range that is too large a part of the ring to be shared out evenly.
	Width
	Leader
)

func (c Cause) String() string {
	return [...]string{"replace", "replication", "racks", "balance", "size", "load", "width", "leader"}[c]
}

// Moves reports whether the cause is that of a move.
func (c Cause) Moves() bool { return c <= Balance }

// Splits reports whether the cause is that of a split.
func (c Cause) Splits() bool { return Size <= c && c <= Width }

// Action is one change to a steady range.
type Action struct {
	Cause    Cause
	Keyspace uint64
	Range    *clusterv1.Range
	// To takes a replica, or the lead. From gives up a replica. A move may lack either.
	To   *clusterv1.Node
	From uint64
}

// Next returns all that should be done now, with at most one action for each range and the most urgent
// first. Any of them may be left out. Once they are done, another plan may go further.
func Next(cluster Cluster) []Action {
	nodes := newNodes(cluster.Nodes)
	layouts := make([]*layout, len(cluster.Keyspaces))
	for i, keyspace := range cluster.Keyspaces {
		layouts[i] = newLayout(keyspace, nodes)
	}
	var actions []Action
	for _, l := range layouts {
		l.weigh()
		l.heal()
		if l.split(cluster.RangeBytes); !l.Splitting {
			l.balance()
		}
		// A move takes the lead with it, and a split makes another to share.
		if len(l.actions) == 0 && !l.Splitting {
			l.balanceLeaders()
		}
		actions = append(actions, l.actions...)
	}
	slices.SortStableFunc(actions, func(a, b Action) int { return cmp.Compare(a.Cause, b.Cause) })
	return actions
}
