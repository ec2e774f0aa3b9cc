package tunable

import (
	"context"
	"slices"
	"sync"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/quorum"
	"github.com/hengedb/henge/services/storage/internal/consensus"
)

// replication is one write on its way to a range's replicas.
type replication struct {
	*Service
	ctx    context.Context
	shape  *consensus.Shape
	quorum quorum.Quorum
	write  *clusterv1.Write
	apply  *clusterv1.Apply

	mu sync.Mutex
	// answer is nil once it has been called.
	answer              link.Done
	unanswered, hinting int
	synced              quorum.Set
	// redirect is from a replica that knows a later descriptor.
	redirect *clusterv1.Redirect
}

// begin returns an error only if it has written nothing.
func (r *replication) begin() error {
	others := r.others(r.shape.Range, link.Quick)
	if err := r.check(others); err != nil {
		return err
	}
	// Sending counts as a hint in progress, so that no answer goes before every replica that is
	// already down has its hint.
	r.apply, r.hinting = &clusterv1.Apply{Target: r.write.Target, Entries: r.write.Entries, Warrant: r.shape.Warrant}, 1
	r.replicating.Add(1)
	if group := r.shape.Group; group != nil {
		r.unanswered = 1
		if err := r.commit(r.ctx, group, r.apply, func(err error) { r.answered(r.self(r.shape.Range), err) }); err != nil {
			r.replicating.Done()
			return err
		}
	}

	request := &clusterv1.Request{Kind: &clusterv1.Request_Apply{Apply: r.apply}}
	for len(others) > 0 {
		r.update(func() { r.unanswered++ })
		if datacenter := r.replica(others[0]).Datacenter; datacenter == r.ring.Datacenter {
			r.send(others[0], request)
			others = others[1:]
		} else {
			far := func(other link.Replica) bool { return r.replica(other).Datacenter == datacenter }
			r.sendFar(slices.DeleteFunc(slices.Clone(others), func(other link.Replica) bool { return !far(other) }), 0)
			others = slices.DeleteFunc(others, far)
		}
	}
	r.update(func() { r.hinting-- })
	return nil
}

func (r *replication) replica(other link.Replica) *clusterv1.Replica {
	return r.shape.Replicas[other.Position]
}

func (r *replication) send(to link.Replica, request *clusterv1.Request) {
	to.Start(r.ctx, request, func(response *clusterv1.Response, err error) {
		if err != nil {
			r.hint(r.replica(to).NodeId, r.apply, response)
		}
		r.answered(quorum.Only(to.Position), err)
	})
}

// sendFar has one replica of another datacenter pass the write on there, or the next if that fails.
func (r *replication) sendFar(replicas []link.Replica, tried int) {
	through := replicas[tried%len(replicas)]
	node := r.replica(through).NodeId
	apply := &clusterv1.Apply{Target: r.apply.Target, Entries: r.apply.Entries, Warrant: r.apply.Warrant, AwaitAll: r.quorum.Level == hengev1.Consistency_CONSISTENCY_ALL}
	for _, other := range replicas {
		if other != through {
			apply.RelayTo = append(apply.RelayTo, r.replica(other).NodeId)
		}
	}
	if tried == len(replicas) {
		r.hint(node, apply, nil)
		r.answered(0, nil)
		return
	}
	through.Start(r.ctx, &clusterv1.Request{Kind: &clusterv1.Request_Apply{Apply: apply}}, func(response *clusterv1.Response, err error) {
		switch {
		case err != nil && response.GetRedirect() == nil:
			r.sendFar(replicas, tried+1)
		case err != nil:
			r.hint(node, apply, response)
			r.answered(0, nil)
		case len(replicas) == 1:
			r.answered(quorum.Only(through.Position), nil)
		default:
			if !slices.Contains(response.Synced, node) {
				r.hint(node, r.apply, nil)
			}
			r.answered(quorum.Where(r.shape.Range, func(replica *clusterv1.Replica) bool { return slices.Contains(response.Synced, replica.NodeId) }), nil)
		}
	})
}

func (r *replication) hint(node uint64, missed *clusterv1.Apply, refusal *clusterv1.Response) {
	r.update(func() {
		if r.hinting++; refusal.GetRedirect() != nil {
			r.redirect = refusal.Redirect
		}
	})
	r.hints.Keep(r.ctx, node, missed, func(error) { r.update(func() { r.hinting-- }) })
}

func (r *replication) answered(from quorum.Set, err error) {
	r.update(func() {
		if r.unanswered--; err == nil {
			r.synced |= from
		}
	})
}

func (r *replication) update(change func()) {
	r.mu.Lock()
	change()
	synced, finished := r.synced, r.hinting == 0 && r.unanswered == 0
	var answer link.Done
	if finished || r.hinting == 0 && r.quorum.Met(synced) {
		answer, r.answer = r.answer, nil
	}
	r.mu.Unlock()

	switch {
	case answer == nil:
	case r.quorum.Met(synced):
		answer(nil, nil)
	case r.quorum.TakesHints():
		r.hints.KeepSole(r.ctx, r.write, func(err error) {
			if err != nil {
				err = r.quorum.Unknown(synced)
			}
			answer(nil, err)
		})
	default:
		answer(&clusterv1.Response{Redirect: r.redirect}, r.quorum.Unknown(synced))
	}
	if finished {
		r.replicating.Done()
	}
}
