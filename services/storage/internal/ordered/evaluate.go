package ordered

import (
	"cmp"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/schema"
)

// evaluation is a transaction's steps in one range.
type evaluation struct {
	*request
	*clusterv1.Evaluate
	// tables and claims have one for each step.
	tables []*schema.Table
	claims []claim
	// logged receives the outcome once the log has it.
	logged func(*clusterv1.Outcome)
	// workspace is set if the steps were run, and all succeeded.
	workspace *workspace
	// touches is what its proposal does to journals.
	touches []touch
	// repeated is set if the outcome is that of an earlier try.
	repeated bool
}

func (l *leader) begin(r *request, part *clusterv1.Evaluate) {
	e, err := l.newEvaluation(r, part)
	switch {
	case err != nil:
		r.fail(err)
	case e.tables[0].Ordered():
		l.evaluate(e)
	default:
		l.bridge(e)
	}
}

func (l *leader) newEvaluation(r *request, part *clusterv1.Evaluate) (*evaluation, error) {
	e := &evaluation{request: r, Evaluate: part}
	e.logged = func(outcome *clusterv1.Outcome) {
		l.whenIndexed(e.touches, func() { r.answer(&clusterv1.Response{Outcome: outcome}, nil) })
	}
	for _, step := range part.Transaction.Steps {
		table, err := l.table(step.Target)
		if err != nil {
			return nil, err
		}
		edits := step.GetEdits() != nil || step.GetEdit() != nil && step.GetEdit().Operation != clusterv1.Operation_OPERATION_CHECK
		writes := edits && !part.Transaction.Rehearsal
		e.tables, e.claims = append(e.tables, table), append(e.claims, claimOf(table, step.Span, writes))
	}
	return e, nil
}

// evaluate proposes what the steps do, or waits for a lock. It may be called again until it proposes.
func (l *leader) evaluate(e *evaluation) {
	if err := cmp.Or(e.ctx.Err(), l.behind(), l.term.Backlog()); err != nil {
		e.fail(fault.From(err))
		return
	}
	if l.closedTo(e.tables) {
		e.fail(catalog.ErrStale)
		return
	}
	if len(l.holds) > 0 && l.heldBack(e) {
		l.held = append(l.held, e)
		return
	}
	if earlier, err := l.recall(e); err != nil {
		e.fail(err)
		return
	} else if earlier != nil {
		e.repeated = true
		l.conclude(e, earlier, nil)
		return
	}

	if len(e.Transaction.RequestId) > 0 {
		if err := l.term.Room(); err != nil {
			e.fail(err)
			return
		}
	}

	outcome := &clusterv1.Outcome{Fingerprint: e.Transaction.Fingerprint, Attempt: e.Attempt.GetId(), Call: e.Transaction.Call}
	if blocker := l.blocker(e); blocker != nil && e.Impatient {
		outcome.Abandoned = true
		l.conclude(e, outcome, []*clusterv1.Mutation{l.remember(e.Key, attemptName(e.Attempt), outcome)})
		return
	} else if blocker != nil {
		blocker.waiters = append(blocker.waiters, waiter{e.request, func() { l.evaluate(e) }})
		return
	}

	w := &workspace{leader: l, ctx: e.ctx, rehearsal: e.Transaction.Rehearsal, trial: e.Transaction.Trial, readBytesLeft: int(cmp.Or(e.ReadBytes, e.Transaction.ReadBytes, limits.ResponseBytes))}
	results, err := w.run(e.Transaction.Steps, e.tables)
	if err != nil {
		e.fail(err)
		return
	}
	outcome.Results = append(results, e.Results...)
	var mutations []*clusterv1.Mutation
	if !w.rehearsal && !slices.ContainsFunc(outcome.Results, func(r *clusterv1.Result) bool { return r.Error != nil }) {
		e.workspace = w
		if mutations, err = l.effects(e, w); err != nil {
			e.fail(err)
			return
		}
	}
	l.conclude(e, outcome, append(mutations, l.recordOf(e, outcome)...))
}

// blocker returns a lock that the steps must wait for, if there is one.
func (l *leader) blocker(e *evaluation) *lock {
	for _, c := range e.claims {
		if held := l.locks.blocker(c, e.Attempt.GetId()); held != nil {
			return held
		}
	}
	return nil
}

// effects returns what to propose for steps that have all succeeded.
func (l *leader) effects(e *evaluation, w *workspace) ([]*clusterv1.Mutation, error) {
	switch {
	case e.Prepare:
		mutations := l.prepare(e, w.mutations)
		for _, table := range e.tables {
			mutations = append(mutations, l.raiseFloor(table)...)
		}
		return mutations, nil
	case !e.tables[0].Ordered():
		return append(w.mutations, w.unsettled(e.Transaction.Steps[0].Target)...), nil
	}
	d, err := l.derive(e.ctx, w.mutations, w.rowBefore, false)
	if e.touches = d.touches; err == nil && e.Attempt != nil {
		return append(d.mutations, l.decide(e)), nil
	}
	return d.mutations, err
}

func (l *leader) conclude(e *evaluation, outcome *clusterv1.Outcome, mutations []*clusterv1.Mutation) {
	ctx, span := l.Env.StartSpan(e.ctx, "raft.replicate")
	l.propose(derived{mutations, e.touches}, nil, func(err error) {
		if span.End(err); err != nil {
			e.fail(err)
		} else {
			e.logged(outcome)
		}
	})
	l.term.Trace(ctx)
}
