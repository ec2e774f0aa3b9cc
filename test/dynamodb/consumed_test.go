package dynamodb_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"
)

const kib, byIndex = 1 << 10, types.ReturnConsumedCapacityIndexes

// units writes each table's total and, if it has them, its parts: "3 = 1 + by_g 2".
func units(consumed ...types.ConsumedCapacity) string {
	return strings.Join(each(consumed, func(c types.ConsumedCapacity) string {
		text := fmt.Sprint(*c.CapacityUnits)
		if c.Table != nil {
			text += fmt.Sprint(" = ", *c.Table.CapacityUnits)
		}
		for _, indexes := range []map[string]types.Capacity{c.GlobalSecondaryIndexes, c.LocalSecondaryIndexes} {
			for _, name := range slices.Sorted(maps.Keys(indexes)) {
				text += fmt.Sprint(" + ", name, " ", *indexes[name].CapacityUnits)
			}
		}
		return text
	}), "; ")
}

// sized returns an item of exactly so many bytes, for a key of one digit or two.
func sized(s, bytes int) item {
	return padded(itemOf("{p: a, s: %d}", s), bytes-len("pa")-len("s")-2-len("pad"))
}

func TestOneItemCostsByItsSize(t *testing.T) {
	b := shared(t).create("p:S s:N")
	put := func(it item) string {
		return units(*call(b, b.PutItem, &dynamodb.PutItemInput{TableName: b.name, Item: it, ReturnConsumedCapacity: "TOTAL"}).ConsumedCapacity)
	}
	get := func(s int, consistent bool) string {
		return units(*call(b, b.GetItem, &dynamodb.GetItemInput{
			TableName: b.name, Key: itemOf("{p: a, s: %d}", s), ConsistentRead: &consistent, ProjectionExpression: new("p"), ReturnConsumedCapacity: "TOTAL",
		}).ConsumedCapacity)
	}
	remove := func(s int) string {
		return units(*call(b, b.DeleteItem, &dynamodb.DeleteItemInput{TableName: b.name, Key: itemOf("{p: a, s: %d}", s), ReturnConsumedCapacity: "TOTAL"}).ConsumedCapacity)
	}
	require.Equal(t, []string{"1", "2", "4", "5"}, []string{put(sized(1, kib)), put(sized(2, kib+1)), put(sized(3, 4*kib)), put(sized(4, 4*kib+1))})
	require.Equal(t, []string{"1", "2", "1", "0.5"}, []string{get(3, true), get(4, true), get(9, true), get(9, false)})
	require.Equal(t, []string{"4", "5", "1"}, []string{put(sized(3, 20)), remove(4), remove(4)}, "the larger of before and after")
	require.Nil(t, call(b, b.GetItem, b.getting("{p: a, s: 1}")).ConsumedCapacity)
}

func TestIndexesCostByWhatHappensToTheirEntries(t *testing.T) {
	b := shared(t).create("p:S s:N", global("by_g", "g:S", "held"), local("by_l", "p:S l:N", "KEYS_ONLY"))
	require.NoError(t, b.tryPut(sized(1, 5*kib-100)))
	for _, c := range [][2]string{
		{"SET g = $(x), l = $(1)", "7 = 5 + by_g 1 + by_l 1"}, {"SET g = $(y)", "7 = 5 + by_g 2"}, {"SET held = $(1)", "6 = 5 + by_g 1"},
		{"SET far = $(1)", "5 = 5"}, {"REMOVE g", "6 = 5 + by_g 1"},
	} {
		in := b.updating("{p: a, s: 1}", c[0], "")
		in.ReturnConsumedCapacity = byIndex
		require.Equal(t, c[1], units(*call(b, b.UpdateItem, in).ConsumedCapacity), c[0])
	}
	for selected, want := range map[types.Select]string{"ALL_PROJECTED_ATTRIBUTES": "1 = 0 + by_l 1", "COUNT": "1 = 0 + by_l 1", "ALL_ATTRIBUTES": "3 = 2 + by_l 1"} {
		in := b.querying("by_l", "p = $(a)", "")
		in.Select, in.ConsistentRead, in.ReturnConsumedCapacity = selected, new(true), byIndex
		require.Equal(t, want, units(*call(b, b.Query, in).ConsumedCapacity), selected)
	}
	written := call(b, b.TransactWriteItems, &dynamodb.TransactWriteItemsInput{
		TransactItems: []types.TransactWriteItem{updateStep(b.updating("{p: a, s: 1}", "SET g = $(x)", ""))}, ReturnConsumedCapacity: byIndex,
	})
	require.Equal(t, "11 = 10 + by_g 1", units(written.ConsumedCapacity...), "only the table's part is doubled")
}

