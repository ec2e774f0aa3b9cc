package modify

import (
	"cmp"
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/term"
)

// write is one execution of a statement or a batch.
type write struct {
	call       *statement.Call
	statements []*Statement
	// batch is nil for a statement on its own. Each statement has its own values, or they all share the call's and markers.
	batch   *syntax.Batch
	values  [][]statement.Value
	markers []string

	// The rest is of the latest try.
	plans     []*term.Plan[*plan]
	timestamp *term.Term
	// own has the variable of the batch's timestamp, if that is one.
	own                   []term.Variable
	conditional, counters bool
	scope                 term.Scope
}

func (w *write) apply(ctx context.Context) (*statement.Result, error) {
	if w.call.HeldUp {
		return nil, fault.New(fault.ClockSkew, "by its timestamp the write was sent over %s ago, and held up since, so it could undo a delete; send it anew", limits.ClockSkew)
	}
	batch := &core.Batch{
		Tables: make([]core.TableName, len(w.statements)), Consistency: w.call.Consistency, Timestamp: w.call.Timestamp,
		Atomic: w.batch != nil && w.batch.Kind == syntax.Logged,
		Bind: func(tables []*schema.Table) ([]core.Statement, error) {
			if err := w.compile(ctx, tables, false); err != nil {
				return nil, err
			}
			return w.bind()
		},
	}
	for i, s := range w.statements {
		batch.Tables[i] = s.table
	}
	refusing, err := w.call.Core.Apply(ctx, w.call.Bill, batch)
	if w.conditional && (err == nil || fault.Is(err, fault.ConditionFailed)) {
		return w.outcome(ctx, refusing)
	}
	return nil, err
}

// compile checks all that does not depend on values.
func (w *write) compile(ctx context.Context, tables []*schema.Table, promise bool) (err error) {
	w.plans, w.conditional, w.counters = make([]*term.Plan[*plan], len(tables)), false, false
	for i, s := range w.statements {
		if w.plans[i], err = s.planFor(ctx, w.call, tables[i], promise); err != nil {
			return err
		}
		w.conditional, w.counters = w.conditional || w.plans[i].Steps.conditional(), w.counters || w.plans[i].Steps.counters
	}
	if w.batch == nil {
		return nil
	}
	if w.batch.Timestamp != nil {
		c := &term.Compiler{Table: &layout.Table{}}
		if len(w.plans) > 0 {
			c.Table = w.plans[0].Table
		}
		if w.timestamp, err = compileOptional(c, w.batch.Timestamp, "[timestamp]", cqltype.Bigint); err != nil {
			return err
		}
		w.own = c.Variables
	}
	return w.checkBatch()
}

func (w *write) checkBatch() error {
	stamped := w.batch.Timestamp != nil
	if stamped && (w.conditional || w.counters || w.batch.Kind == syntax.Counter) {
		return refusal.Invalid("Cannot provide custom timestamp for a conditional or counter BATCH")
	}
	for _, p := range w.plans {
		switch counters := p.Steps.counters; {
		case stamped && p.Steps.Timestamp != nil:
			return refusal.Invalid("Timestamp must be set either on BATCH or individual statements")
		case counters && w.batch.Kind == syntax.Logged:
			return refusal.Invalid("Cannot include a counter statement in a logged batch")
		case !counters && (w.counters || w.batch.Kind == syntax.Counter):
			return refusal.Invalid("Counter and non-counter mutations cannot exist in the same batch")
		case w.conditional && p.Table.Stored.Id != w.plans[0].Table.Stored.Id:
			return refusal.Invalid("Batch with conditions cannot span multiple tables")
		}
	}
	return nil
}

func (w *write) variables() []term.Variable {
	if w.batch == nil {
		return w.plans[0].Variables
	}
	variables := slices.Clone(w.own)
	for _, p := range w.plans {
		variables = append(variables, p.Variables...)
	}
	return variables
}

// kind returns what a failure is to say.
func (w *write) kind() (statement.WriteType, error) {
	switch level := w.call.Consistency; {
	case level == hengev1.Consistency_CONSISTENCY_SERIAL:
		return "", refusal.Invalid("SERIAL is not a write's consistency level, but its serial one; write with a condition, at QUORUM or another level")
	case w.conditional:
		return statement.ConditionalWrite, nil
	case w.counters && level == hengev1.Consistency_CONSISTENCY_ANY:
		return "", refusal.Invalid("Consistency level ANY is not supported for counter tables")
	case w.counters:
		return statement.CounterWrite, nil
	case w.batch != nil && w.batch.Kind == syntax.Logged:
		return statement.LoggedWrite, nil
	case w.batch != nil:
		return statement.UnloggedWrite, nil
	default:
		return statement.SimpleWrite, nil
	}
}

func (w *write) bind() (statements []core.Statement, err error) {
	if w.call.Write, err = w.kind(); err != nil {
		return nil, err
	}
	w.scope.Now = w.call.Now
	w.scope.Rewind()
	if w.values == nil {
		if w.scope.Values, err = term.Match(w.markers, w.variables, w.call.Values, w.call.Names); err != nil {
			return nil, err
		}
	}
	statements = make([]core.Statement, len(w.plans))
	var made tally
	for i, p := range w.plans {
		if key := p.Steps.where; w.conditional && key != nil && (key.ManyPartitions() || key.ManyRows()) {
			return nil, refusal.Invalid("IN on the PRIMARY KEY is not supported with conditions")
		}
		if w.values != nil {
			if w.scope.Values, err = term.Match(w.statements[i].markers, nil, w.values[i], nil); err != nil {
				return nil, err
			}
		}
		if statements[i].Timestamp, err = timestampOf(cmp.Or(p.Steps.timestamp, w.timestamp), &w.scope); err != nil {
			return nil, err
		}
		if statements[i].Edits, err = p.Steps.edits(&w.scope); err != nil {
			return nil, err
		}
		if err := made.add(statements[i].Edits); err != nil {
			return nil, err
		}
	}
	switch {
	case w.counters:
		err = w.sumCounters(statements)
	case w.conditional && w.batch != nil:
		w.deleteFirst(statements)
		err = w.checkConditions(statements)
	}
	return statements, err
}
