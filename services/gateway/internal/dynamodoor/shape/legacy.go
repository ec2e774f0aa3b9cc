package shape

import "github.com/hengedb/henge/pkg/value"

// Condition is on one attribute, in the parameters that came before expressions.
type Condition struct {
	ComparisonOperator string `rule:"required,enum=IN|NULL|BETWEEN|LT|NOT_CONTAINS|EQ|GT|NOT_NULL|NE|LE|BEGINS_WITH|GE|CONTAINS"`
	AttributeValueList []value.Value
}

// ExpectedAttributeValue is a Condition of a write, which has an older form too.
type ExpectedAttributeValue struct {
	ComparisonOperator string `rule:"enum=IN|NULL|BETWEEN|LT|NOT_CONTAINS|EQ|GT|NOT_NULL|NE|LE|BEGINS_WITH|GE|CONTAINS"`
	AttributeValueList []value.Value
	Value              value.Value
	Exists             *bool
}

// AttributeValueUpdate changes one attribute.
type AttributeValueUpdate struct {
	Action string `rule:"enum=ADD|PUT|DELETE"`
	Value  value.Value
}
