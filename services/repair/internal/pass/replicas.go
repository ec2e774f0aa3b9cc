package pass

import (
	"context"
	"iter"
	"math/bits"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/quorum"
)

const callTimeout = 10 * time.Second

// replicas is a range under one descriptor, in which they are known by their positions.
type replicas struct {
	*Ring
	keyspace uint64
	held     *clusterv1.Range
	// owed is the cost of the steps since the pace was last paid, and traffic is their size.
	owed, traffic atomic.Int64
}

func positions(set quorum.Set) iter.Seq[int] {
	return func(yield func(int) bool) {
		for left := set; left != 0 && yield(first(left)); {
			left &= left - 1
		}
	}
}

func first(set quorum.Set) int { return bits.TrailingZeros64(uint64(set)) }

// each runs do for some replicas at once, and returns the first error.
func each(set quorum.Set, do func(position int) error) error {
	var running errgroup.Group
	for position := range positions(set) {
		running.Go(func() error { return do(position) })
	}
	return running.Wait()
}

// voters leaves out a replica that a move is still filling.
func (r *replicas) voters() quorum.Set {
	return quorum.Where(r.held, func(replica *clusterv1.Replica) bool { return descriptor.Votes(r.held, replica) })
}

func (r *replicas) node(position int) uint64 { return r.held.Replicas[position].NodeId }

func (r *replicas) key() []byte { return descriptor.Key(r.keyspace, r.held) }

// ask has a replica carry out a step.
func (r *replicas) ask(ctx context.Context, position int, step *clusterv1.Upkeep) (*clusterv1.Upkept, error) {
	upkeep := &clusterv1.Upkeep{Key: r.key(), Warrant: descriptor.Warrant(r.held), Step: step.Step}
	response, err := r.call(ctx, r.node(position), &clusterv1.Request{Kind: &clusterv1.Request_Upkeep{Upkeep: upkeep}})
	return response.GetUpkept(), err
}

func (r *replicas) call(ctx context.Context, node uint64, request *clusterv1.Request) (*clusterv1.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	response, err := link.Call(ctx, r.link(node), request)
	r.Catalog.Learn(r.keyspace, response.GetRedirect().GetRange())
	r.owed.Add(requestCost + int64(response.GetUpkept().GetCost()))
	r.traffic.Add(int64(request.SizeVT()+response.SizeVT()) + int64(response.GetUpkept().GetMended().GetBytes()))
	return response, err
}

func (r *replicas) lead(ctx context.Context, lead *clusterv1.Lead) (*clusterv1.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	lead.Key = r.key()
	r.owed.Add(entryCost)
	r.traffic.Add(int64(lead.SizeVT()))
	return r.leaders.Call(ctx, link.Bulk, lead)
}
