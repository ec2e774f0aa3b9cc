// Package ddl carries out the statements that change the schema. Each is checked as Cassandra checks it, against the
// latest schema, and becomes one request of the core.
package ddl

import (
	"context"
	"strings"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// maxTries bounds how often a statement is checked again because another has changed the schema under it.
const maxTries = 5

type schemaChange struct {
	*syntax.SchemaChange
	scope statement.Scope
}

// New returns the statement.
func New(written *syntax.SchemaChange, scope statement.Scope) statement.Statement {
	return &schemaChange{written, scope}
}

func (s *schemaChange) target() (core.TableName, error) {
	name, err := s.scope.Qualify(s.Name)
	if lower := strings.ToLower(name.Keyspace); lower == "system" || strings.HasPrefix(lower, "system_") {
		err = refusal.New(refusal.Unauthorized, "%.80s keyspace is not user-modifiable.", name.Keyspace)
	}
	return name, err
}

// Prepare leaves the schema to Execute, as Cassandra does.
func (s *schemaChange) Prepare(context.Context, *statement.Call) (*statement.Signature, error) {
	_, err := s.scope.Qualify(s.Name)
	return &statement.Signature{}, err
}

func (s *schemaChange) Execute(ctx context.Context, call *statement.Call) (*statement.Result, error) {
	name, err := s.target()
	if err != nil {
		return nil, err
	}
	if len(call.Values) > 0 {
		return nil, refusal.Invalid("Invalid amount of bind variables: a statement that changes the schema takes none")
	}
	for try := 1; ; try++ {
		all, err := call.Core.Schema(ctx)
		if err != nil {
			return nil, err
		}
		p := &planner{call: call, name: name, lenient: s.Lenient, keyspace: all.Keyspace(name.Keyspace), types: bounded(statement.UserTypes(ctx, call.Core, name.Keyspace))}
		request, err := p.plan(ctx, s.Action)
		if err != nil {
			return nil, err
		}
		if request != nil {
			_, err = call.Core.Change(ctx, request)
		}
		switch {
		case err == nil:
			return p.conclude(ctx, request), nil
		case try == maxTries || !mayHaveLostRace(err):
			return nil, err
		}
	}
}

// mayHaveLostRace is true of refusals, which have changed nothing. Checked again, the statement may have nothing left to do.
func mayHaveLostRace(err error) bool {
	return fault.Is(err, fault.AlreadyExists, fault.KeyspaceNotFound, fault.TableNotFound, fault.IndexNotFound, fault.UnknownColumn, fault.InvalidRequest)
}

func (p *planner) conclude(ctx context.Context, request *clusterv1.Request) *statement.Result {
	if p.change != nil && request.GetCreateIndex() != nil && p.change.Kind == created {
		p.awaitView(ctx)
	}
	p.call.Warnings = append(p.call.Warnings, p.warnings...)
	if request == nil || p.change == nil {
		return nil
	}
	return &statement.Result{Change: p.change}
}
