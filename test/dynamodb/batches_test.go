package dynamodb_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/cluster"
)

func (b table) gettingAll(keys ...item) *dynamodb.BatchGetItemInput {
	return &dynamodb.BatchGetItemInput{RequestItems: map[string]types.KeysAndAttributes{*b.name: {Keys: keys, ConsistentRead: new(true)}}}
}

func keyNumber(i int) item { return itemOf("{p: %d}", i) }

func TestBatchesSpanTables(t *testing.T) {
	one := shared(t).create("p:N")
	two := one.create("p:N")
	one.put("{p: 1}")
	write := one.batch(deleteRequest(keyNumber(1)), putRequest(itemOf("{p: 2, v: x}")))
	write.RequestItems[*two.name] = []types.WriteRequest{putRequest(itemOf("{p: 1, v: y}"))}
	require.Empty(t, call(one, one.BatchWriteItem, write).UnprocessedItems)

	read := one.gettingAll(keyNumber(1), keyNumber(2))
	read.RequestItems[*two.name] = types.KeysAndAttributes{Keys: []item{keyNumber(1)}, ConsistentRead: new(true), AttributesToGet: []string{"v"}}
	out := call(one, one.BatchGetItem, read)
	require.Equal(t, []string{"{p: 2, v: x}", "{v: y}"}, each(append(out.Responses[*one.name], out.Responses[*two.name]...), show))
	require.Empty(t, out.UnprocessedKeys)
}

func TestABadBatchIsRefusedWhole(t *testing.T) {
	b := shared(t).create("p:N")
	good := putRequest(keyNumber(1))
	for message, requests := range map[string][]types.WriteRequest{
		"duplicates": {good, deleteRequest(itemOf("{p: 1.0}"))}, "Type mismatch": {good, putRequest(itemOf("{p: x}"))}, "exactly one of": {good, {}},
		"less than or equal to 25": each(numbered(26, keyNumber), putRequest),
	} {
		b.invalid(try(b, b.BatchWriteItem, b.batch(requests...)), message)
	}
	astray := b.batch(good)
	astray.RequestItems["with-no-table"] = []types.WriteRequest{good}
	is[*types.ResourceNotFoundException](b, try(b, b.BatchWriteItem, astray))
	require.Empty(t, b.scan(""))

	for message, keys := range map[string][]item{
		"duplicates": {keyNumber(1), itemOf("{p: 1.0}")}, "does not match the schema": {keyNumber(1), itemOf("{q: 1}")}, "less than or equal to 100": numbered(101, keyNumber),
	} {
		b.invalid(try(b, b.BatchGetItem, b.gettingAll(keys...)), message)
	}
}

func TestWhatDoesNotFitInSixteenMegabytesIsLeftUnprocessed(t *testing.T) {
	const items = 42
	b := private(t, cluster.Options{}).create("p:N")
	b.load(items, func(i int) item { return padded(keyNumber(i), 399*kib) })
	first := call(b, b.BatchGetItem, b.gettingAll(numbered(items, keyNumber)...))
	require.LessOrEqual(t, len(first.Responses[*b.name]), 41)
	require.True(t, *first.UnprocessedKeys[*b.name].ConsistentRead)
	found := first.Responses[*b.name]
	for out := first; len(out.UnprocessedKeys) > 0; found = append(found, out.Responses[*b.name]...) {
		out = call(b, b.BatchGetItem, &dynamodb.BatchGetItemInput{RequestItems: out.UnprocessedKeys})
	}
	require.ElementsMatch(t, strings.Fields(counting(0, items)), strings.Fields(column(found, "p")))
}
