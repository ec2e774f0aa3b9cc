package cqldoor

import (
	"context"
	"slices"

	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
)

// use is the statement that gives a connection a keyspace.
type use string

func (use) Prepare(context.Context, *statement.Call) (*statement.Signature, error) {
	return &statement.Signature{}, nil
}

func (u use) Execute(ctx context.Context, call *statement.Call) (*statement.Result, error) {
	if len(call.Values) > 0 {
		return nil, refusal.Invalid("Invalid amount of bind variables")
	}
	keyspace := string(u)
	if slices.Contains(virtualKeyspaces, keyspace) {
		return &statement.Result{Keyspace: keyspace}, nil
	}
	all, err := call.Core.Schema(ctx)
	if err != nil {
		return nil, err
	}
	found := all.Keyspace(keyspace)
	if found == nil {
		return nil, refusal.Invalid("Keyspace '%.80s' does not exist", keyspace)
	}
	// Unlike the statement's, this name keeps no request alive.
	return &statement.Result{Keyspace: found.Name}, nil
}
