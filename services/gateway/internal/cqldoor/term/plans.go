package term

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
)

// Plans keeps what a statement compiles to, for the last version of its table that it has met.
type Plans[P any] struct {
	latest atomic.Pointer[Plan[P]]
}

// Plan is immutable.
type Plan[P any] struct {
	Steps     P
	Table     *layout.Table
	Variables []Variable
	// promised is set if a driver has been told of the variables.
	promised bool
}

// For returns the plan for a definition. With promise, its variables are the ones that every later plan must have.
func (p *Plans[P]) For(ctx context.Context, call *statement.Call, stored *schema.Table, promise bool, compile func(*Compiler) (P, error)) (*Plan[P], error) {
	last := p.latest.Load()
	if last != nil && last.Table.Stored.Id == stored.Id && last.Table.Stored.Version == stored.Version && !promise {
		return last, nil
	}
	c := &Compiler{Table: call.Layout(stored), UserTypes: statement.UserTypes(ctx, call.Core, stored.Definition.Keyspace)}
	steps, err := compile(c)
	if err != nil {
		return nil, err
	}
	plan := &Plan[P]{steps, c.Table, c.Variables, promise || last != nil && last.promised}
	if !promise && plan.promised && !slices.EqualFunc(last.Variables, c.Variables, func(a, b Variable) bool { return cqltype.Same(a.Type, b.Type) }) {
		return nil, refusal.New(refusal.Unprepared, "the types of the statement's variables have changed")
	}
	p.latest.Store(plan)
	return plan, nil
}

// Signature describes the variables of a statement that has so many markers. Their table is nil if they have several.
func Signature(markers int, variables []Variable, table *layout.Table) *statement.Signature {
	signature := &statement.Signature{Variables: make([]statement.Column, markers)}
	byColumn := map[string]int{}
	for _, variable := range variables {
		signature.Variables[variable.Marker] = variable.Column
		if variable.Whole == nil {
			continue
		}
		if marker, seen := byColumn[variable.Whole.Name]; !seen || marker < variable.Marker {
			byColumn[variable.Whole.Name] = variable.Marker
		}
	}
	if table == nil {
		return signature
	}
	for _, column := range table.Partition {
		marker, bound := byColumn[column.Name]
		if !bound {
			return &statement.Signature{Variables: signature.Variables}
		}
		signature.PartitionKey = append(signature.PartitionKey, marker)
	}
	return signature
}
