package dynamodb_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"
)

// legacy reads conditions such as "n BETWEEN [1, 2]".
func legacy(conditions ...string) map[string]types.Condition {
	all := map[string]types.Condition{}
	for _, text := range conditions {
		parts := strings.SplitN(text, " ", 3)
		all[parts[0]] = types.Condition{ComparisonOperator: types.ComparisonOperator(parts[1]), AttributeValueList: listOf(parts[2])}
	}
	return all
}

func TestLegacyOperatorsFilterAndGuardAlike(t *testing.T) {
	b := shared(t).create("p:S")
	b.put(everyType)
	holds := func(operator types.ConditionalOperator, conditions ...string) bool {
		expected := map[string]types.ExpectedAttributeValue{}
		for name, c := range legacy(conditions...) {
			expected[name] = types.ExpectedAttributeValue{ComparisonOperator: c.ComparisonOperator, AttributeValueList: c.AttributeValueList}
		}
		err := try(b, b.UpdateItem, &dynamodb.UpdateItemInput{TableName: b.name, Key: itemOf("{p: a}"), Expected: expected, ConditionalOperator: operator})
		if err != nil {
			is[*types.ConditionalCheckFailedException](b, err)
		}
		scanned := call(b, b.Scan, &dynamodb.ScanInput{TableName: b.name, ConsistentRead: new(true), ScanFilter: legacy(conditions...), ConditionalOperator: operator})
		require.Equal(t, err == nil, scanned.Count == 1, conditions)
		return err == nil
	}
	for condition, want := range map[string]bool{
		"n EQ [5]": true, "n EQ ['5']": false, "ss EQ [!ss [b, a]]": true, "n NE [5]": false, "gone NE [5]": true, "n LT [6]": true, "n LE [4]": false, "s GT [h]": true, "s GE [1]": false,
		"n BETWEEN [5, 6]": true, "n IN [1, 5]": true, "ns IN [1]": false, "z NULL []": false, "z NOT_NULL []": true, "gone NULL []": true, "o.k NOT_NULL []": false,
		"ss CONTAINS [a]": true, "l CONTAINS [x]": true, "s NOT_CONTAINS [ell]": false, "ns NOT_CONTAINS [3]": true, "b BEGINS_WITH [!b 01]": true,
	} {
		require.Equal(t, want, holds("", condition), condition)
	}
	require.False(t, holds("", "n EQ [5]", "s EQ [x]"))
	require.True(t, holds("OR", "n EQ [5]", "s EQ [x]"))

	for condition, message := range map[string]string{
		"n EQ []": "number of argument", "n NULL [1]": "number of argument", "n LT [true]": "not valid for BOOL", "n BEGINS_WITH [1]": "not valid for N",
		"n BETWEEN [2, 1]": "lower bound is greater", "n IN [1, x]": "same type", "n LIKE [1]": "enum value set",
	} {
		b.invalid(try(b, b.Scan, &dynamodb.ScanInput{TableName: b.name, ScanFilter: legacy(condition)}), message)
	}
}

func TestTheOldestFormOfExpected(t *testing.T) {
	b := shared(t).create("p:S")
	put := func(expected types.ExpectedAttributeValue) error {
		return try(b, b.PutItem, &dynamodb.PutItemInput{TableName: b.name, Item: itemOf("{p: a, v: 1}"), Expected: map[string]types.ExpectedAttributeValue{"v": expected}})
	}
	require.NoError(t, put(types.ExpectedAttributeValue{Exists: new(false)}))
	require.NoError(t, put(types.ExpectedAttributeValue{Value: valueOf("1")}))
	is[*types.ConditionalCheckFailedException](b, put(types.ExpectedAttributeValue{Exists: new(false)}))
	is[*types.ConditionalCheckFailedException](b, put(types.ExpectedAttributeValue{Exists: new(true), Value: valueOf("2")}))
	b.invalid(put(types.ExpectedAttributeValue{Exists: new(true)}), "Value must be provided")
	b.invalid(put(types.ExpectedAttributeValue{Exists: new(false), Value: valueOf("1")}), "Value cannot be used")
}

func TestAttributeUpdates(t *testing.T) {
	b := shared(t).create("p:S")
	update := func(key string, changes map[string]types.AttributeValueUpdate) error {
		return try(b, b.UpdateItem, &dynamodb.UpdateItemInput{TableName: b.name, Key: itemOf("%s", key), AttributeUpdates: changes})
	}
	b.put("{p: a, n: 1, l: [1], s: !ss [a, b], gone: 1}")
	require.NoError(t, update("{p: a}", map[string]types.AttributeValueUpdate{
		"a.b": {Value: valueOf("1")}, "n": {Action: "ADD", Value: valueOf("2")}, "l": {Action: "ADD", Value: valueOf("[2]")}, "k": {Action: "ADD", Value: valueOf("[3]")},
		"s": {Action: "DELETE", Value: valueOf("!ss [a]")}, "gone": {Action: "DELETE"},
	}))
	require.Equal(t, "{a.b: 1, k: [3], l: [1, 2], n: 3, p: a, s: !ss [b]}", b.get("{p: a}"))

	require.NoError(t, update("{p: b}", map[string]types.AttributeValueUpdate{"v": {Action: "DELETE"}}))
	require.Empty(t, b.get("{p: b}"), "unlike REMOVE, it creates nothing")
	b.invalid(update("{p: a}", map[string]types.AttributeValueUpdate{"v": {Action: "PUT"}}), "Only DELETE")
	b.invalid(update("{p: a}", map[string]types.AttributeValueUpdate{"v": {Action: "ADD", Value: valueOf("x")}}), "not supported for the type S")
}

func TestALegacyQuery(t *testing.T) {
	b := shared(t).create("p:S s:N")
	b.load(6, func(i int) item { return itemOf("{p: a, s: %d, odd: %d}", i, i%2) })
	in := &dynamodb.QueryInput{
		TableName: b.name, ConsistentRead: new(true), KeyConditions: legacy("p EQ [a]", "s GE [2]"), QueryFilter: legacy("odd EQ [1]"), AttributesToGet: []string{"s", "gone"},
	}
	require.Equal(t, []string{"{s: 3}", "{s: 5}"}, each(call(b, b.Query, in).Items, show))
	in.QueryFilter = legacy("s EQ [1]")
	b.invalid(try(b, b.Query, in), "Primary key attribute: s")
	in.KeyConditions = legacy("p EQ [a]", "s NE [2]")
	b.invalid(try(b, b.Query, in), "not an indexable operation")
}
