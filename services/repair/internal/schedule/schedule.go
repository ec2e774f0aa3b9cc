// Package schedule keeps passes going over an instance's share of the ranges.
package schedule

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.opentelemetry.io/otel/metric"
	"golang.org/x/sync/semaphore"

	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/repair/internal/pass"
)

const (
	// Glances go out together, so that links batch them.
	concurrentGlances = 64
	concurrentPasses  = 2
	// ticksPerInterval is how finely an interval is divided. A pass that failed is resumed at the next tick.
	ticksPerInterval = 4
)

// Config sets up a Scheduler.
type Config struct {
	Ring *pass.Ring
	Etcd *clientv3.Client
	// Self is the address under which the instance is announced.
	Self     string
	Pace     *pass.Pace
	Interval time.Duration
}

// Scheduler is safe for concurrent use.
type Scheduler struct {
	Config
	// others is nil until etcd has listed the instances.
	others            atomic.Pointer[[]catalog.Instance]
	glancing, working *semaphore.Weighted
	scrubbing         sync.Mutex
	owned, waiting    atomic.Int64
	failures, resumed metric.Int64Counter
}

// rangeID stays with the lower part of a split.
type rangeID struct {
	keyspace uint64
	first    int64
}

// turn is when a range is next visited. Its visit holds the lock.
type turn struct {
	mu           sync.Mutex
	next, nudged time.Time
}

// New returns a scheduler that does nothing until it is run.
func New(config Config) *Scheduler {
	env := config.Ring.Env
	s := &Scheduler{
		Config: config, glancing: semaphore.NewWeighted(concurrentGlances), working: semaphore.NewWeighted(concurrentPasses),
		failures: env.Counter("henge.repair.failures", "Passes and purges that were put off, as when a node went down or a range moved."),
		resumed:  env.Counter("henge.repair.passes_resumed", "Passes that went on from a cursor in etcd."),
	}
	env.Gauge("henge.repair.ranges", "Ranges that are this instance's to repair.", s.owned.Load)
	env.Gauge("henge.repair.ranges_waiting", "Ranges that have changed, and wait to be read.", s.waiting.Load)
	return s
}

// Run visits each of the instance's ranges whenever it has rested, until ctx ends.
func (s *Scheduler) Run(ctx context.Context) {
	var visits sync.WaitGroup
	defer visits.Wait()
	listed := make(chan struct{})
	visits.Go(func() {
		catalog.Repairers.Watch(ctx, s.Etcd, s.Ring.Env.Log, func(instances []catalog.Instance) {
			if s.others.Swap(&instances) == nil {
				close(listed)
			}
		})
	})
	select {
	case <-listed:
	case <-ctx.Done():
		return
	}

	ticker := time.NewTicker(max(s.Interval/ticksPerInterval, time.Millisecond))
	defer ticker.Stop()
	for turns := map[rangeID]*turn{}; ; {
		turns = s.share(turns)
		for id, t := range turns {
			if !t.mu.TryLock() {
				continue
			}
			if time.Now().Before(t.next) || s.glancing.Acquire(ctx, 1) != nil {
				t.mu.Unlock()
				continue
			}
			visits.Go(func() {
				defer t.mu.Unlock()
				if err := s.visit(ctx, id, t); err != nil && ctx.Err() == nil {
					s.failed(ctx, id, t, fault.From(err))
				}
			})
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}
