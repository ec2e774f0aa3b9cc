// Package expr is the one evaluator of the expression tree that every door compiles to.
package expr

import (
	"bytes"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

// Holds reports whether a condition is true of a row. The tree must have passed a Check.
func Holds(condition *clusterv1.Expression, row schema.Row) bool {
	args := condition.Args
	switch condition.Op {
	case clusterv1.Op_OP_AND:
		return !slices.ContainsFunc(args, func(arg *clusterv1.Expression) bool { return !Holds(arg, row) })
	case clusterv1.Op_OP_OR:
		return slices.ContainsFunc(args, func(arg *clusterv1.Expression) bool { return Holds(arg, row) })
	case clusterv1.Op_OP_NOT:
		return !Holds(args[0], row)
	}

	left := evaluate(args[0], row)
	switch condition.Op {
	case clusterv1.Op_OP_EXISTS:
		return left != nil
	case clusterv1.Op_OP_EQUAL, clusterv1.Op_OP_IN:
		return slices.ContainsFunc(args[1:], func(arg *clusterv1.Expression) bool { return equal(left, evaluate(arg, row)) })
	case clusterv1.Op_OP_BETWEEN:
		return ordered(evaluate(args[1], row), left, true) && ordered(left, evaluate(args[2], row), true)
	}

	right := evaluate(args[1], row)
	switch condition.Op {
	case clusterv1.Op_OP_NOT_EQUAL:
		return !equal(left, right)
	case clusterv1.Op_OP_LESS, clusterv1.Op_OP_LESS_OR_EQUAL:
		return ordered(left, right, condition.Op == clusterv1.Op_OP_LESS_OR_EQUAL)
	case clusterv1.Op_OP_GREATER, clusterv1.Op_OP_GREATER_OR_EQUAL:
		return ordered(right, left, condition.Op == clusterv1.Op_OP_GREATER_OR_EQUAL)
	case clusterv1.Op_OP_BEGINS_WITH:
		return isString(left) && right != nil && bytes.HasPrefix(left, right)
	case clusterv1.Op_OP_CONTAINS:
		return contains(left, right)
	default:
		return false
	}
}

// evaluate is Evaluate within a condition, where what cannot be computed is absent.
func evaluate(operand *clusterv1.Expression, row schema.Row) value.Value {
	v, _ := Evaluate(operand, row)
	return v
}
