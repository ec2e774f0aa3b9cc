package modify

import (
	"context"

	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/term"
)

// Statement is one modification. It implements statement.Statement.
type Statement struct {
	written *syntax.Modification
	markers []string
	table   core.TableName
	plans   term.Plans[*plan]
}

// New returns a modification, which is not checked yet.
func New(written *syntax.Modification, markers []string, scope statement.Scope) (*Statement, error) {
	table, err := scope.Qualify(written.Table)
	if err != nil {
		return nil, err
	}
	if scope.Virtual != nil && scope.Virtual(table) != nil {
		return nil, refusal.New(refusal.Unauthorized, "%s keyspace is not user-modifiable", table.Keyspace)
	}
	return &Statement{written: written, markers: markers, table: table}, nil
}

func (s *Statement) planFor(ctx context.Context, call *statement.Call, table *schema.Table, promise bool) (*term.Plan[*plan], error) {
	return s.plans.For(ctx, call, table, promise, func(c *term.Compiler) (*plan, error) { return compile(c, s.written) })
}

// Prepare implements statement.Statement.
func (s *Statement) Prepare(ctx context.Context, call *statement.Call) (*statement.Signature, error) {
	table, err := call.Core.Latest(ctx, s.table)
	if err != nil {
		return nil, err
	}
	p, err := s.planFor(ctx, call, table, true)
	if err != nil {
		return nil, err
	}
	return term.Signature(len(s.markers), p.Variables, p.Table), nil
}

// Execute implements statement.Statement.
func (s *Statement) Execute(ctx context.Context, call *statement.Call) (*statement.Result, error) {
	return (&write{call: call, markers: s.markers, statements: []*Statement{s}}).apply(ctx)
}

// Part is a statement of a batch that the protocol has put together.
type Part struct {
	Statement *Statement
	Values    []statement.Value
}

// Batch executes one.
func Batch(ctx context.Context, call *statement.Call, kind syntax.BatchKind, parts []Part) (*statement.Result, error) {
	w := &write{call: call, batch: &syntax.Batch{Kind: kind}, values: make([][]statement.Value, len(parts))}
	for i, part := range parts {
		w.statements, w.values[i] = append(w.statements, part.Statement), part.Values
	}
	return w.apply(ctx)
}

// batch is one that is written out. Its statements share its markers.
type batch struct {
	written    *syntax.Batch
	markers    []string
	statements []*Statement
}

// NewBatch returns one that is not checked yet.
func NewBatch(written *syntax.Batch, markers []string, scope statement.Scope) (statement.Statement, error) {
	if written.TTL != nil {
		return nil, refusal.Invalid("Global TTL on the BATCH statement is not supported")
	}
	b := &batch{written: written, markers: markers}
	for _, modification := range written.Modifications {
		s, err := New(modification, markers, scope)
		if err != nil {
			return nil, err
		}
		b.statements = append(b.statements, s)
	}
	return b, nil
}

func (b *batch) Prepare(ctx context.Context, call *statement.Call) (*statement.Signature, error) {
	w, latest := &write{call: call, batch: b.written, markers: b.markers, statements: b.statements}, map[core.TableName]*schema.Table{}
	tables := make([]*schema.Table, len(b.statements))
	for i, s := range b.statements {
		if latest[s.table] == nil {
			table, err := call.Core.Latest(ctx, s.table)
			if latest[s.table] = table; err != nil {
				return nil, err
			}
		}
		tables[i] = latest[s.table]
	}
	if err := w.compile(ctx, tables, true); err != nil {
		return nil, err
	}
	// Cassandra gives no partition key if the batch's timestamp is a variable, which is of no table.
	var only *layout.Table
	if len(latest) == 1 && len(w.own) == 0 {
		only = w.plans[0].Table
	}
	return term.Signature(len(b.markers), w.variables(), only), nil
}

func (b *batch) Execute(ctx context.Context, call *statement.Call) (*statement.Result, error) {
	return (&write{call: call, batch: b.written, markers: b.markers, statements: b.statements}).apply(ctx)
}
