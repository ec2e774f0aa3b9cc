// Package descriptor reads a range's descriptor, and makes the next one. It does no I/O, and changes
// none that it is given.
package descriptor

import (
	"bytes"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/keys"
)

// The phases and roles, by shorter names.
const (
	Steady   = clusterv1.Phase_PHASE_UNSPECIFIED
	Filling  = clusterv1.Phase_PHASE_FILLING
	Switched = clusterv1.Phase_PHASE_SWITCHED

	Staying = clusterv1.Role_ROLE_UNSPECIFIED
	Joining = clusterv1.Role_ROLE_JOINING
	Leaving = clusterv1.Role_ROLE_LEAVING
)

// On returns the range's replica on a node, or nil.
func On(r *clusterv1.Range, node uint64) *clusterv1.Replica {
	return find(r, func(replica *clusterv1.Replica) bool { return replica.NodeId == node })
}

// ByID returns the replica with that id, or nil.
func ByID(r *clusterv1.Range, id uint64) *clusterv1.Replica {
	return find(r, func(replica *clusterv1.Replica) bool { return replica.Id == id })
}

// InRole returns the replica that is joining or leaving, or nil.
func InRole(r *clusterv1.Range, role clusterv1.Role) *clusterv1.Replica {
	return find(r, func(replica *clusterv1.Replica) bool { return replica.Role == role })
}

func find(r *clusterv1.Range, wanted func(*clusterv1.Replica) bool) *clusterv1.Replica {
	if i := slices.IndexFunc(r.GetReplicas(), wanted); i >= 0 {
		return r.Replicas[i]
	}
	return nil
}

// Votes reports whether a replica counts toward Raft's majority.
func Votes(r *clusterv1.Range, replica *clusterv1.Replica) bool {
	return replica.Role != Joining || r.Phase != Filling
}

// Voters counts those that do.
func Voters(r *clusterv1.Range) (voters int) {
	for _, replica := range r.Replicas {
		if Votes(r, replica) {
			voters++
		}
	}
	return voters
}

// Readable reports whether a replica is among those that serve reads.
func Readable(r *clusterv1.Range, replica *clusterv1.Replica) bool {
	return Votes(r, replica) && (replica.Role != Leaving || r.Phase != Switched)
}

// Contains reports whether the range has a key's token.
func Contains(r *clusterv1.Range, key []byte) bool {
	_, token, _ := keys.Locate(key)
	return r.FirstToken <= token && token <= r.LastToken
}

// Covers reports whether the range has all the tokens of a span, which is of one table.
func Covers(r *clusterv1.Range, span *clusterv1.Span) bool {
	table, _, _ := keys.Locate(span.Start)
	return Contains(r, span.Start) && bytes.Compare(span.End, keys.TokenEnd(table, r.LastToken)) <= 0
}

// Key returns a key by which to address the range.
func Key(keyspace uint64, r *clusterv1.Range) []byte {
	return keys.TokenStart(keys.Closed.ID(keyspace), r.FirstToken)
}

// Newer reports whether a is a later descriptor than b, of tokens that both have.
func Newer(a, b *clusterv1.Range) bool {
	return a.GetEpoch() > b.GetEpoch() || a.GetEpoch() == b.GetEpoch() && a.GetFence() > b.GetFence()
}

// Warrant returns what the range's replicas show each other.
func Warrant(r *clusterv1.Range) *clusterv1.Warrant {
	warrant := &clusterv1.Warrant{Epoch: r.Epoch, Fence: r.Fence, Replicas: make([]uint64, len(r.Replicas))}
	for i, replica := range r.Replicas {
		warrant.Replicas[i] = replica.Id
	}
	return warrant
}
