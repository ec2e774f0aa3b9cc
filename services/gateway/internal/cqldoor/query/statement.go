package query

import (
	"context"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/term"
)

// Statement implements statement.Statement.
type Statement struct {
	written *syntax.Select
	markers []string
	table   core.TableName
	// virtual is nil for a table that is stored.
	virtual *statement.Virtual
	plans   term.Plans[*plan]
}

// New returns a query, which is not checked yet.
func New(written *syntax.Select, markers []string, scope statement.Scope) (statement.Statement, error) {
	table, err := scope.Qualify(written.Table)
	if err != nil {
		return nil, err
	}
	s := &Statement{written: written, markers: markers, table: table}
	if scope.Virtual != nil {
		s.virtual = scope.Virtual(table)
	}
	return s, nil
}

func (s *Statement) planFor(ctx context.Context, call *statement.Call, table *schema.Table, promise bool) (*term.Plan[*plan], error) {
	return s.plans.For(ctx, call, table, promise, func(c *term.Compiler) (*plan, error) { return compile(c, s.written) })
}

// Prepare implements statement.Statement.
func (s *Statement) Prepare(ctx context.Context, call *statement.Call) (_ *statement.Signature, err error) {
	var table *schema.Table
	if s.virtual != nil {
		table = s.virtual.Definition
	} else if table, err = call.Core.Latest(ctx, s.table); err != nil {
		return nil, err
	}
	p, err := s.planFor(ctx, call, table, true)
	if err != nil {
		return nil, err
	}
	signature := term.Signature(len(s.markers), p.Variables, p.Table)
	signature.Columns = p.Steps.result
	return signature, nil
}

// Execute implements statement.Statement.
func (s *Statement) Execute(ctx context.Context, call *statement.Call) (result *statement.Result, err error) {
	if call.Consistency == hengev1.Consistency_CONSISTENCY_ANY {
		return nil, refusal.Invalid("ANY ConsistencyLevel is only supported for writes")
	}
	execute := func(table *schema.Table) error {
		p, err := s.planFor(ctx, call, table, false)
		if err != nil {
			return err
		}
		values, err := term.Match(s.markers, func() []term.Variable { return p.Variables }, call.Values, call.Names)
		if err != nil {
			return err
		}
		r := &run{plan: p.Steps, call: call, scope: &term.Scope{Values: values, Now: call.Now}, virtual: s.virtual}
		result, err = r.page(ctx)
		return err
	}
	if s.virtual != nil {
		err = execute(s.virtual.Definition)
	} else {
		err = call.Core.Bind(ctx, s.table, execute)
	}
	return result, err
}