func TestBatchesRoundEachItemAndPagesOnlyOnce(t *testing.T) {
	b := shared(t).create("p:S s:N")
	other := b.create("p:S", named(*b.name+"-other"))
	items := numbered(20, func(i int) item { return sized(i+1, 2*kib-2) })
	keys := numbered(20, func(i int) item { return itemOf("{p: a, s: %d}", i+1) })
	write := b.batch(each(items, putRequest)...)
	write.RequestItems[*other.name], write.ReturnConsumedCapacity = []types.WriteRequest{deleteRequest(itemOf("{p: a}"))}, "TOTAL"
	require.Equal(t, "40; 1", units(call(b, b.BatchWriteItem, write).ConsumedCapacity...))

	read, query, scan := b.gettingAll(keys...), b.querying("", "p = $(a)", "attribute_exists(never)"), b.scanning("", "")
	read.ReturnConsumedCapacity, query.ReturnConsumedCapacity, scan.ReturnConsumedCapacity, scan.Select = "TOTAL", "TOTAL", "TOTAL", "COUNT"
	selection := &dynamodb.ExecuteStatementInput{Statement: b.statement("SELECT s FROM @ WHERE p = 'a'"), ConsistentRead: new(true), ReturnConsumedCapacity: "TOTAL"}
	require.Equal(t, "20", units(call(b, b.BatchGetItem, read).ConsumedCapacity...))
	require.Equal(t, "10; 10; 10", units(*call(b, b.Query, query).ConsumedCapacity, *call(b, b.Scan, scan).ConsumedCapacity, *call(b, b.ExecuteStatement, selection).ConsumedCapacity))

	together := b.gettingTogether(keys[:3]...)
	together.ReturnConsumedCapacity = "TOTAL"
	consumed := call(b, b.TransactGetItems, together).ConsumedCapacity[0]
	require.Equal(t, []float64{6, 6}, []float64{*consumed.CapacityUnits, *consumed.ReadCapacityUnits})

	transaction := &dynamodb.TransactWriteItemsInput{TransactItems: each(items[:3], b.putStep), ClientRequestToken: b.name, ReturnConsumedCapacity: "TOTAL"}
	require.Equal(t, 12.0, *call(b, b.TransactWriteItems, transaction).ConsumedCapacity[0].WriteCapacityUnits)
	replay := call(b, b.TransactWriteItems, transaction).ConsumedCapacity[0]
	require.Nil(t, replay.WriteCapacityUnits)
	require.Positive(t, *replay.ReadCapacityUnits)
}

func TestItemCollectionsAreMeasuredOnlyWithALocalIndex(t *testing.T) {
	b := shared(t).create("p:S s:N", local("by_l", "p:S l:N", "ALL"))
	plain, items := b.create("p:S s:N"), []item{itemOf("{p: a, s: 1}"), itemOf("{p: a, s: 2}"), itemOf("{p: b, s: 1}")}
	put := func(into table) *types.ItemCollectionMetrics {
		return call(b, b.PutItem, &dynamodb.PutItemInput{TableName: into.name, Item: items[0], ReturnItemCollectionMetrics: "SIZE"}).ItemCollectionMetrics
	}
	require.Nil(t, put(plain))
	require.Equal(t, "{p: a}", show(put(b).ItemCollectionKey))
	b.eventually(func() bool { return slices.Equal(put(b).SizeEstimateRangeGB, []float64{0, 1}) })

	batch := b.batch(each(items, putRequest)...)
	batch.ReturnItemCollectionMetrics = "SIZE"
	transaction := &dynamodb.TransactWriteItemsInput{TransactItems: append(each(items, b.putStep), plain.putStep(items[0])), ReturnItemCollectionMetrics: "SIZE"}
	for _, byTable := range []map[string][]types.ItemCollectionMetrics{call(b, b.BatchWriteItem, batch).ItemCollectionMetrics, call(b, b.TransactWriteItems, transaction).ItemCollectionMetrics} {
		require.Len(t, byTable, 1)
		require.Equal(t, []string{"{p: a}", "{p: b}"}, each(byTable[*b.name], func(m types.ItemCollectionMetrics) string { return show(m.ItemCollectionKey) }))
	}
}
