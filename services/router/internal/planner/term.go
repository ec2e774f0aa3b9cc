package planner

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/services/router/internal/survey"
)

// term is one spell in office. It begins knowing nothing, so every node has the whole of its time to answer.
type term struct {
	*Planner
	// latest is how tasks know which nodes are up.
	latest     atomic.Pointer[survey.Survey]
	publishing sync.Mutex
	working    sync.WaitGroup
	// ended has a signal when a task has.
	ended chan struct{}

	// The rest belongs to run's goroutine.
	members members
	loads   loads
	// tasks holds those that were running when the round began, or that it has started.
	tasks    map[rangeID]*task
	memories map[rangeID]*memory
	// connected is when the router last reached most nodes.
	connected time.Time
}

type rangeID struct {
	keyspace, id uint64
}

func newTerm(p *Planner) *term {
	return &term{Planner: p, ended: make(chan struct{}, 1), tasks: map[rangeID]*task{}, memories: map[rangeID]*memory{}, connected: time.Now()}
}

// run plans until ctx ends, or another router should.
func (t *term) run(ctx context.Context) {
	defer t.working.Wait()
	alongside, stop := context.WithCancel(ctx)
	defer stop()
	t.working.Go(func() { t.Alongside(alongside) })
	for ctx.Err() == nil {
		_, changed := t.Cache.Watch()
		began := time.Now()
		t.round(ctx)
		if len(t.tasks) == 0 && time.Since(t.connected) > t.intervals(isolatedIntervals) && t.hasRival(ctx) {
			t.Env.Log.Warn("this router cannot reach most storage nodes, and leaves placement to another")
			return
		}
		// However fast things change, planning takes half the time at most.
		lifecycle.Sleep(ctx, min(time.Since(began), t.Interval))
		select {
		case <-ctx.Done():
		case <-changed:
		case <-t.ended:
		case <-time.After(t.Interval):
		}
	}
}

// round looks at the cluster, and starts what there is room for.
func (t *term) round(ctx context.Context) {
	// Tasks are collected first, so no range is planned from reports older than its last change.
	t.collect()
	s := survey.Take(ctx, t.Cache, t.Nodes, t.callPatience)
	if ctx.Err() != nil {
		return
	}
	t.latest.Store(s)
	if !s.Isolated() {
		t.connected = time.Now()
	}
	t.loads.observe(s, t.Interval, t.RangeLoad)
	if t.publishLearned(ctx) == nil && t.reviewMembers(ctx, s) == nil && t.reviewSystem(ctx) == nil {
		t.schedule(ctx, s)
	}
}
