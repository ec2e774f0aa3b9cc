package tunable

import (
	"context"
	"sync"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/quorum"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

// Write sends a write to every replica, and answers once its level is met. It does not block.
func (s *Service) Write(ctx context.Context, write *clusterv1.Write, done link.Done) {
	ctx, span := s.env.StartSpan(ctx, "coordinator.write")
	answer := func(err error) {
		span.End(err)
		done(nil, err)
	}
	if err := s.replicate(ctx, write, answer); err != nil {
		answer(err)
	}
}

// replicate returns an error only if it has written nothing.
func (s *Service) replicate(ctx context.Context, write *clusterv1.Write, answer func(error)) error {
	site, err := s.ring.Catalog.Current().Locate(write.Target, write.Entries[0].Key)
	if err != nil {
		return err
	}
	q, err := site.Quorum(write.Target, write.Consistency)
	if err != nil {
		return err
	}
	others := s.others(site, link.Quick)
	isReplica := len(others) < q.Replicas
	if up := q.Replicas - len(others) + countUp(others); up < q.Need && !q.TakesHints() {
		return q.Unavailable(up)
	}

	// Sending counts as a hint in progress, so that no answer goes before every replica that is
	// already down has its hint.
	r := &replication{Quorum: q, answer: answer, finished: s.replicating.Done, unanswered: q.Replicas, hinting: 1}
	apply := &clusterv1.Apply{Target: write.Target, Entries: write.Entries}
	s.replicating.Add(1)
	if isReplica {
		if err := s.commit(ctx, apply, r.answered); err != nil {
			s.replicating.Done()
			return err
		}
	}
	request := &clusterv1.Request{Kind: &clusterv1.Request_Apply{Apply: apply}}
	for _, other := range others {
		other.Start(ctx, request, func(_ *clusterv1.Response, err error) {
			if err == nil {
				r.answered(nil)
				return
			}
			r.update(func() { r.unanswered, r.hinting = r.unanswered-1, r.hinting+1 })
			s.hints.Keep(ctx, other.node, apply, r.hinted)
		})
	}
	r.update(func() { r.hinting-- })
	return nil
}

// commit merges entries into this node's replica. If it returns an error, done is not called.
func (s *Service) commit(ctx context.Context, apply *clusterv1.Apply, done func(error)) error {
	ctx, span := s.env.StartSpan(ctx, "replica.write")
	err := s.engine.Commit(ctx, engine.Write{Merges: apply.Entries}, func(err error) {
		span.End(err)
		done(err)
	})
	if err != nil {
		span.End(err)
	}
	return err
}

type peer struct {
	link.Link
	node uint64
}

// others returns the site's other replicas, starting with the one after this node.
func (s *Service) others(site catalog.Site, lane link.Lane) []peer {
	replicas := site.Range.Replicas
	first := 0
	for i, replica := range replicas {
		if replica.NodeId == s.ring.Self {
			first = i
		}
	}
	others := make([]peer, 0, len(replicas))
	for i := range replicas {
		if node := replicas[(first+i)%len(replicas)].NodeId; node != s.ring.Self {
			others = append(others, peer{s.ring.Link(site.Snapshot, node, lane), node})
		}
	}
	return others
}

func countUp(others []peer) (up int) {
	for _, other := range others {
		if other.Up() {
			up++
		}
	}
	return up
}

// replication counts the replicas' answers to one write.
type replication struct {
	quorum.Quorum
	finished func()

	mu sync.Mutex
	// answer is nil once it has been called.
	answer                      func(error)
	unanswered, hinting, synced int
}

func (r *replication) answered(err error) {
	r.update(func() {
		if r.unanswered--; err == nil {
			r.synced++
		}
	})
}

func (r *replication) hinted(err error) {
	r.update(func() {
		if r.hinting--; err == nil && r.TakesHints() {
			r.synced++
		}
	})
}

func (r *replication) update(change func()) {
	r.mu.Lock()
	change()
	synced, finished := r.synced, r.hinting == 0 && r.unanswered == 0
	var answer func(error)
	if finished || r.hinting == 0 && synced >= r.Need {
		answer, r.answer = r.answer, nil
	}
	r.mu.Unlock()

	switch {
	case answer == nil:
	case synced >= r.Need:
		answer(nil)
	default:
		answer(r.Unknown(synced))
	}
	if finished {
		r.finished()
	}
}
