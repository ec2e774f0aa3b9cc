package catalog

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
)

// TokenMap returns a keyspace's ranges: those that etcd has published, under any newer ones that the
// cache has learned. It is empty if the keyspace is unknown.
func (s *Snapshot) TokenMap(keyspace uint64) descriptor.TokenMap {
	if learned := s.learned[keyspace]; learned != nil {
		return learned
	}
	return s.keyspaces[keyspace].GetRanges()
}

// Learn takes descriptors from ranges' Raft states, so that requests find their replicas without etcd.
// It ignores any that are nil or not new. It does not change the revision, or wake watchers.
func (c *Cache) Learn(keyspace uint64, ranges ...*clusterv1.Range) {
	if !slices.ContainsFunc(ranges, func(r *clusterv1.Range) bool { return c.Current().lacks(keyspace, r) }) {
		return
	}
	// A descriptor may share the memory of a large message.
	var kept []*clusterv1.Range
	for _, r := range ranges {
		var own clusterv1.Range
		if stored, err := proto.Marshal(r); err == nil && own.UnmarshalVT(stored) == nil {
			kept = append(kept, &own)
		}
	}
	for {
		old := c.current.Load()
		snapshot := *old.snapshot
		snapshot.learned = maps.Clone(snapshot.learned)
		if snapshot.learn(keyspace, kept); c.current.CompareAndSwap(old, &published{&snapshot, old.superseded}) {
			return
		}
	}
}

func (s *Snapshot) lacks(keyspace uint64, r *clusterv1.Range) bool {
	return r.GetId() != 0 && slices.ContainsFunc(s.TokenMap(keyspace).Within(r), func(known *clusterv1.Range) bool { return descriptor.Newer(r, known) })
}

// learn changes a snapshot that is not yet shared.
func (s *Snapshot) learn(keyspace uint64, ranges []*clusterv1.Range) {
	for _, r := range ranges {
		if !s.lacks(keyspace, r) {
			continue
		}
		if s.learned == nil {
			s.learned = map[uint64]descriptor.TokenMap{}
		}
		s.learned[keyspace], _ = s.TokenMap(keyspace).With(r)
	}
}

// Unpublished returns what has been learned of a keyspace and can be published, as runs of descriptors.
// Each run takes the place of one published range, and so must be published at once.
func (s *Snapshot) Unpublished(keyspace *clusterv1.Keyspace) (runs []descriptor.TokenMap) {
	if s.learned[keyspace.Id] == nil {
		return nil
	}
	for _, old := range keyspace.Ranges {
		run := s.learned[keyspace.Id].Within(old)
		if run[0].Epoch > old.Epoch && !slices.ContainsFunc(run, func(r *clusterv1.Range) bool { return r.Id == 0 }) {
			runs = append(runs, run)
		}
	}
	return runs
}

// Ending reports whether a descriptor ends a move that the published token map still has as switched.
func Ending(keyspace *clusterv1.Keyspace, r *clusterv1.Range) bool {
	return r.Phase != descriptor.Switched && descriptor.TokenMap(keyspace.Ranges).At(r.FirstToken).GetPhase() == descriptor.Switched
}
