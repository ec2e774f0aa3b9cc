// Package batchlog keeps the batches that routers are writing, and writes any that a router does not say it has finished.
//
// A log is a clusterv1.Batch under the key: engine.LogTag, the batch's id.
package batchlog

import (
	"context"
	"sync"
	"time"

	"go.opentelemetry.io/otel/metric"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

const maxBytes = 256 << 20

var errFull = fault.New(fault.Overloaded, "too many logged batches are unfinished; retry after a pause, and check `henge status`")

// Store is safe for concurrent use.
type Store struct {
	env      environment.Env
	engine   *engine.Engine
	replayed metric.Int64Counter
	// kept wakes the replay.
	kept chan struct{}

	mu sync.Mutex
	// newest begins at the time of day, so that it rises over a restart too.
	newest uint64
	logs   map[string]log
	bytes  int
}

type log struct {
	number uint64
	bytes  int
	// since is zero for one from before the node started.
	since time.Time
}

// Open lists the logs that the engine holds.
func Open(env environment.Env, e *engine.Engine) (*Store, error) {
	s := &Store{
		env: env, engine: e, kept: make(chan struct{}, 1), logs: map[string]log{}, newest: uint64(time.Now().UnixMicro()),
		replayed: env.Counter("henge.storage.batches_replayed", "Logged batches that were written from their log."),
	}
	env.Gauge("henge.storage.batch_logs", "Logged batches that are not known to be finished.", func() int64 {
		s.mu.Lock()
		defer s.mu.Unlock()
		return int64(len(s.logs))
	})
	all := []byte{engine.LogTag}
	return s, e.Each(all, keys.PrefixEnd(all), func(key, stored []byte) bool {
		s.logs[string(key[1:])], s.bytes = log{number: 1, bytes: len(stored)}, s.bytes+len(stored)
		return true
	})
}

func keyOf(id string) []byte { return append([]byte{engine.LogTag}, id...) }

// Keep calls done once the batch is durable, or has failed to be.
func (s *Store) Keep(ctx context.Context, batch *clusterv1.Batch, done func(error)) {
	id := string(batch.Id)
	stored, err := batch.MarshalVT()
	if err == nil {
		err = s.reserve(id, len(stored))
	}
	if err != nil {
		done(err)
		return
	}
	ctx, span := s.env.StartSpan(ctx, "batch.log")
	finish := func(err error) {
		span.End(err)
		done(err)
	}
	if err := s.engine.Commit(ctx, engine.Write{Sets: []*clusterv1.Entry{{Key: keyOf(id), Record: stored}}}, finish); err != nil {
		finish(err)
	}
}

// reserve lists a log before it is stored, so that no purge can miss it. One that never is stored is dropped when its replay is due.
func (s *Store) reserve(id string, bytes int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch _, repeated := s.logs[id]; {
	case s.engine.Full():
		return engine.ErrFull
	case repeated:
		return nil
	case s.bytes+bytes > maxBytes:
		return errFull
	}
	s.newest++
	s.logs[id], s.bytes = log{s.newest, bytes, time.Now()}, s.bytes+bytes
	select {
	case s.kept <- struct{}{}:
	default:
	}
	return nil
}

// Forget deletes a log, and calls done once that is durable: one that came back after a purge could undo a delete.
func (s *Store) Forget(ctx context.Context, id string, done func(error)) {
	ctx, span := s.env.StartSpan(ctx, "batch.forget")
	forget := func(err error) {
		span.End(err)
		if err == nil {
			s.mu.Lock()
			s.bytes -= s.logs[id].bytes
			delete(s.logs, id)
			s.mu.Unlock()
		}
		done(err)
	}
	if err := s.engine.Commit(ctx, engine.Write{Deletes: [][]byte{keyOf(id)}}, forget); err != nil {
		forget(err)
	}
}

// Report says which logs are kept.
func (s *Store) Report() *clusterv1.BatchLogs {
	s.mu.Lock()
	defer s.mu.Unlock()
	report := &clusterv1.BatchLogs{Newest: s.newest}
	for _, l := range s.logs {
		report.Oldest = record.Sooner(report.Oldest, l.number)
	}
	return report
}
