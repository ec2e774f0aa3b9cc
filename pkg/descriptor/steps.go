package descriptor

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

// Each step here raises the epoch by one.

func next(r *clusterv1.Range) *clusterv1.Range {
	r = proto.CloneOf(r)
	r.Epoch++
	return r
}

// Begin starts a move of a steady range. The joining node may be nil, and the leaving one 0.
func Begin(r *clusterv1.Range, joining *clusterv1.Node, leaving uint64) *clusterv1.Range {
	r = next(r)
	r.Phase = Filling
	if replica := On(r, leaving); replica != nil {
		replica.Role = Leaving
	}
	if joining != nil {
		r.LastReplica++
		r.Replicas = append(r.Replicas, &clusterv1.Replica{Id: r.LastReplica, NodeId: joining.Id, Datacenter: joining.Datacenter, Role: Joining})
	}
	return r
}

// Switch gives reads to the new replicas. The leaving one goes last, and so gives up the lead; the
// joining one takes its place in the order.
func Switch(r *clusterv1.Range) *clusterv1.Range {
	r = next(r)
	r.Phase = Switched
	if i, last := slices.Index(r.Replicas, InRole(r, Leaving)), len(r.Replicas)-1; i >= 0 {
		r.Replicas[i], r.Replicas[last] = r.Replicas[last], r.Replicas[i]
	}
	return r
}

// Finish ends a move that has switched, without the leaving replica.
func Finish(r *clusterv1.Range) *clusterv1.Range { return without(r, Leaving) }

// Abandon ends a move that has not switched, without the joining replica.
func Abandon(r *clusterv1.Range) *clusterv1.Range { return without(r, Joining) }

func without(r *clusterv1.Range, role clusterv1.Role) *clusterv1.Range {
	r = next(r)
	r.Phase = Steady
	r.Replicas = slices.DeleteFunc(r.Replicas, func(replica *clusterv1.Replica) bool { return replica.Role == role })
	for _, replica := range r.Replicas {
		replica.Role = Staying
	}
	return r
}

// Prefer makes a node's replica the one that leads whenever it can.
func Prefer(r *clusterv1.Range, node uint64) *clusterv1.Range {
	r = next(r)
	i := slices.Index(r.Replicas, On(r, node))
	r.Replicas[0], r.Replicas[i] = r.Replicas[i], r.Replicas[0]
	return r
}

// Split divides a steady range before a token, which is not its first. The id must be new to the
// keyspace, and not 0.
func Split(r *clusterv1.Range, token int64, id uint64) (lower, upper *clusterv1.Range) {
	lower, upper = next(r), next(r)
	lower.LastToken, upper.FirstToken, upper.Id = token-1, token, id
	return lower, upper
}
