package dynamodb_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/test/cluster"
)

func TestATableIsDescribedAsItWasCreated(t *testing.T) {
	d := shared(t)
	in := definition("p:S s:N", global("by_g", "g:B", "v w"), local("by_l", "p:S l:S", "KEYS_ONLY"), provisioned(500, 700))
	in.TableClass = types.TableClassStandardInfrequentAccess
	created := call(d, d.CreateTable, in).TableDescription
	b := table{d, in.TableName}
	require.NoError(t, dynamodb.NewTableExistsWaiter(d).Wait(t.Context(), &dynamodb.DescribeTableInput{TableName: b.name}, cluster.Patience))
	for _, described := range []*types.TableDescription{created, b.describe()} {
		arn := "arn:aws:dynamodb:" + region + ":000000000001:table/" + *b.name
		byG, byL := described.GlobalSecondaryIndexes[0], described.LocalSecondaryIndexes[0]
		require.Equal(t, []string{arn, arn + "/index/by_g", *created.TableId}, []string{*described.TableArn, *byG.IndexArn, *described.TableId})
		require.Equal(t, in.KeySchema, described.KeySchema)
		require.ElementsMatch(t, in.AttributeDefinitions, described.AttributeDefinitions)
		require.Equal(t, []any{in.GlobalSecondaryIndexes[0].KeySchema, projection("v w"), types.IndexStatusActive}, []any{byG.KeySchema, byG.Projection, byG.IndexStatus})
		require.Equal(t, []any{in.LocalSecondaryIndexes[0].KeySchema, projection("KEYS_ONLY")}, []any{byL.KeySchema, byL.Projection})
		require.Equal(t, "PROVISIONED 500/700 by_g 500/700", billing(described))
		require.Equal(t, in.TableClass, described.TableClassSummary.TableClass)
	}
	d.refused(try(d, d.CreateTable, in), "ResourceInUseException", *b.name)

	b.load(10, func(i int) item {
		return padded(itemOf("{p: p%d, s: 1, %s}", i, []string{"g: !b 01", "l: x", "v: 1"}[i%3]), 100)
	})
	b.eventually(func() bool {
		described := b.describe()
		counts := []*int64{described.ItemCount, described.GlobalSecondaryIndexes[0].ItemCount, described.LocalSecondaryIndexes[0].ItemCount}
		return slices.Equal(aws.ToInt64Slice(counts), []int64{10, 4, 3}) && *described.TableSizeBytes > 1000 && *described.GlobalSecondaryIndexes[0].IndexSizeBytes > 0
	})

	deleted := call(d, d.DeleteTable, &dynamodb.DeleteTableInput{TableName: b.name})
	require.Equal(t, types.TableStatusDeleting, deleted.TableDescription.TableStatus)
	require.NoError(t, dynamodb.NewTableNotExistsWaiter(d).Wait(t.Context(), &dynamodb.DescribeTableInput{TableName: b.name}, cluster.Patience))
	is[*types.ResourceNotFoundException](d, b.tryPut(itemOf("{p: a, s: 1}")))
	is[*types.ResourceNotFoundException](d, try(d, d.DeleteTable, &dynamodb.DeleteTableInput{TableName: b.name}))
}

func TestTheItemsOfUnevenPartitionsAreCountedExactly(t *testing.T) {
	const items = 400
	b := shared(t).create("p:N s:N", global("by_s", "s:N", "ALL"))
	b.load(items, func(i int) item { return padded(itemOf("{p: %d, s: %d}", items/(i+1), i), 10*kib) })
	b.awaitIndex("by_s", items)
	// A starved node's sizes are left out.
	var described *types.TableDescription
	b.eventually(func() bool { described = b.describe(); return described.ItemCount != nil })
	require.Equal(t, []int64{items, items}, []int64{*described.ItemCount, *described.GlobalSecondaryIndexes[0].ItemCount})
}

func TestBadDefinitionsAreRefused(t *testing.T) {
	d := shared(t)
	many := func(count int, index func(name, key, held string) feature) (features []feature) {
		return numbered(count, func(i int) feature { return index(fmt.Sprint("index", i), "p:S x:S", "ALL") })
	}
	for message, in := range map[string]*dynamodb.CreateTableInput{
		"greater than or equal to 3":   definition("p:S", named("ab")),
		"regular expression":           definition("p:S", named("a b c")),
		"enum value set":               definition("p:BOOL"),
		"have no definition":           definition("p:S p:S"),
		"does not have a range key":    definition("p:S", local("by_l", "p:S l:S", "ALL")),
		"same leading hash key":        definition("p:S s:S", local("by_l", "s:S l:S", "ALL")),
		"Duplicate index name":         definition("p:S s:S", local("same", "p:S l:S", "ALL"), global("same", "l:S", "ALL")),
		"per-table limit of 5":         definition("p:S s:S", many(6, local)...),
		"per-table limit of 20":        definition("p:S s:S", many(21, global)...),
		"at most 4 attributes":         definition("p:S", global("wide", "a:S+b:S+c:S+d:S+e:S", "ALL")),
		"must be specified for index":  definition("p:S", provisioned(1, 1), global("by_g", "g:S", "ALL")),
		"must both be specified":       definition("p:S", func(in *dynamodb.CreateTableInput) { in.BillingMode = "" }),
		"SSESpecification":             definition("p:S", func(in *dynamodb.CreateTableInput) { in.SSESpecification = &types.SSESpecification{Enabled: new(true)} }),
		"the parameter ResourcePolicy": definition("p:S", func(in *dynamodb.CreateTableInput) { in.ResourcePolicy = new(`{"Statement": []}`) }),
	} {
		d.invalid(try(d, d.CreateTable, in), message)
	}
	d.create("p:S s:S", append(many(20, global), local("local", "p:S x:S", "ALL"))...).put("{p: a, s: b, x: c}")
}

