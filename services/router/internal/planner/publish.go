package planner

import (
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/quorum"
	"github.com/hengedb/henge/services/router/internal/survey"
)

const errUnpublished = wait("the token map to be published")

// publishLearned writes to etcd the descriptors that the cache has learned. Those that come while
// one write is in flight share the next.
func (t *term) publishLearned(ctx context.Context) error {
	ended := t.endedMoves(ctx)
	due := func(snapshot *catalog.Snapshot, keyspace *clusterv1.Keyspace) []descriptor.TokenMap {
		return slices.DeleteFunc(snapshot.Unpublished(keyspace), func(run descriptor.TokenMap) bool {
			return catalog.Ending(keyspace, run[0]) && !ended[rangeID{keyspace.Id, run[0].Id}]
		})
	}
	t.publishing.Lock()
	defer t.publishing.Unlock()
	known := t.Cache.Current()
	more := slices.ContainsFunc(known.Keyspaces, func(keyspace *clusterv1.Keyspace) bool { return len(due(known, keyspace)) > 0 })
	for more {
		err := t.update(ctx, func(snapshot *catalog.Snapshot, change *catalog.Change) error {
			more = false
			for _, keyspace := range snapshot.Keyspaces {
				for _, run := range due(snapshot, keyspace) {
					if !change.PutRanges(keyspace, run) {
						more = true
						return nil
					}
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// endedMoves returns the ranges whose move's end is unpublished, and known to a majority of the new replicas. Until
// then they may need the leaving replica's vote, and publishing would end that replica.
func (t *term) endedMoves(ctx context.Context) map[rangeID]bool {
	ended, known := map[rangeID]bool{}, t.Cache.Current()
	for _, keyspace := range known.Keyspaces {
		for _, run := range known.Unpublished(keyspace) {
			if r := run[0]; catalog.Ending(keyspace, r) {
				ended[rangeID{keyspace.Id, r.Id}] = quorum.Majority(r).Met(t.inspect(ctx, keyspace.Id, r).current())
			}
		}
	}
	return ended
}

// update returns once the cache has the change.
func (t *term) update(ctx context.Context, edit func(*catalog.Snapshot, *catalog.Change) error) error {
	ctx, cancel := context.WithTimeout(ctx, t.callPatience)
	defer cancel()
	revision, err := t.Store.Update(ctx, edit)
	if err == nil {
		_, err = t.Cache.Await(ctx, revision)
	}
	return err
}

// publish succeeds once etcd has a descriptor, or a later one. Nodes make and end replicas by what is
// published, so each step of a range is before the next is taken.
func (t *term) publish(ctx context.Context, keyspace uint64, r *clusterv1.Range) error {
	if t.published(keyspace, r) {
		return nil
	}
	t.Cache.Learn(keyspace, r)
	if err := t.publishLearned(ctx); err != nil || t.published(keyspace, r) {
		return err
	}
	return errUnpublished
}

func (t *term) published(keyspace uint64, r *clusterv1.Range) bool {
	return descriptor.TokenMap(t.Cache.Current().Keyspace(keyspace).GetRanges()).At(r.FirstToken).GetEpoch() >= r.Epoch
}

// push hands the catalog to a node that has a replica to make or end, in case it is cut off from etcd.
func (t *term) push(ctx context.Context, node uint64) {
	if snapshot := t.Cache.Current(); snapshot.Node(node) != nil && t.latest.Load().Up(node) {
		survey.Push(ctx, t.Nodes, snapshot, []*clusterv1.Node{snapshot.Node(node)}, t.callPatience)
	}
}

// reshape logs a range's next descriptor, and that of its upper part if it splits.
func (t *term) reshape(ctx context.Context, keyspace uint64, next, upper *clusterv1.Range) error {
	ctx, cancel := context.WithTimeout(ctx, t.callPatience)
	defer cancel()
	reshape := &clusterv1.Reshape{Range: next, Upper: upper}
	_, err := t.Leaders.Call(ctx, link.Quick, &clusterv1.Lead{Key: descriptor.Key(keyspace, next), Kind: &clusterv1.Lead_Reshape{Reshape: reshape}})
	return err
}
