package tunable

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/link"
)

// Apply merges a coordinator's entries into this replica, and answers once they are synced. It
// does not block.
func (s *Service) Apply(ctx context.Context, apply *clusterv1.Apply, done link.Done) {
	_, err := s.ring.Replica(apply.Target, apply.Entries[0].Key)
	if err == nil {
		err = s.commit(ctx, apply, func(err error) { done(nil, err) })
	}
	if err != nil {
		done(nil, err)
	}
}

// Fetch reads this replica for a coordinator.
func (s *Service) Fetch(ctx context.Context, fetch *clusterv1.Fetch) (*clusterv1.Fetched, error) {
	if _, err := s.ring.Replica(fetch.Target, fetch.Span.GetStart()); err != nil {
		return nil, err
	}
	fetched, err := s.fetch(ctx, fetch)
	if err == nil {
		err = s.engine.AwaitSynced(ctx, fetched.Entries)
	}
	if err == nil && len(fetch.Digest) > 0 && bytes.Equal(fetch.Digest, digest(fetched)) {
		return &clusterv1.Fetched{SameDigest: true}, nil
	}
	return fetched, err
}

func (s *Service) fetch(ctx context.Context, fetch *clusterv1.Fetch) (*clusterv1.Fetched, error) {
	ctx, span := s.env.StartSpan(ctx, "replica.read")
	fetched, err := s.engine.Fetch(ctx, fetch.Span, fetch.Limit)
	span.End(err)
	return fetched, err
}

// digest covers every stored byte and its boundaries, so no difference between replicas escapes it.
func digest(fetched *clusterv1.Fetched) []byte {
	hash := sha256.New()
	var size [8]byte
	add := func(part []byte) {
		binary.BigEndian.PutUint64(size[:], uint64(len(part)))
		hash.Write(size[:])
		hash.Write(part)
	}
	add(fetched.Stop)
	for _, entry := range fetched.Entries {
		add(entry.Key)
		add(entry.Record)
	}
	return hash.Sum(nil)
}
