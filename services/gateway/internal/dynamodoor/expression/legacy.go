package expression

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
)

type legacyOperator struct {
	least, most int
	takes       func(dynamojson.Type) bool
	// build is given the attribute, and then the values.
	build func(operands ...Tree) Tree
}

func comparing(op clusterv1.Op) func(...Tree) Tree {
	return func(operands ...Tree) Tree { return Compare(op, operands...) }
}

func anyType(dynamojson.Type) bool { return true }

func containable(of dynamojson.Type) bool {
	return !of.Set() && of != dynamojson.List && of != dynamojson.Map
}

var legacyOperators = map[string]legacyOperator{
	"EQ":       {1, 1, anyType, comparing(clusterv1.Op_OP_EQUAL)},
	"NE":       {1, 1, anyType, comparing(clusterv1.Op_OP_NOT_EQUAL)},
	"LT":       {1, 1, dynamojson.Type.Scalar, comparing(clusterv1.Op_OP_LESS)},
	"LE":       {1, 1, dynamojson.Type.Scalar, comparing(clusterv1.Op_OP_LESS_OR_EQUAL)},
	"GT":       {1, 1, dynamojson.Type.Scalar, comparing(clusterv1.Op_OP_GREATER)},
	"GE":       {1, 1, dynamojson.Type.Scalar, comparing(clusterv1.Op_OP_GREATER_OR_EQUAL)},
	"BETWEEN":  {2, 2, dynamojson.Type.Scalar, comparing(clusterv1.Op_OP_BETWEEN)},
	"IN":       {1, math.MaxInt, dynamojson.Type.Scalar, comparing(clusterv1.Op_OP_IN)},
	"NOT_NULL": {0, 0, anyType, func(operands ...Tree) Tree { return Exists(operands[0]) }},
	"NULL":     {0, 0, anyType, func(operands ...Tree) Tree { return Not(Exists(operands[0])) }},
	"CONTAINS": {1, 1, containable, func(operands ...Tree) Tree { return Contains(operands[0], operands[1]) }},
	"NOT_CONTAINS": {1, 1, containable, func(operands ...Tree) Tree {
		return Join(clusterv1.Op_OP_AND, Exists(operands[0]), Not(Contains(operands[0], operands[1])))
	}},
	"BEGINS_WITH": {1, 1, conditionFunctions["begins_with"].takes, func(operands ...Tree) Tree { return expr.Apply(clusterv1.Op_OP_BEGINS_WITH, operands...) }},
}

func (s *Scope) refuseParameter(format string, args ...any) {
	s.refuse(dynamojson.BadParameter+format, args...)
}

// Filter compiles a QueryFilter or a ScanFilter, whose conditions an operator joins. It returns nil for none.
func (s *Scope) Filter(conditions map[string]shape.Condition, operator string) Tree {
	if operator != "" && len(conditions) == 0 {
		s.refuse("ConditionalOperator cannot be used without Filter or Expected")
	}
	if len(conditions) == 0 {
		return nil
	}
	var trees []Tree
	for _, name := range slices.Sorted(maps.Keys(conditions)) {
		trees = append(trees, s.legacyCondition(name, conditions[name]))
	}
	switch {
	case s.err != nil:
		return nil
	case operator == "OR":
		return Join(clusterv1.Op_OP_OR, trees...)
	default:
		return Join(clusterv1.Op_OP_AND, trees...)
	}
}

func (s *Scope) legacyCondition(name string, c shape.Condition) Tree {
	operator, values := legacyOperators[c.ComparisonOperator], c.AttributeValueList
	if len(values) < operator.least || len(values) > operator.most {
		s.refuseParameter("Invalid number of argument(s) for the %s ComparisonOperator", c.ComparisonOperator)
	}
	operands := []Tree{Path{Name: name}.Operand()}
	for _, v := range values {
		if operands = append(operands, expr.Literal(v)); v.Kind() != values[0].Kind() {
			s.refuseParameter("AttributeValues inside AttributeValueList must be of same type")
		} else if !operator.takes(dynamojson.TypeOf(v)) {
			s.refuseParameter("ComparisonOperator %s is not valid for %s AttributeValue type", c.ComparisonOperator, dynamojson.TypeOf(v))
		}
	}
	if s.err != nil {
		return nil
	}
	if c.ComparisonOperator == "BETWEEN" && value.Compare(values[0], values[1]) > 0 {
		s.refuse("The BETWEEN condition was provided a range where the lower bound is greater than the upper bound")
	}
	return operator.build(operands...)
}

// Expected compiles the legacy condition of a write.
func (s *Scope) Expected(expected map[string]shape.ExpectedAttributeValue, operator string) Tree {
	if expected == nil {
		return s.Filter(nil, operator)
	}
	conditions := make(map[string]shape.Condition, len(expected))
	for name, e := range expected {
		values, absent := e.AttributeValueList, e.Exists != nil && !*e.Exists
		if e.Value != nil {
			values = []value.Value{e.Value}
		}
		switch {
		case e.Value != nil && e.AttributeValueList != nil:
			s.refuseParameter("Value and AttributeValueList cannot be used together for Attribute: %.255s", name)
		case e.ComparisonOperator != "" && e.Exists != nil:
			s.refuseParameter("Exists and ComparisonOperator cannot be used together for Attribute: %.255s", name)
		case e.ComparisonOperator != "":
		case e.AttributeValueList != nil:
			s.refuseParameter("AttributeValueList can only be used with a ComparisonOperator for Attribute: %.255s", name)
		case absent && e.Value != nil:
			s.refuseParameter("Value cannot be used when Exists is false for Attribute: %.255s", name)
		case absent:
			e.ComparisonOperator = "NULL"
		case e.Value == nil:
			s.refuseParameter("Value must be provided when Exists is true for Attribute: %.255s", name)
		}
		conditions[name] = shape.Condition{ComparisonOperator: cmp.Or(e.ComparisonOperator, "EQ"), AttributeValueList: values}
	}
	return s.Filter(conditions, operator)
}

// AttributeUpdates compiles the legacy form of an update.
func (s *Scope) AttributeUpdates(updates map[string]shape.AttributeValueUpdate) (u Update) {
	for _, name := range slices.Sorted(maps.Keys(updates)) {
		path, v := Path{Name: name}, updates[name].Value
		switch action, of := updates[name].Action, dynamojson.TypeOf(v); {
		case v == nil && action == "DELETE":
			u.Add(hengev1.Action_ACTION_REMOVE, path, nil)
		case v == nil:
			s.refuseParameter("Only DELETE action is allowed when no attribute value is specified")
		case action == "DELETE" && !of.Set():
			s.refuseParameter("DELETE action with value is not supported for the type %s", of)
		case action == "ADD" && !of.Set() && of != dynamojson.Number && of != dynamojson.List:
			s.refuseParameter("ADD action is not supported for the type %s", of)
		default:
			u.Add(cmp.Or(sections[action], hengev1.Action_ACTION_SET), path, expr.Literal(v))
		}
	}
	return u
}
