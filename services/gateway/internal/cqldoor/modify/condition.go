package modify

import (
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/edit"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/term"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/where"
)

// condition is one of an IF.
type condition struct {
	column *layout.Column
	part
	comparison syntax.Comparison
	// choices takes the place of operand in an IN.
	operand *term.Term
	choices *term.Choices
}

func compileCondition(c *term.Compiler, written *syntax.Relation) (_ *condition, err error) {
	column, err := c.Table.Column(written.Column)
	if err != nil {
		return nil, err
	}
	if column == c.Table.Attributes {
		return nil, errAttributes(column)
	}
	compiled, t := &condition{column: column, comparison: written.Comparison}, column.Type
	if compiled.part, err = compilePart(c, column, written.Target); err != nil {
		return nil, err
	}
	switch contains := written.Comparison == syntax.Contains; {
	case t.Kind == value.Set && written.Key != nil:
		return nil, refusal.Invalid("Invalid element access syntax for set column %s", column.Name)
	case written.Comparison.Slice() && compiled.receiver.Type.Holds(value.Duration):
		return nil, refusal.Invalid("Slice conditions ( %s ) are not supported on durations", written.Comparison)
	case contains && t.Collection():
		compiled.receiver, compiled.stored = term.ValueOf(column.Name, t), compiled.stored.Elements[len(t.Elements)-1]
	case written.Comparison == syntax.ContainsKey && t.Kind == value.Map:
		compiled.receiver, compiled.stored = term.KeyOf(column.Name, t), compiled.stored.Elements[0]
	case contains || written.Comparison == syntax.ContainsKey:
		return nil, refusal.Invalid("Cannot use %s on column %s of type %s", written.Comparison, column.Name, cqltype.Name(t))
	}
	if written.Comparison == syntax.In {
		compiled.choices, err = c.Choices(written.Operand, compiled.receiver, c.Compile)
	} else {
		compiled.operand, err = c.Compile(written.Operand, compiled.receiver)
	}
	return compiled, err
}

func (c *condition) test(s *term.Scope) (*clusterv1.Expression, error) {
	subject := expr.Column(c.column.Name)
	if !c.whole() {
		step, err := c.step(s, c.column)
		if err != nil {
			return nil, err
		}
		subject = expr.Apply(clusterv1.Op_OP_ELEMENT, subject, expr.Literal(step))
	}
	if c.choices == nil {
		v, err := c.operand.Value(s)
		if err != nil {
			return nil, err
		}
		return c.compare(subject, c.comparison, v)
	}
	values, err := c.choices.Values(s, c.column.Name)
	values = slices.DeleteFunc(values, term.IsUnset)
	tests := make([]*clusterv1.Expression, len(values))
	for i := 0; i < len(values) && err == nil; i++ {
		tests[i], err = c.compare(subject, syntax.Equal, values[i])
	}
	return where.Any(tests...), err
}

func (c *condition) compare(subject *clusterv1.Expression, comparison syntax.Comparison, v value.Value) (*clusterv1.Expression, error) {
	// A collection that is not frozen is null when it is empty.
	if t := c.receiver.Type; t.Collection() && !t.Frozen && v.Kind() == t.Kind && v.Len() == 0 {
		v = nil
	}
	if v == nil && (comparison == syntax.Equal || comparison == syntax.NotEqual) {
		present := exists(subject)
		if c.field != nil {
			present = where.All(present, where.Compare(subject, syntax.NotEqual, value.NewNull()))
		}
		if comparison == syntax.Equal {
			return expr.Apply(clusterv1.Op_OP_NOT, present), nil
		}
		return present, nil
	}
	if err := term.Require(v, c.column.Name); err != nil {
		return nil, err
	}
	v, err := layout.Store(c.stored, v)
	return where.Compare(subject, comparison, v), err
}

func exists(operand *clusterv1.Expression) *clusterv1.Expression {
	return expr.Apply(clusterv1.Op_OP_EXISTS, operand)
}

// checks returns the edits that test a modification's conditions: on its row, on its partition's statics, or both.
func (p *plan) checks(s *term.Scope, key schema.Row) (checks []*clusterv1.Edit, _ error) {
	var ofRow, ofStatics []*clusterv1.Expression
	for _, c := range p.conditions {
		test, err := c.test(s)
		if err != nil {
			return nil, err
		}
		if c.column.Role == layout.Static {
			ofStatics = append(ofStatics, test)
		} else {
			ofRow = append(ofRow, test)
		}
	}
	if (p.IfExists || p.IfNotExists) && p.ofStatics {
		ofStatics = append(ofStatics, p.existence(slices.DeleteFunc(slices.Clone(p.table.Columns), func(c *layout.Column) bool { return c.Role != layout.Static })))
	} else if p.IfExists || p.IfNotExists {
		ofRow = append(ofRow, p.existence(p.table.Partition[:1])) // A condition sees no key without a row.
	}
	if ofStatics != nil {
		checks = append(checks, &clusterv1.Edit{Operation: clusterv1.Operation_OPERATION_CHECK, Row: edit.Fields(key[:len(p.table.Partition)]), Condition: where.All(ofStatics...)})
	}
	if ofRow != nil {
		checks = append(checks, &clusterv1.Edit{Operation: clusterv1.Operation_OPERATION_CHECK, Row: edit.Fields(key), Condition: where.All(ofRow...)})
	}
	return checks, nil
}

// existence tests that any of some columns exists or, for IF NOT EXISTS, that none does.
func (p *plan) existence(columns []*layout.Column) *clusterv1.Expression {
	tests := make([]*clusterv1.Expression, len(columns))
	for i, column := range columns {
		tests[i] = exists(expr.Column(column.Name))
	}
	if p.IfNotExists {
		return expr.Apply(clusterv1.Op_OP_NOT, where.Any(tests...))
	}
	return where.Any(tests...)
}
