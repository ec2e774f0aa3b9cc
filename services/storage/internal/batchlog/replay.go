package batchlog

import (
	"cmp"
	"context"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/services/storage/internal/hints"
)

// Replay writes the batches that have been logged for longer than patience, until ctx ends.
func (s *Store) Replay(ctx context.Context, patience time.Duration, redeliver hints.Redeliver) {
	for lifecycle.Sleep(ctx, patience/4) {
		due, idle := s.older(patience)
		for _, id := range due {
			// What fails is tried again in the next round.
			_ = s.replay(ctx, id, redeliver)
		}
		if idle {
			select {
			case <-s.kept:
			case <-ctx.Done():
			}
		}
	}
}

func (s *Store) older(patience time.Duration) (ids []string, none bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, l := range s.logs {
		if time.Since(l.since) > patience {
			ids = append(ids, id)
		}
	}
	return ids, len(s.logs) == 0
}

func (s *Store) replay(ctx context.Context, id string, redeliver hints.Redeliver) (err error) {
	ctx, cancel := context.WithTimeout(ctx, limits.RequestTime)
	defer cancel()
	ctx, span := s.env.StartTrace(ctx, "batch.replay")
	defer func() { span.End(err) }()

	batch := &clusterv1.Batch{}
	stored, err := s.engine.Get(keyOf(id))
	if err == nil {
		err = batch.UnmarshalVT(stored)
	}
	if err != nil {
		return err
	}
	// Each write is tried even if another fails.
	outcomes := make(chan error, len(batch.Writes)+1)
	for _, write := range batch.Writes {
		redeliver(ctx, write, func(_ *clusterv1.Response, err error) { outcomes <- err })
	}
	if err := await(ctx, outcomes, len(batch.Writes)); err != nil {
		return err
	}
	if len(batch.Writes) > 0 {
		s.replayed.Add(ctx, 1)
	}
	s.Forget(ctx, id, func(err error) { outcomes <- err })
	return await(ctx, outcomes, 1)
}

// await returns the first error among so many outcomes.
func await(ctx context.Context, outcomes <-chan error, count int) (first error) {
	for range count {
		select {
		case err := <-outcomes:
			first = cmp.Or(first, err)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return first
}
