package expression

import (
	"maps"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
)

// KeyCondition compares a top-level attribute with values.
type KeyCondition struct {
	Name   string
	Op     clusterv1.Op
	Values []value.Value
}

var mirrored = map[clusterv1.Op]clusterv1.Op{
	clusterv1.Op_OP_EQUAL: clusterv1.Op_OP_EQUAL,
	clusterv1.Op_OP_LESS:  clusterv1.Op_OP_GREATER, clusterv1.Op_OP_LESS_OR_EQUAL: clusterv1.Op_OP_GREATER_OR_EQUAL,
	clusterv1.Op_OP_GREATER: clusterv1.Op_OP_LESS, clusterv1.Op_OP_GREATER_OR_EQUAL: clusterv1.Op_OP_LESS_OR_EQUAL,
}

// AsKeyCondition reports false unless the condition is one that a key could be looked up by, or an IN.
func AsKeyCondition(condition Tree) (KeyCondition, bool) {
	op, operands := condition.Op, condition.Args
	reversed, isComparison := mirrored[op]
	switch {
	case isComparison && operands[0].Op == clusterv1.Op_OP_VALUE:
		op, operands = reversed, []Tree{operands[1], operands[0]}
	case !isComparison && op != clusterv1.Op_OP_BETWEEN && op != clusterv1.Op_OP_BEGINS_WITH && op != clusterv1.Op_OP_IN:
		return KeyCondition{}, false
	}
	key := KeyCondition{Name: operands[0].Column, Op: op}
	for _, operand := range operands[1:] {
		if key.Values = append(key.Values, operand.Value); operand.Op != clusterv1.Op_OP_VALUE {
			return key, false
		}
	}
	return key, operands[0].Op == clusterv1.Op_OP_COLUMN
}

// KeyConditions compiles a KeyConditionExpression, or else the legacy KeyConditions.
func (s *Scope) KeyConditions(source *string, legacy map[string]shape.Condition) (keys []KeyCondition) {
	if source == nil && legacy == nil {
		s.refuse("Either the KeyConditions or KeyConditionExpression parameter must be specified in the request.")
	}
	for _, name := range slices.Sorted(maps.Keys(legacy)) {
		tree := s.legacyCondition(name, legacy[name])
		if s.err != nil {
			return nil
		}
		key, ok := AsKeyCondition(tree)
		if keys = append(keys, key); !ok || key.Op == clusterv1.Op_OP_IN {
			s.refuse("Attempted conditional constraint is not an indexable operation")
		}
	}

	var tree Tree
	var operator string
	if !s.parse("KeyConditionExpression", source, func(p *parser) { tree = p.asCondition(p.disjunction()); operator = p.keyOperator }) {
		return keys
	}
	if operator == "size" {
		s.refuse("KeyConditionExpressions cannot contain nested operations")
	} else if operator != "" {
		s.refuse("Invalid operator used in KeyConditionExpression: %s", operator)
	}
	for _, conjunct := range Conjuncts(tree) {
		key, ok := AsKeyCondition(conjunct)
		if !ok {
			s.refuse("%s", whyNoKey(conjunct))
		} else if slices.ContainsFunc(keys, func(other KeyCondition) bool { return other.Name == key.Name }) {
			s.refuse("KeyConditionExpressions must only contain one condition per key")
		}
		keys = append(keys, key)
	}
	return keys
}

func whyNoKey(condition Tree) string {
	attributes := 0
	for _, operand := range condition.Args {
		if operand.Op == clusterv1.Op_OP_ELEMENT {
			return "KeyConditionExpressions cannot have conditions on nested attributes"
		} else if operand.Op != clusterv1.Op_OP_VALUE {
			attributes++
		}
	}
	switch attributes {
	case 0:
		return "Invalid condition in KeyConditionExpression: No key attribute specified"
	case 1:
		return "Invalid condition in KeyConditionExpression: the operator must have the key attribute as its first operand"
	default:
		return "Invalid condition in KeyConditionExpression: Multiple attribute names used in one condition"
	}
}
