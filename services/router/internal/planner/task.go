package planner

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/router/internal/placement"
	"github.com/hengedb/henge/services/router/internal/survey"
)

// task is an action being carried out, or a move being resumed.
type task struct {
	placement.Action
	log *slog.Logger
	// bytes is the size of a range that moves.
	bytes uint64
	// progress and err belong to the task's goroutine until done is set.
	progress *progress
	err      error
	done     atomic.Bool
}

// memory is what is left of a range's last task.
type memory struct {
	restUntil, indivisibleUntil time.Time
	// bytes is its size before a move, which counts until the new replica has been measured.
	bytes         uint64
	measuredUntil time.Time
	// progress is that of a move which gave up its slot.
	progress *progress
}

func (m *memory) resting() bool { return m != nil && time.Now().Before(m.restUntil) }

// wait is an error that names what has yet to happen.
type wait string

func (w wait) Error() string { return "waiting for " + string(w) }

// reason leaves out the messages of other services, which may quote a user's values.
func reason(err error) string {
	if w, ok := errors.AsType[wait](err); ok {
		return w.Error()
	}
	return fault.From(err).Name()
}

// startTrace begins a task's, and says there what it is for.
func (t *term) startTrace(ctx context.Context, name string, k *task) (context.Context, environment.Span) {
	ctx, span := t.Env.StartTrace(ctx, name)
	snapshot := t.Cache.Current()
	if keyspace := snapshot.Keyspace(k.Keyspace); keyspace != nil {
		span.Text("keyspace", keyspace.Name)
	}
	span.Range(k.Range.Id)
	if k.Range.Phase != descriptor.Steady {
		span.Text("cause", "resumed")
		return ctx, span
	}
	span.Text("cause", k.Cause.String())
	for label, node := range map[string]*clusterv1.Node{"from": snapshot.Node(k.From), "to": k.To} {
		if node != nil {
			span.Text(label, node.Name)
		}
	}
	return ctx, span
}

// intended returns the descriptor with the task's first step, if that is not yet known to be logged.
func (k *task) intended(r *clusterv1.Range) *clusterv1.Range {
	switch {
	case r.Epoch != k.Range.Epoch || r.Phase != descriptor.Steady || k.Cause.Splits():
		return r
	case k.Cause.Moves():
		return descriptor.Begin(r, k.To, k.From)
	default:
		return descriptor.Prefer(r, k.To.Id)
	}
}

func (t *term) start(ctx context.Context, s *survey.Survey, action placement.Action) {
	id := rangeID{action.Keyspace, action.Range.Id}
	k := &task{Action: action, log: t.Env.Log.With("keyspace", s.Snapshot.Keyspace(id.keyspace).Name, "range", id.id)}
	if action.Cause.Moves() {
		k.bytes = s.Range(id.keyspace, action.Range).Bytes
		if m := t.memories[id]; m != nil {
			k.bytes, k.progress = max(k.bytes, m.bytes), m.progress
		}
	}
	busiest := t.loads.ranges[id].busiest
	t.tasks[id] = k
	t.working.Go(func() {
		switch {
		case action.Cause.Moves():
			k.err = t.move(ctx, k)
		case action.Cause.Splits():
			k.err = t.split(ctx, k, busiest)
		default:
			k.err = t.prefer(ctx, k)
		}
		k.done.Store(true)
		select {
		case t.ended <- struct{}{}:
		default:
		}
	})
}

// collect turns the tasks that have ended into memories, and forgets those that are old.
func (t *term) collect() {
	now := time.Now()
	for id, m := range t.memories {
		if now.Sub(m.restUntil) > t.intervals(hopelessIntervals) {
			delete(t.memories, id)
		} else if now.After(m.measuredUntil) {
			m.bytes = 0
		}
	}
	for id, k := range t.tasks {
		if !k.done.Load() {
			continue
		}
		m := &memory{restUntil: now, bytes: k.bytes, measuredUntil: now.Add(t.intervals(measureIntervals))}
		switch {
		case errors.Is(k.err, errIndivisible):
			m.indivisibleUntil = now.Add(t.intervals(indivisibleIntervals))
		case k.err != nil:
			m.restUntil, m.progress = now.Add(t.intervals(restIntervals)), k.progress
			k.log.Debug("a change to a range failed", "cause", k.Cause, "reason", reason(k.err))
		}
		t.memories[id] = m
		delete(t.tasks, id)
	}
}

// step logs and publishes the next descriptors of a steady range.
func (t *term) step(ctx context.Context, k *task, next, upper *clusterv1.Range) error {
	if err := t.publish(ctx, k.Keyspace, k.Range); err != nil {
		return err
	}
	if err := t.reshape(ctx, k.Keyspace, next, upper); err != nil {
		return err
	}
	// If this fails, a later round learns of the step from the replicas.
	_ = t.publishLearned(ctx)
	return nil
}

func (t *term) prefer(ctx context.Context, k *task) (err error) {
	ctx, span := t.startTrace(ctx, "placement.prefer", k)
	defer func() { span.End(err) }()
	if err = t.step(ctx, k, k.intended(k.Range), nil); err == nil {
		t.leadsPassed.Add(ctx, 1)
	}
	return err
}
