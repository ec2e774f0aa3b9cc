// Package expr is the one evaluator of the expression tree that every door compiles to.
package expr

import (
	"bytes"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

// Holds reports whether a condition is true of a row. The gateway has checked the tree's shape.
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

// evaluate returns an operand's value, which is absent if its path leads nowhere.
func evaluate(operand *clusterv1.Expression, row schema.Row) value.Value {
	switch operand.Op {
	case clusterv1.Op_OP_VALUE:
		return operand.Value
	case clusterv1.Op_OP_COLUMN:
		return row.Get(operand.Column)
	case clusterv1.Op_OP_ELEMENT:
		return element(evaluate(operand.Args[0], row), evaluate(operand.Args[1], row))
	default:
		return nil
	}
}

func element(container, key value.Value) value.Value {
	switch container.Kind() {
	case value.Map:
		for candidate, v := range container.Entries() {
			if value.Equal(candidate, key) {
				return v
			}
		}
	case value.List, value.Tuple:
		position := int64(0)
		for v := range container.Elements() {
			if key.Kind() == value.Bigint && position == key.Integer() {
				return v
			}
			position++
		}
	}
	return nil
}
