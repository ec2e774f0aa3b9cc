package grpcdoor

import (
	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
)

var operators = map[hengev1.Operator]clusterv1.Op{
	hengev1.Operator_OPERATOR_EQUAL:            clusterv1.Op_OP_EQUAL,
	hengev1.Operator_OPERATOR_NOT_EQUAL:        clusterv1.Op_OP_NOT_EQUAL,
	hengev1.Operator_OPERATOR_LESS:             clusterv1.Op_OP_LESS,
	hengev1.Operator_OPERATOR_LESS_OR_EQUAL:    clusterv1.Op_OP_LESS_OR_EQUAL,
	hengev1.Operator_OPERATOR_GREATER:          clusterv1.Op_OP_GREATER,
	hengev1.Operator_OPERATOR_GREATER_OR_EQUAL: clusterv1.Op_OP_GREATER_OR_EQUAL,
	hengev1.Operator_OPERATOR_BETWEEN:          clusterv1.Op_OP_BETWEEN,
	hengev1.Operator_OPERATOR_IN:               clusterv1.Op_OP_IN,
	hengev1.Operator_OPERATOR_EXISTS:           clusterv1.Op_OP_EXISTS,
	hengev1.Operator_OPERATOR_BEGINS_WITH:      clusterv1.Op_OP_BEGINS_WITH,
	hengev1.Operator_OPERATOR_CONTAINS:         clusterv1.Op_OP_CONTAINS,
}

var functions = map[hengev1.Function]clusterv1.Op{
	hengev1.Function_FUNCTION_ADD:       clusterv1.Op_OP_ADD,
	hengev1.Function_FUNCTION_SUBTRACT:  clusterv1.Op_OP_SUBTRACT,
	hengev1.Function_FUNCTION_SIZE:      clusterv1.Op_OP_SIZE,
	hengev1.Function_FUNCTION_IF_ABSENT: clusterv1.Op_OP_IF_ABSENT,
	hengev1.Function_FUNCTION_CONCAT:    clusterv1.Op_OP_CONCAT,
}

func (t *translation) optionalCondition(condition *hengev1.Condition) *clusterv1.Expression {
	if condition == nil {
		return nil
	}
	return t.condition(condition, 0)
}

// condition translates one that lies inside depth others.
func (t *translation) condition(condition *hengev1.Condition, depth int) *clusterv1.Expression {
	if depth > limits.Nesting {
		t.fail(errTooDeep)
		return nil
	}
	joined := func(op clusterv1.Op, parts ...*hengev1.Condition) *clusterv1.Expression {
		e := &clusterv1.Expression{Op: op}
		for _, part := range parts {
			e.Args = append(e.Args, t.condition(part, depth+1))
		}
		return e
	}
	switch kind := condition.GetKind().(type) {
	case *hengev1.Condition_All:
		return joined(clusterv1.Op_OP_AND, kind.All.Conditions...)
	case *hengev1.Condition_Any:
		return joined(clusterv1.Op_OP_OR, kind.Any.Conditions...)
	case *hengev1.Condition_Negation:
		return joined(clusterv1.Op_OP_NOT, kind.Negation)
	case *hengev1.Condition_Comparison:
		return t.comparison(kind.Comparison, depth)
	default:
		t.fail(fault.New(fault.InvalidRequest, "a condition needs one of comparison, all, any and negation"))
		return nil
	}
}

func (t *translation) comparison(comparison *hengev1.Comparison, depth int) *clusterv1.Expression {
	op, ok := operators[comparison.Operator]
	if !ok {
		t.fail(fault.New(fault.InvalidRequest, "a comparison needs an operator, such as OPERATOR_EQUAL"))
	}
	e := &clusterv1.Expression{Op: op, Args: []*clusterv1.Expression{t.operand(comparison.Left, depth)}}
	for _, operand := range comparison.Right {
		e.Args = append(e.Args, t.operand(operand, depth))
	}
	return e
}

func (t *translation) operand(operand *hengev1.Operand, depth int) *clusterv1.Expression {
	switch kind := operand.GetKind().(type) {
	case *hengev1.Operand_Value:
		return expr.Literal(t.value(kind.Value, ""))
	case *hengev1.Operand_Path:
		return t.path(kind.Path)
	case *hengev1.Operand_Computed:
		return t.computed(kind.Computed, depth+1)
	default:
		t.fail(fault.New(fault.InvalidRequest, "an operand needs one of path, value and computed"))
		return nil
	}
}

func (t *translation) computed(computed *hengev1.Computed, depth int) *clusterv1.Expression {
	if depth > limits.Nesting {
		t.fail(errTooDeep)
		return nil
	}
	op, ok := functions[computed.Function]
	if !ok {
		t.fail(fault.New(fault.InvalidRequest, "a computed operand needs a function, such as FUNCTION_ADD"))
	}
	e := &clusterv1.Expression{Op: op}
	for _, operand := range computed.Operands {
		e.Args = append(e.Args, t.operand(operand, depth))
	}
	return e
}

func (t *translation) path(path *hengev1.Path) *clusterv1.Expression {
	e := expr.Column(path.Column)
	for _, key := range t.steps(path.Steps) {
		e = expr.Apply(clusterv1.Op_OP_ELEMENT, e, expr.Literal(key))
	}
	return e
}

// steps returns the map keys and list positions of a path.
func (t *translation) steps(steps []*hengev1.Step) (path [][]byte) {
	if len(steps) > limits.Nesting {
		t.fail(errTooDeep)
		return nil
	}
	for _, step := range steps {
		var key value.Value
		var err error
		switch kind := step.Kind.(type) {
		case *hengev1.Step_Field:
			key, err = value.NewText(kind.Field)
		case *hengev1.Step_Index:
			key, err = value.NewInteger(value.Bigint, int64(kind.Index))
		default:
			err = fault.New(fault.InvalidRequest, "a path's step needs a field or an index")
		}
		t.fail(err)
		path = append(path, key)
	}
	return path
}
