package cqldoor

import (
	"context"

	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/system"
)

// use is the statement that gives a connection a keyspace.
type use struct {
	keyspace string
	system   *system.Tables
}

func (use) Prepare(context.Context, *statement.Call) (*statement.Signature, error) {
	return &statement.Signature{}, nil
}

func (u use) Execute(ctx context.Context, call *statement.Call) (*statement.Result, error) {
	if len(call.Values) > 0 {
		return nil, refusal.Invalid("Invalid amount of bind variables")
	}
	found, err := u.system.Keyspace(ctx, call, u.keyspace)
	if err != nil {
		return nil, err
	}
	// Unlike the statement's, this name keeps no request alive.
	return &statement.Result{Keyspace: found.Name}, nil
}
