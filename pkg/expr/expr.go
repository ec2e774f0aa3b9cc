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
func (b *Budget) Holds(condition *clusterv1.Expression, row schema.Row) (bool, error) {
	holds := b.holds(condition, row)
	return holds, b.err()
}

func (b *Budget) holds(condition *clusterv1.Expression, row schema.Row) bool {
	if !b.spend(1) {
		return false
	}
	args := condition.Args
	switch condition.Op {
	case clusterv1.Op_OP_AND:
		return !slices.ContainsFunc(args, func(arg *clusterv1.Expression) bool { return !b.holds(arg, row) })
	case clusterv1.Op_OP_OR:
		return slices.ContainsFunc(args, func(arg *clusterv1.Expression) bool { return b.holds(arg, row) })
	case clusterv1.Op_OP_NOT:
		return !b.holds(args[0], row)
	}

	left := b.evaluate(args[0], row)
	switch condition.Op {
	case clusterv1.Op_OP_EXISTS:
		return left != nil
	case clusterv1.Op_OP_EQUAL, clusterv1.Op_OP_IN:
		return slices.ContainsFunc(args[1:], func(arg *clusterv1.Expression) bool { return b.equal(left, b.evaluate(arg, row)) })
	case clusterv1.Op_OP_BETWEEN:
		return b.ordered(b.evaluate(args[1], row), left, true) && b.ordered(left, b.evaluate(args[2], row), true)
	}

	right := b.evaluate(args[1], row)
	switch condition.Op {
	case clusterv1.Op_OP_NOT_EQUAL:
		return !b.equal(left, right)
	case clusterv1.Op_OP_LESS, clusterv1.Op_OP_LESS_OR_EQUAL:
		return b.ordered(left, right, condition.Op == clusterv1.Op_OP_LESS_OR_EQUAL)
	case clusterv1.Op_OP_GREATER, clusterv1.Op_OP_GREATER_OR_EQUAL:
		return b.ordered(right, left, condition.Op == clusterv1.Op_OP_GREATER_OR_EQUAL)
	case clusterv1.Op_OP_BEGINS_WITH:
		return isString(left) && right != nil && b.pass(right, nil) && bytes.HasPrefix(left, right)
	case clusterv1.Op_OP_CONTAINS:
		return b.contains(left, right)
	default:
		return false
	}
}

// evaluate is Evaluate within a condition, where what cannot be computed is absent.
func (b *Budget) evaluate(operand *clusterv1.Expression, row schema.Row) value.Value {
	v, _ := b.Evaluate(operand, row)
	return v
}
