package expression

import (
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/value"
)

// Tree is a condition or an operand. The functions here give the evaluator's operators DynamoDB's meaning.
type Tree = *clusterv1.Expression

// Comparators has the operators that are written as symbols.
var Comparators = map[string]clusterv1.Op{
	"=": clusterv1.Op_OP_EQUAL, "<>": clusterv1.Op_OP_NOT_EQUAL, "<": clusterv1.Op_OP_LESS, "<=": clusterv1.Op_OP_LESS_OR_EQUAL,
	">": clusterv1.Op_OP_GREATER, ">=": clusterv1.Op_OP_GREATER_OR_EQUAL,
}

// Join returns the AND or the OR of some conditions, or nil of none. It is flat however they were grouped,
// since programs nest each condition that they add.
func Join(op clusterv1.Op, conditions ...Tree) Tree {
	var flat []Tree
	for _, condition := range conditions {
		if condition.Op == op {
			flat = append(flat, condition.Args...)
		} else {
			flat = append(flat, condition)
		}
	}
	switch len(flat) {
	case 0:
		return nil
	case 1:
		return flat[0]
	default:
		return expr.Apply(op, flat...)
	}
}

// Not negates a condition.
func Not(condition Tree) Tree {
	if condition.Op == clusterv1.Op_OP_NOT {
		return condition.Args[0]
	}
	return expr.Apply(clusterv1.Op_OP_NOT, condition)
}

// Exists is true if an operand leads somewhere.
func Exists(operand Tree) Tree { return expr.Apply(clusterv1.Op_OP_EXISTS, operand) }

func ordering(op clusterv1.Op) bool {
	return op >= clusterv1.Op_OP_LESS && op <= clusterv1.Op_OP_BETWEEN
}

// Compare returns a comparison, BETWEEN or IN. Only strings, numbers and binaries have an order.
func Compare(op clusterv1.Op, operands ...Tree) Tree {
	comparison := &clusterv1.Expression{Op: op, Args: operands, Lenient: true}
	scalar := func(operand Tree) bool { return operand.Value != nil && dynamojson.TypeOf(operand.Value).Scalar() }
	if !ordering(op) || slices.ContainsFunc(operands, scalar) {
		return comparison
	}
	unordered := ofKinds(operands[0], value.Boolean.String(), value.Null.String(), value.List.String(), value.Map.String())
	isSet := expr.Apply(clusterv1.Op_OP_BEGINS_WITH, expr.Apply(clusterv1.Op_OP_KIND, operands[0]), expr.Literal(Field(value.Set.String())))
	return expr.Apply(clusterv1.Op_OP_AND, comparison, Not(unordered), Not(isSet))
}

// Contains is false of a map.
func Contains(container, part Tree) Tree {
	return expr.Apply(clusterv1.Op_OP_AND, expr.Apply(clusterv1.Op_OP_CONTAINS, container, part), Not(ofKinds(container, value.Map.String())))
}

// HasType is true if an operand is shown as of that type.
func HasType(operand Tree, of dynamojson.Type) Tree {
	var kinds []string
	for kind := value.Null; kind <= value.Tuple; kind++ {
		if shown := dynamojson.TypeOfKind(kind); shown == of && kind != value.Set {
			kinds = append(kinds, kind.String())
		} else if shown+"S" == of {
			kinds = append(kinds, "set<"+kind.String()+">")
		}
	}
	return ofKinds(operand, kinds...)
}

func ofKinds(operand Tree, kinds ...string) Tree {
	in := expr.Apply(clusterv1.Op_OP_IN, expr.Apply(clusterv1.Op_OP_KIND, operand))
	for _, kind := range kinds {
		in.Args = append(in.Args, expr.Literal(Field(kind)))
	}
	return in
}

// TypeNamed returns the type that a value names, if it does.
func TypeNamed(v value.Value) (dynamojson.Type, bool) {
	if v.Kind() != value.Text {
		return "", false
	}
	of := dynamojson.Type(v.Bytes())
	return of, slices.Contains(dynamojson.Types, of)
}

// Conjuncts returns the conditions that must all be true for one, which may be nil, to be.
func Conjuncts(condition Tree) []Tree {
	switch {
	case condition == nil:
		return nil
	case condition.Op == clusterv1.Op_OP_AND:
		return condition.Args
	default:
		return []Tree{condition}
	}
}
