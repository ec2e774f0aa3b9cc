package client

import "github.com/hengedb/henge/pkg/api/hengev1"

// Exists is true if the column has a value. Of a key column, it is true if the row exists.
func Exists(column string) *hengev1.Condition {
	return Compare(column, hengev1.Operator_OPERATOR_EXISTS)
}

// Equal is true if the column has the value.
func Equal(column string, v *hengev1.Value) *hengev1.Condition {
	return Compare(column, hengev1.Operator_OPERATOR_EQUAL, v)
}

// AtLeast is true if the column has the value or a greater one.
func AtLeast(column string, v *hengev1.Value) *hengev1.Condition {
	return Compare(column, hengev1.Operator_OPERATOR_GREATER_OR_EQUAL, v)
}

// Compare tests a column against as many values as the operator takes.
func Compare(column string, operator hengev1.Operator, values ...*hengev1.Value) *hengev1.Condition {
	comparison := &hengev1.Comparison{
		Left:     &hengev1.Operand{Kind: &hengev1.Operand_Path{Path: &hengev1.Path{Column: column}}},
		Operator: operator,
	}
	for _, v := range values {
		comparison.Right = append(comparison.Right, &hengev1.Operand{Kind: &hengev1.Operand_Value{Value: v}})
	}
	return &hengev1.Condition{Kind: &hengev1.Condition_Comparison{Comparison: comparison}}
}

// And is true if every condition is.
func And(conditions ...*hengev1.Condition) *hengev1.Condition {
	return &hengev1.Condition{Kind: &hengev1.Condition_All{All: &hengev1.Conditions{Conditions: conditions}}}
}

// Or is true if at least one condition is.
func Or(conditions ...*hengev1.Condition) *hengev1.Condition {
	return &hengev1.Condition{Kind: &hengev1.Condition_Any{Any: &hengev1.Conditions{Conditions: conditions}}}
}

// Not is true if the condition is false.
func Not(condition *hengev1.Condition) *hengev1.Condition {
	return &hengev1.Condition{Kind: &hengev1.Condition_Negation{Negation: condition}}
}

// Assign sets a column.
func Assign(column string, v *hengev1.Value) *hengev1.Change {
	return &hengev1.Change{Column: column, Action: hengev1.Action_ACTION_SET, Value: v}
}

// Add adds to a number, appends to a list, or adds to a set or map. What is absent counts as zero,
// or as empty.
func Add(column string, v *hengev1.Value) *hengev1.Change {
	return &hengev1.Change{Column: column, Action: hengev1.Action_ACTION_ADD, Value: v}
}

// Discard takes a set of members out of a set, or of keys out of a map.
func Discard(column string, members *hengev1.Value) *hengev1.Change {
	return &hengev1.Change{Column: column, Action: hengev1.Action_ACTION_DISCARD, Value: members}
}

// Remove removes a column.
func Remove(column string) *hengev1.Change {
	return &hengev1.Change{Column: column, Action: hengev1.Action_ACTION_REMOVE}
}