func TestAnyNameThatDynamoDBAllowsServes(t *testing.T) {
	d := shared(t)
	for _, name := range []string{"1.2-_", "...", "system", strings.Repeat("n", 255)} {
		in := definition("p:S s:S", named(name), global(name, "g:S", "ALL"))
		for i, attribute := range []string{"a b.c[0]", "A B.C[0]", "keys(é)"} {
			*in.AttributeDefinitions[i].AttributeName = attribute // The keys point to the same text.
		}
		b := table{d, call(d, d.CreateTable, in).TableDescription.TableName}
		b.put("{'a b.c[0]': x, 'A B.C[0]': y, keys(é): z}")
		b.awaitIndex(name, 1)
		require.Equal(t, "{A B.C[0]: y, a b.c[0]: x, keys(é): z}", b.get("{'a b.c[0]': x, 'A B.C[0]': y}"))
		call(d, d.DeleteTable, &dynamodb.DeleteTableInput{TableName: b.name})
	}
}

func TestTablesAreListedInOrderAndInPages(t *testing.T) {
	d := private(t, cluster.Options{})
	require.Empty(t, call(d, d.ListTables, &dynamodb.ListTablesInput{}).TableNames)
	want := numbered(102, func(i int) string { return fmt.Sprintf("t%03d", i) })
	for _, name := range slices.Backward(want) {
		d.create("p:S", named(name))
	}
	d.createNative(&hengev1.Table{Name: "t050.tunable", Mode: hengev1.Mode_MODE_TUNABLE}, "p text")
	for limit, pages := range map[int32]int{0: 2, 34: 3, 50: 3} {
		var listed [][]string
		for paginator := dynamodb.NewListTablesPaginator(d, nil, func(o *dynamodb.ListTablesPaginatorOptions) { o.Limit = limit }); paginator.HasMorePages(); {
			out, err := paginator.NextPage(t.Context())
			require.NoError(t, err)
			listed = append(listed, out.TableNames)
		}
		require.Len(t, listed, pages)
		require.Equal(t, want, slices.Concat(listed...))
	}
	require.Equal(t, want[100:], call(d, d.ListTables, &dynamodb.ListTablesInput{ExclusiveStartTableName: new("t099x")}).TableNames)
}

func TestAnARNNamesATableInEveryOperation(t *testing.T) {
	byName := shared(t).create("p:S")
	b := table{byName.door, byName.describe().TableArn}
	b.put("{p: a}")
	b.load(1, func(int) item { return itemOf("{p: b}") })
	require.NoError(t, b.update("{p: c}", "SET n = $(1)"))
	require.NoError(t, b.transact(b.putStep(itemOf("{p: d}"))))
	b.delete("{p: a}")
	require.Equal(t, "{n: 1, p: c}", b.get("{p: c}"))
	require.Len(t, b.query("", "p = $(d)"), 1)
	require.Len(t, b.scan(""), 3)
	require.Equal(t, "b", column(call(b, b.BatchGetItem, b.gettingAll(itemOf("{p: b}"))).Responses[*b.name], "p"))
	require.Equal(t, byName.name, b.describe().TableName)
	require.NoError(t, b.expireBy("ends", true))

	both := b.batch(putRequest(itemOf("{p: e}")))
	both.RequestItems[*byName.name] = both.RequestItems[*b.name]
	b.invalid(try(b, b.BatchWriteItem, both), "duplicates")
}

func TestAGatewayNoticesWhatAnotherDidToATable(t *testing.T) {
	first := shared(t).create("p:S")
	second := table{first.through(1), first.name}
	remake := func(key string) {
		call(second, second.DeleteTable, &dynamodb.DeleteTableInput{TableName: second.name})
		second.create(key, named(*second.name))
	}
	first.put("{p: old}")
	remake("id:N")
	first.put("{id: 1}")
	remake("id:N")
	require.Empty(t, first.get("{id: 1}"))
	remake("id:N s:S")
	first.invalid(first.tryPut(itemOf("{id: 1}")), "Missing the key s")
	remake("k:S")
	require.NoError(t, first.transact(first.putStep(itemOf("{k: a}"))))
	remake("j:S")
	first.load(2, func(i int) item { return itemOf("{j: j%d, g: x}", i) })
	second.addIndex("by_g", "g:S", "ALL")
	first.awaitIndex("by_g", 2)
	remake("i:S")
	require.Empty(t, first.execute("SELECT * FROM @ WHERE i = 'a'"))

	call(second, second.DeleteTable, &dynamodb.DeleteTableInput{TableName: second.name})
	is[*types.ResourceNotFoundException](first, first.tryPut(itemOf("{i: a}")))
}
