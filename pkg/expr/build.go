package expr

import (
	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/value"
)

// Literal returns a value as an operand.
func Literal(v value.Value) *clusterv1.Expression {
	return &clusterv1.Expression{Op: clusterv1.Op_OP_VALUE, Value: v}
}

// Column returns a column as an operand.
func Column(name string) *clusterv1.Expression {
	return &clusterv1.Expression{Op: clusterv1.Op_OP_COLUMN, Column: name}
}

// Apply returns an operator over its operands.
func Apply(op clusterv1.Op, operands ...*clusterv1.Expression) *clusterv1.Expression {
	return &clusterv1.Expression{Op: op, Args: operands}
}
