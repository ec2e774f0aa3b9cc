package where

import (
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/term"
)

// All is nil without tests.
func All(tests ...*clusterv1.Expression) *clusterv1.Expression {
	if len(tests) == 0 {
		return nil
	}
	return expr.Apply(clusterv1.Op_OP_AND, tests...)
}

// Any is false without tests.
func Any(tests ...*clusterv1.Expression) *clusterv1.Expression {
	if len(tests) == 0 {
		return expr.Apply(clusterv1.Op_OP_NOT, expr.Apply(clusterv1.Op_OP_EXISTS, expr.Literal(value.NewNull())))
	}
	return expr.Apply(clusterv1.Op_OP_OR, tests...)
}

var operations = map[syntax.Comparison]clusterv1.Op{
	syntax.Equal: clusterv1.Op_OP_EQUAL, syntax.NotEqual: clusterv1.Op_OP_NOT_EQUAL, syntax.Contains: clusterv1.Op_OP_CONTAINS,
	syntax.Less: clusterv1.Op_OP_LESS, syntax.LessOrEqual: clusterv1.Op_OP_LESS_OR_EQUAL,
	syntax.Greater: clusterv1.Op_OP_GREATER, syntax.GreaterOrEqual: clusterv1.Op_OP_GREATER_OR_EQUAL,
}

// Compare returns the test of an operand against a stored value, by anything but IN.
func Compare(operand *clusterv1.Expression, comparison syntax.Comparison, v value.Value) *clusterv1.Expression {
	if comparison == syntax.ContainsKey {
		return expr.Apply(clusterv1.Op_OP_EXISTS, expr.Apply(clusterv1.Op_OP_ELEMENT, operand, expr.Literal(v)))
	}
	return expr.Apply(operations[comparison], operand, expr.Literal(v))
}

// Filter tests what a read leaves open that goes by the partitions of the clause's Places, by their slices, or by neither. It may be nil.
func (w *Clause) Filter(s *term.Scope, byPartitions, bySlices bool) (*clusterv1.Expression, error) {
	if slices.ContainsFunc(w.filtered, func(r *relation) bool { return r.tuple && (r.comparison.Slice() || isIn(r) && len(r.columns) > 1) }) {
		return nil, refusal.Invalid("Multi-column slices and INs cannot be used for filtering")
	}
	relations := w.others
	if !byPartitions {
		relations = slices.Concat(w.partition, relations)
	}
	if !bySlices {
		relations = slices.Concat(w.clustering, relations)
	} else if w.leading < len(w.clustering) {
		relations = slices.Concat(w.clustering[w.leading:], relations)
	}
	tests := make([]*clusterv1.Expression, len(relations))
	for i, r := range relations {
		choices, err := r.values(s)
		if err != nil {
			return nil, err
		}
		if tests[i], err = r.test(s, choices); err != nil {
			return nil, err
		}
	}
	return All(tests...), nil
}

func (r *relation) test(s *term.Scope, choices [][]value.Value) (*clusterv1.Expression, error) {
	column := expr.Column(r.first().Name)
	switch {
	case r.key != nil:
		key, err := r.entryKey(s)
		return Compare(expr.Apply(clusterv1.Op_OP_ELEMENT, column, expr.Literal(key)), syntax.Equal, choices[0][0]), err
	case !r.exact():
		return r.compareTuple(0, choices[0]), nil
	case len(r.columns) == 1 && len(choices) > 0:
		in := expr.Apply(clusterv1.Op_OP_IN, column)
		for _, choice := range choices {
			in.Args = append(in.Args, expr.Literal(choice[0]))
		}
		return in, nil
	}
	tests := make([]*clusterv1.Expression, len(choices))
	for i, choice := range choices {
		tests[i] = expr.Apply(clusterv1.Op_OP_AND)
		for j, v := range choice {
			tests[i].Args = append(tests[i].Args, Compare(expr.Column(r.columns[j].Name), syntax.Equal, v))
		}
	}
	return Any(tests...), nil
}

// compareTuple tests the columns from one on, of which the first that differs from its value decides.
func (r *relation) compareTuple(i int, values []value.Value) *clusterv1.Expression {
	column := expr.Column(r.columns[i].Name)
	if i == len(values)-1 {
		return Compare(column, r.comparison, values[i])
	}
	strictly := syntax.Less
	if r.comparison.Lower() {
		strictly = syntax.Greater
	}
	return Any(Compare(column, strictly, values[i]), All(Compare(column, syntax.Equal, values[i]), r.compareTuple(i+1, values)))
}

func (r *relation) entryKey(s *term.Scope) (value.Value, error) {
	key, err := r.key.Required(s, r.first().Name)
	if err != nil {
		return nil, err
	}
	return layout.Store(r.first().Stored.Type.Elements[0], key)
}

// Lookup returns an index that has all the clause's rows under one term, and that term's fields. It is nil if a scan is as good, or
// is the only way.
func (w *Clause) Lookup(s *term.Scope) (*schema.Index, schema.Row, error) {
	if len(w.table.Indexes) == 0 || len(w.tokens) > 0 || w.Keyed() && w.Whole() {
		return nil, nil, nil
	}
	relations := slices.Concat(w.others, w.clustering[w.leading:])
	if !w.Keyed() {
		relations = slices.Concat(w.others, w.clustering)
	}
	// An index has no entry for a partition that has nothing but statics.
	if !w.Keyed() && !w.table.Stored.HasStatics {
		relations = slices.Concat(relations, w.partition)
	}
	for _, r := range relations {
		for _, ix := range w.table.Indexes {
			if ix.Stored != nil && !ix.Stored.Building() && !r.comparison.Slice() && serves(ix, r) {
				return r.lookup(s, ix)
			}
		}
	}
	return nil, nil, nil
}

func (r *relation) lookup(s *term.Scope, ix *layout.Index) (_ *schema.Index, key schema.Row, _ error) {
	choices, err := r.values(s)
	if err != nil {
		return nil, nil, err
	}
	values := choices[0][max(slices.Index(r.columns, ix.Column), 0):][:1]
	if r.key != nil {
		entryKey, err := r.entryKey(s)
		if values = []value.Value{entryKey, values[0]}; err != nil {
			return nil, nil, err
		}
	}
	for i, column := range ix.Stored.Keys[0].Columns {
		key = append(key, schema.Field{Name: column.Name, Value: values[i]})
	}
	return ix.Stored, key, nil
}
