package ordered

import (
	"context"
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/link"
)

// lockTicks is how long a lock that holds something up is kept before its leader asks the anchor to end the attempt.
// Otherwise an attempt that is only slow is left its request's time: the next would be no faster.
const lockTicks = 15

var errLocked = fault.New(fault.Timeout, "a transaction kept the row locked until the request ran out of time, and nothing was changed; retry")

// prepare locks the steps' claims, and returns the mutations that store the locks with the changes
// that they keep.
func (l *leader) prepare(e *evaluation, changes []*clusterv1.Mutation) (mutations []*clusterv1.Mutation) {
	byToken := map[int64]*clusterv1.Lock{}
	for _, c := range e.claims {
		held := byToken[tokenOf(c.span.Start)]
		if held == nil {
			held = &clusterv1.Lock{Attempt: e.Attempt}
			byToken[tokenOf(c.span.Start)] = held
		}
		if c.writes {
			held.Writes = append(held.Writes, c.span)
		} else {
			held.Reads = append(held.Reads, c.span)
		}
	}
	for _, change := range changes {
		held := byToken[tokenOf(change.Key)]
		held.Changes = append(held.Changes, &clusterv1.Entry{Key: change.Key, Record: change.Record})
	}
	for _, held := range byToken {
		// A prepare that only reads is run again when it is repeated, and may find its own locks.
		if near := slices.Concat(held.Reads, held.Writes)[0].Start; l.locks.held(e.Attempt.Id, near) == nil {
			key := keys.Locks.Key(near, e.Attempt.Id)
			l.locks.add(key, held)
			mutations = append(mutations, set(key, held))
		}
	}
	return mutations
}

func decisionKey(attempt *clusterv1.Attempt) []byte {
	return keys.Decisions.Key(attempt.Anchor, attempt.Id)
}

// decide returns the mutation that commits the attempt, and has the other ranges told once it is logged.
func (l *leader) decide(e *evaluation) *clusterv1.Mutation {
	key, decision := decisionKey(e.Attempt), &clusterv1.Finish{Attempt: e.Attempt.Id, Commit: true, Keys: e.Prepared}
	answer := e.logged
	e.logged = func(outcome *clusterv1.Outcome) {
		if !slices.ContainsFunc(e.Prepared, l.globallyIndexed) {
			l.announce(e.ctx, key, decision, func() {})
			answer(outcome)
			return
		}
		// The other ranges answer once their indexes have the writes.
		once := sync.OnceFunc(func() { l.term.Do(func(bool) { answer(outcome) }) })
		patience := time.AfterFunc(indexTicks*l.TickTime, once)
		l.announce(e.ctx, key, decision, func() {
			patience.Stop()
			once()
		})
	}
	return set(key, decision)
}

func (l *leader) globallyIndexed(key []byte) bool {
	id, _, _ := keys.Locate(key)
	table := l.Catalog.Current().Table(id)
	return table != nil && table.HasGlobalIndex()
}

// announce tells the prepared ranges of a commit, within the trace of cause. The decision is kept
// until they all know, however long that takes.
func (l *leader) announce(cause context.Context, key []byte, decision *clusterv1.Finish, tried func()) {
	parent := trace.SpanContextFromContext(cause)
	l.chore(key, func(ctx context.Context) error {
		defer tried()
		return l.Leaders.Finish(trace.ContextWithSpanContext(ctx, parent), decision)
	})
}

// resolve answers a range whose locks have lingered. The first decision logged wins: unless the
// attempt has committed, it now never will.
func (l *leader) resolve(r *request, attempt *clusterv1.Attempt) {
	decision, err := l.get(decisionKey(attempt))
	if err != nil {
		r.fail(err)
		return
	}
	outcome := &clusterv1.Outcome{Attempt: attempt.Id, Abandoned: len(decision) == 0}
	var mutations []*clusterv1.Mutation
	if outcome.Abandoned {
		mutations = append(mutations, l.remember(attempt.Anchor, attemptName(attempt), outcome))
	}
	l.term.Propose(mutations, func(err error) { r.answer(&clusterv1.Response{Outcome: outcome}, err) })
}

// finish releases an attempt's locks, with their changes if it committed. Those that waited go next,
// in their order, before anything that comes later can take their place.
func (l *leader) finish(ctx context.Context, finish *clusterv1.Finish, done func(error)) {
	var rows, releases []*clusterv1.Mutation
	var finished []*lock
	for _, key := range finish.Keys {
		held := l.locks.held(finish.Attempt, key)
		if held == nil || slices.Contains(finished, held) {
			continue
		}
		for _, change := range held.Changes {
			if finish.Commit {
				rows = append(rows, &clusterv1.Mutation{Key: change.Key, Record: change.Record})
			}
		}
		releases, finished = append(releases, &clusterv1.Mutation{Key: held.key}), append(finished, held)
	}
	var d derived
	err := l.behind()
	if err == nil {
		d, err = l.derive(ctx, rows, l.row, false)
	}
	if err != nil {
		done(err)
		return
	}
	for _, held := range finished {
		held.finished = true
	}
	l.propose(d, releases, func(err error) {
		for _, held := range finished {
			l.locks.remove(held)
		}
		if err != nil {
			done(err)
		} else {
			l.whenIndexed(d.touches, func() { done(nil) })
		}
	})
	for _, held := range finished {
		waiters := held.waiters
		held.waiters = nil
		for _, w := range waiters {
			w.resume()
		}
	}
}

// ageLocks fails the waiters that are out of time, and ends the attempts that have lingered.
func (l *leader) ageLocks() {
	for held := range l.locks.all() {
		held.wanted = held.wanted || len(held.waiters) > 0
		held.waiters = slices.DeleteFunc(held.waiters, func(w waiter) bool {
			if w.ctx.Err() == nil {
				return false
			}
			w.fail(errLocked)
			return true
		})
		held.ticks++
		lingers := held.wanted && held.ticks >= lockTicks || time.Duration(held.ticks)*l.TickTime >= limits.RequestTime
		if lingers && !held.finished && !held.resolving {
			held.resolving = true
			l.term.Go(func(ctx context.Context) { l.askAnchor(ctx, held) })
		}
	}
}

func (l *leader) askAnchor(ctx context.Context, held *lock) {
	ctx, cancel := context.WithTimeout(ctx, limits.RequestTime)
	defer cancel()
	ctx, span := l.Env.StartTrace(ctx, "lock.resolve")
	span.Range(l.term.Under.Id)
	anchor := held.Attempt.Anchor
	response, err := l.Leaders.Call(ctx, link.Quick, &clusterv1.Lead{Key: anchor, Kind: &clusterv1.Lead_Resolve{Resolve: held.Attempt}})
	span.End(err)
	anchorGone := l.Catalog.Current().KeyspaceDropped(keys.Keyspace(anchor))
	l.term.Do(func(ended bool) {
		if held.resolving = false; !ended && (err == nil || anchorGone) {
			commit := err == nil && !response.Outcome.Abandoned
			l.finish(ctx, &clusterv1.Finish{Attempt: held.Attempt.Id, Commit: commit, Keys: [][]byte{held.key}}, func(error) {})
		}
	})
}
