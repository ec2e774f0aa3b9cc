package dynamodb_test

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"
)

// table builds the requests for one, and makes those that tests only need to have been made.
type table struct {
	*door
	name *string
}

func (d *door) create(key string, features ...feature) table {
	d.t.Helper()
	return table{d, call(d, d.CreateTable, definition(key, features...)).TableDescription.TableName}
}

func (b table) describe() *types.TableDescription {
	return call(b, b.DescribeTable, &dynamodb.DescribeTableInput{TableName: b.name}).Table
}

func (b table) alter(in *dynamodb.UpdateTableInput) error {
	in.TableName = b.name
	return try(b, b.UpdateTable, in)
}

func addingIndex(name, key, held string) *dynamodb.UpdateTableInput {
	in := &dynamodb.UpdateTableInput{}
	in.GlobalSecondaryIndexUpdates = []types.GlobalSecondaryIndexUpdate{{Create: &types.CreateGlobalSecondaryIndexAction{
		IndexName: &name, KeySchema: keySchema(key, &in.AttributeDefinitions), Projection: projection(held),
	}}}
	return in
}

// addIndex returns once the index is active.
func (b table) addIndex(name, key, held string) {
	b.t.Helper()
	require.NoError(b.t, b.alter(addingIndex(name, key, held)))
	b.eventually(func() bool {
		return !slices.ContainsFunc(b.describe().GlobalSecondaryIndexes, func(index types.GlobalSecondaryIndexDescription) bool {
			return index.IndexStatus != types.IndexStatusActive
		})
	})
}

func (b table) expireBy(attribute string, enabled bool) error {
	return try(b, b.UpdateTimeToLive, &dynamodb.UpdateTimeToLiveInput{
		TableName: b.name, TimeToLiveSpecification: &types.TimeToLiveSpecification{AttributeName: &attribute, Enabled: &enabled},
	})
}

func (b table) tryPut(it item) error {
	return try(b, b.PutItem, &dynamodb.PutItemInput{TableName: b.name, Item: it})
}

func (b table) put(items ...string) {
	b.t.Helper()
	for _, text := range items {
		require.NoError(b.t, b.tryPut(itemOf("%s", text)))
	}
}

func putRequest(it item) types.WriteRequest {
	return types.WriteRequest{PutRequest: &types.PutRequest{Item: it}}
}

func deleteRequest(key item) types.WriteRequest {
	return types.WriteRequest{DeleteRequest: &types.DeleteRequest{Key: key}}
}

func (b table) batch(requests ...types.WriteRequest) *dynamodb.BatchWriteItemInput {
	return &dynamodb.BatchWriteItemInput{RequestItems: map[string][]types.WriteRequest{*b.name: requests}}
}

func (b table) writeAll(requests []types.WriteRequest) {
	b.t.Helper()
	for some := range slices.Chunk(requests, 25) {
		for len(some) > 0 {
			some = call(b, b.BatchWriteItem, b.batch(some...)).UnprocessedItems[*b.name]
		}
	}
}

func (b table) load(count int, build func(int) item) {
	b.t.Helper()
	b.writeAll(each(numbered(count, build), putRequest))
}

func (b table) getting(key string) *dynamodb.GetItemInput {
	return &dynamodb.GetItemInput{TableName: b.name, Key: itemOf("%s", key), ConsistentRead: new(true)}
}

func (b table) get(key string) string {
	b.t.Helper()
	return show(call(b, b.GetItem, b.getting(key)).Item)
}

func (b table) delete(key string) {
	b.t.Helper()
	call(b, b.DeleteItem, &dynamodb.DeleteItemInput{TableName: b.name, Key: itemOf("%s", key)})
}

func (b table) updating(key, update, condition string) *dynamodb.UpdateItemInput {
	var s scope
	return &dynamodb.UpdateItemInput{
		TableName: b.name, Key: itemOf("%s", key), UpdateExpression: s.expression(update), ConditionExpression: s.expression(condition),
		ExpressionAttributeNames: s.names(), ExpressionAttributeValues: s.values(),
	}
}

func (b table) update(key, update string) error {
	return try(b, b.UpdateItem, b.updating(key, update, ""))
}

// querying is consistent unless it is of an index, as scanning is.
func (b table) querying(index, key, filter string) *dynamodb.QueryInput {
	var s scope
	return &dynamodb.QueryInput{
		TableName: b.name, IndexName: optional(index), ConsistentRead: new(index == ""), KeyConditionExpression: s.expression(key), FilterExpression: s.expression(filter),
		ExpressionAttributeNames: s.names(), ExpressionAttributeValues: s.values(),
	}
}

func (b table) scanning(index, filter string) *dynamodb.ScanInput {
	var s scope
	return &dynamodb.ScanInput{
		TableName: b.name, IndexName: optional(index), ConsistentRead: new(index == ""), FilterExpression: s.expression(filter),
		ExpressionAttributeNames: s.names(), ExpressionAttributeValues: s.values(),
	}
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// page is one of a query or a scan.
type page struct {
	items   []item
	scanned int
	last    item
}

func (b table) queryPages(in *dynamodb.QueryInput) (pages []page) {
	b.t.Helper()
	for paginator := dynamodb.NewQueryPaginator(b, in); paginator.HasMorePages(); {
		out, err := paginator.NextPage(b.t.Context())
		require.NoError(b.t, err)
		pages = append(pages, page{out.Items, int(out.ScannedCount), out.LastEvaluatedKey})
	}
	return pages
}

func (b table) scanPages(in *dynamodb.ScanInput) (pages []page) {
	b.t.Helper()
	for paginator := dynamodb.NewScanPaginator(b, in); paginator.HasMorePages(); {
		out, err := paginator.NextPage(b.t.Context())
		require.NoError(b.t, err)
		pages = append(pages, page{out.Items, int(out.ScannedCount), out.LastEvaluatedKey})
	}
	return pages
}

func itemsOf(pages []page) []item {
	return slices.Concat(each(pages, func(p page) []item { return p.items })...)
}

func (b table) query(index, key string) []item {
	b.t.Helper()
	return itemsOf(b.queryPages(b.querying(index, key, "")))
}

func (b table) scan(index string) []item {
	b.t.Helper()
	return itemsOf(b.scanPages(b.scanning(index, "")))
}

// awaitIndex waits for an index, whose reads are eventual, to have so many items.
func (b table) awaitIndex(index string, count int) {
	b.t.Helper()
	b.eventually(func() bool { return len(b.scan(index)) == count })
}
