package ddl

import (
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/term"
)

type expression = clusterv1.Expression

func apply(op clusterv1.Op, args ...*expression) *expression { return &expression{Op: op, Args: args} }

// operators has, for each comparison, the one for a tuple's last column and the one for any before it.
var operators = map[syntax.Comparison][2]clusterv1.Op{
	syntax.Less:           {clusterv1.Op_OP_LESS, clusterv1.Op_OP_LESS},
	syntax.LessOrEqual:    {clusterv1.Op_OP_LESS_OR_EQUAL, clusterv1.Op_OP_LESS},
	syntax.Greater:        {clusterv1.Op_OP_GREATER, clusterv1.Op_OP_GREATER},
	syntax.GreaterOrEqual: {clusterv1.Op_OP_GREATER_OR_EQUAL, clusterv1.Op_OP_GREATER},
}

// viewFilter returns nil for a view of all rows. IS NOT NULL adds nothing: a view never has a row that lacks a column of
// its key, and Cassandra ignores it of any other column.
func (p *planner) viewFilter(base *layout.Table, s *syntax.CreateView) (*expression, error) {
	var all []*expression
	earlier := map[*layout.Column][]syntax.Comparison{}
	for _, r := range s.Where {
		columns, err := restricted(base, r)
		if err != nil {
			return nil, err
		}
		if r.Comparison == syntax.NotNull {
			continue
		}
		for _, other := range earlier[columns[0]] {
			if !other.Slice() || !r.Comparison.Slice() || other.Lower() == r.Comparison.Lower() {
				return nil, refusal.Invalid("%s cannot be restricted by more than one relation, except for a lower and an upper bound", columns[0].Name)
			}
		}
		earlier[columns[0]] = append(earlier[columns[0]], r.Comparison)
		e, err := p.relation(base, columns, r)
		if err != nil {
			return nil, err
		}
		all = append(all, e)
	}
	if all == nil {
		return nil, nil
	}
	return apply(clusterv1.Op_OP_AND, all...), nil
}

// restricted returns the columns of a relation that a view may have.
func restricted(base *layout.Table, r *syntax.Relation) (columns []*layout.Column, _ error) {
	if r.Operand.Has(syntax.Marker) {
		return nil, refusal.Invalid("Bind variables are not allowed in CREATE MATERIALIZED VIEW statements")
	}
	if r.Token || r.Key != nil || !r.Comparison.Slice() && !slices.Contains([]syntax.Comparison{syntax.Equal, syntax.In, syntax.NotNull}, r.Comparison) {
		return nil, refusal.Invalid("A materialized view restricts whole columns, by IS NOT NULL, =, IN, <, <=, > or >=")
	}
	names := r.Columns
	if names == nil {
		names = []string{r.Column}
	}
	for i, name := range names {
		c := declared(base, name)
		switch {
		case c == nil:
			return nil, undefined(base, name)
		case !c.InKey() && r.Comparison != syntax.NotNull:
			return nil, refusal.Invalid("Non-primary key columns can only be restricted with 'IS NOT NULL' (got: %s restricted illegally)", name)
		case r.Columns != nil && (c.Role != layout.Clustering || i > 0 && c.Position != columns[0].Position+i):
			return nil, refusal.Invalid("Multi-column relations can only be applied to clustering columns, in their order")
		}
		columns = append(columns, c)
	}
	return columns, nil
}

func (p *planner) relation(base *layout.Table, columns []*layout.Column, r *syntax.Relation) (*expression, error) {
	choices := []*syntax.Term{r.Operand}
	if r.Comparison == syntax.In {
		choices = r.Operand.Args
	}
	if len(choices) == 0 {
		return apply(clusterv1.Op_OP_NOT, apply(clusterv1.Op_OP_EXISTS, columnOperand(columns[0]))), nil
	}
	either := apply(clusterv1.Op_OP_OR)
	for _, choice := range choices {
		terms := []*syntax.Term{choice}
		if r.Columns != nil {
			terms = choice.Args
		}
		if len(terms) != len(columns) {
			return nil, refusal.Invalid("Expected %d elements in value tuple, but got %d", len(columns), len(terms))
		}
		// The last column is compared first, and each one before it decides unless it is equal.
		var rest *expression
		for i, c := range slices.Backward(columns) {
			v, err := p.constant(base, c, terms[i])
			if err != nil {
				return nil, err
			}
			rest = compare(columnOperand(c), r.Comparison, v, rest)
		}
		either.Args = append(either.Args, rest)
	}
	return either, nil
}

// compare takes the comparison of the columns that follow in a tuple, or nil.
func compare(column *expression, by syntax.Comparison, v, rest *expression) *expression {
	equal := apply(clusterv1.Op_OP_EQUAL, column, v)
	if rest != nil {
		equal = apply(clusterv1.Op_OP_AND, equal, rest)
	}
	switch {
	case !by.Slice():
		return equal
	case rest == nil:
		return apply(operators[by][0], column, v)
	default:
		return apply(clusterv1.Op_OP_OR, apply(operators[by][1], column, v), equal)
	}
}

func columnOperand(c *layout.Column) *expression {
	return &expression{Op: clusterv1.Op_OP_COLUMN, Column: c.Name}
}

func (p *planner) constant(base *layout.Table, c *layout.Column, written *syntax.Term) (*expression, error) {
	compiled, err := (&term.Compiler{Table: base, UserTypes: p.types}).Compile(written, term.Into(c))
	if err != nil {
		return nil, err
	}
	v, err := compiled.Required(&term.Scope{Now: p.call.Now}, c.Name)
	if err == nil {
		v, err = layout.Store(c.Stored.Type, v)
	}
	return &expression{Op: clusterv1.Op_OP_VALUE, Value: v}, err
}
