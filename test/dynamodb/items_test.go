package dynamodb_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"
)

func TestEveryTypeComesBackAsItWent(t *testing.T) {
	b := shared(t).create("p:S")
	it := itemOf(`{p: a, s: "é\0😀\"\\\n", blank: '', b: !b 00ff, none: !b '', n: -1.5, t: true, f: false, z: null, l: [], m: {}, mixed: [1, x, [null], {'': !ns [1]}],
		ss: !ss ['', x], ns: !ns [-1, 2], bs: !bs ['', 00]}`)
	it[strings.Repeat("n", 60_000)] = valueOf(strings.Repeat("[", 31) + "1" + strings.Repeat("]", 31))
	require.NoError(t, b.tryPut(it))
	require.Equal(t, show(it), b.get("{p: a}"))
}

func TestNumbersAreMadeCanonical(t *testing.T) {
	b := shared(t).create("p:N")
	for given, want := range map[string]string{"2e2": "200", "007.500": "7.5", "-0": "0", "+.5": "0.5", "1E-5": "0.00001", "1e40": "1" + strings.Repeat("0", 40)} {
		b.put(fmt.Sprintf("{p: !n %s, l: [!n %[1]s]}", given))
		require.Equal(t, fmt.Sprintf("{l: [%s], p: %[1]s}", want), b.get("{p: "+want+"}"))
	}
}

func TestBadItemsAndKeysAreRefused(t *testing.T) {
	b := shared(t).create("p:S s:N")
	for attributes, message := range map[string]string{
		"p: a": "Missing the key s", "p: a, s: x": "Type mismatch", "p: '', s: 1": "empty string", "p: a, s: !n NaN": "numeric value",
		"p: a, s: 1, v: !ss []": "empty", "p: a, s: 1, v: !ns [1, 1.0]": "duplicates", "p: a, s: 1, '': 1": "name",
		"p: a, s: 1, v: " + strings.Repeat("[", 33) + "1" + strings.Repeat("]", 33): "Nesting",
	} {
		b.invalid(b.tryPut(itemOf("{%s}", attributes)), message)
	}
	for _, key := range []string{"{p: a}", "{p: a, s: x}", "{p: a, s: 1, v: 1}", "{p: a, t: 1}"} {
		b.invalid(try(b, b.GetItem, b.getting(key)), "does not match the schema")
		b.invalid(b.update(key, "SET v = $(1)"), "does not match the schema")
	}
	require.Empty(t, b.scan(""))
}

func TestProjectionsKeepTheShapeAroundWhatTheyPick(t *testing.T) {
	b := shared(t).create("p:S")
	b.put("{p: a, n: 1, m: {x: 1, y: {z: 2}}, l: [a, {k: 1, j: 2}, c], name: me}")
	projecting := func(text string) *dynamodb.GetItemInput {
		var s scope
		in := b.getting("{p: a}")
		in.ProjectionExpression, in.ExpressionAttributeNames = s.expression(text), s.names()
		return in
	}
	for text, want := range map[string]string{
		"n, #name": "{n: 1, name: me}", "m.y.z": "{m: {y: {z: 2}}}", "l[2], l[0]": "{l: [a, c]}", "l[1].k, l[10], m.x": "{l: [{k: 1}], m: {x: 1}}",
		"gone, m.gone, l.x, n[0]": "{}",
	} {
		require.Equal(t, want, show(call(b, b.GetItem, projecting(text)).Item), text)
	}
	wide := b.getting("{p: a}")
	wide.AttributesToGet = append(numbered(2000, func(i int) string { return fmt.Sprint("gone", i) }), "n")
	require.Equal(t, "{n: 1}", show(call(b, b.GetItem, wide).Item))

	for text, message := range map[string]string{
		"m, m.x": "overlap", "n, n": "overlap", "l[0], l.x": "conflict", "name": "reserved keyword", "n,": "Syntax error", "l[-1]": "Syntax error", "size(l)": "Syntax error",
	} {
		b.invalid(try(b, b.GetItem, projecting(text)), message)
	}
}

func TestEveryFormOfReturnValues(t *testing.T) {
	b := shared(t).create("p:S")
	const before = "{gone: 1, kept: 1, m: {x: 1, y: 1}, n: 1, p: a}"
	for returning, want := range map[types.ReturnValue][2]string{
		"NONE":        {},
		"ALL_OLD":     {before, ""},
		"ALL_NEW":     {"{added: 1, kept: 1, m: {x: 2, y: 1}, n: 2, p: a}", "{n: 1, p: b}"},
		"UPDATED_OLD": {"{gone: 1, m: {x: 1}, n: 1}", ""},
		"UPDATED_NEW": {"{added: 1, m: {x: 2}, n: 2}", "{n: 1}"},
	} {
		b.put(before)
		b.delete("{p: b}")
		for i, in := range []*dynamodb.UpdateItemInput{b.updating("{p: a}", "SET m.x = $(2), added = $(1) REMOVE gone ADD n $(1)", ""), b.updating("{p: b}", "ADD n $(1)", "")} {
			in.ReturnValues = returning
			require.Equal(t, want[i], show(call(b, b.UpdateItem, in).Attributes), returning)
		}
	}

	put := &dynamodb.PutItemInput{TableName: b.name, Item: itemOf("{p: c, v: 1}"), ReturnValues: "ALL_OLD"}
	remove := &dynamodb.DeleteItemInput{TableName: b.name, Key: itemOf("{p: c}"), ReturnValues: "ALL_OLD"}
	require.Equal(t, []string{"", "{p: c, v: 1}", "{p: c, v: 1}", ""}, each([]item{
		call(b, b.PutItem, put).Attributes, call(b, b.PutItem, put).Attributes, call(b, b.DeleteItem, remove).Attributes, call(b, b.DeleteItem, remove).Attributes,
	}, show))
	put.ReturnValues = "ALL_NEW"
	b.invalid(try(b, b.PutItem, put), "ALL_OLD or NONE")
}

func TestAFalseConditionReturnsItsItemOnlyIfAsked(t *testing.T) {
	b := shared(t).create("p:S")
	b.put("{p: a, v: 1}")
	never := new("attribute_exists(never)")
	for _, c := range []struct {
		key   string
		asked types.ReturnValuesOnConditionCheckFailure
		want  string
	}{{"{p: a}", "ALL_OLD", "{p: a, v: 1}"}, {"{p: a}", "NONE", ""}, {"{p: b}", "ALL_OLD", ""}} {
		key := itemOf("%s", c.key)
		for _, err := range []error{
			try(b, b.PutItem, &dynamodb.PutItemInput{TableName: b.name, Item: key, ConditionExpression: never, ReturnValues: "ALL_OLD", ReturnValuesOnConditionCheckFailure: c.asked}),
			try(b, b.DeleteItem, &dynamodb.DeleteItemInput{TableName: b.name, Key: key, ConditionExpression: never, ReturnValuesOnConditionCheckFailure: c.asked}),
			try(b, b.UpdateItem, &dynamodb.UpdateItemInput{TableName: b.name, Key: key, ConditionExpression: never, ReturnValues: "ALL_NEW", ReturnValuesOnConditionCheckFailure: c.asked}),
		} {
			require.Equal(t, c.want, show(as[*types.ConditionalCheckFailedException](b, err).Item))
		}
	}
	require.Equal(t, []string{"{p: a, v: 1}"}, each(b.scan(""), show))
}
