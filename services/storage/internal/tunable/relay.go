package tunable

import (
	"context"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/services/storage/internal/consensus"
)

// stragglerPatience is how long a relay that has a majority of its datacenter waits for the rest.
const stragglerPatience = 100 * time.Millisecond

// relay applies a write from another datacenter and passes it on within this one. It answers with the
// nodes that have synced it, and keeps hints for the others.
func (s *Service) relay(ctx context.Context, group *consensus.Group, relayed *clusterv1.Apply, done link.Done) {
	apply := &clusterv1.Apply{Target: relayed.Target, Entries: relayed.Entries, Warrant: relayed.Warrant}
	r := &relaying{done: done, replicas: 1 + len(relayed.RelayTo), awaitAll: relayed.AwaitAll}
	if err := s.commit(ctx, group, apply, func(err error) { r.answered(s.ring.Self, err) }); err != nil {
		done(nil, err)
		return
	}
	request, snapshot := &clusterv1.Request{Kind: &clusterv1.Request_Apply{Apply: apply}}, s.ring.Catalog.Current()
	s.replicating.Add(len(relayed.RelayTo))
	for _, node := range relayed.RelayTo {
		s.ring.Link(snapshot, node, link.Quick).Start(ctx, request, func(_ *clusterv1.Response, err error) {
			finish := func(error) {
				r.answered(node, err)
				s.replicating.Done()
			}
			if err != nil {
				s.hints.Keep(ctx, node, apply, finish)
			} else {
				finish(nil)
			}
		})
	}
}

type relaying struct {
	replicas int
	awaitAll bool

	mu sync.Mutex
	// done is nil once it has been called.
	done      link.Done
	answers   int
	synced    []uint64
	impatient *time.Timer
}

func (r *relaying) answered(node uint64, err error) {
	r.mu.Lock()
	if r.answers++; err == nil {
		r.synced = append(r.synced, node)
	}
	all := r.answers == r.replicas
	if !all && !r.awaitAll && r.impatient == nil && 2*len(r.synced) > r.replicas {
		r.impatient = time.AfterFunc(stragglerPatience, r.finish)
	}
	r.mu.Unlock()
	if all {
		r.finish()
	}
}

func (r *relaying) finish() {
	r.mu.Lock()
	done, synced := r.done, r.synced
	if r.done = nil; r.impatient != nil {
		r.impatient.Stop()
	}
	r.mu.Unlock()
	if done != nil {
		done(&clusterv1.Response{Synced: synced}, nil)
	}
}
