package dynamodb_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/services/router"
	"github.com/hengedb/henge/test/cluster"
)

func TestAnIndexMayReuseTheTablesKeyInAnyPlace(t *testing.T) {
	b := shared(t).create("p:S s:N",
		global("inverted", "s:N p:S", "ALL"), global("same", "p:S s:N", "KEYS_ONLY"), global("by_s", "s:N", "p v"), global("by_g", "g:S p:S", "v v"),
		local("again", "p:S s:N", "v"))
	b.put("{p: b, s: 1, g: x, v: 1, w: 1}", "{p: a, s: 1, g: x, v: 2, w: 1}", "{p: a, s: 2, g: x, v: 3, w: 1}")
	for _, c := range []struct{ index, key, want string }{
		{"inverted", "s = $(1) AND p >= $(b)", "{g: x, p: b, s: 1, v: 1, w: 1}"},
		{"same", "p = $(a)", "{p: a, s: 1} {p: a, s: 2}"},
		{"by_s", "s = $(2)", "{p: a, s: 2, v: 3}"},
		{"by_g", "g = $(x) AND p = $(a)", "{g: x, p: a, s: 1, v: 2} {g: x, p: a, s: 2, v: 3}"},
		{"again", "p = $(a) AND s < $(2)", "{p: a, s: 1, v: 2}"},
	} {
		b.awaitIndex(c.index, 3)
		in := b.querying(c.index, c.key, "")
		in.Limit = new(int32(1))
		require.Equal(t, c.want, strings.Join(each(itemsOf(b.queryPages(in)), show), " "), c.index)
	}
}

func TestAnIndexMayHaveSeveralAttributesOfEachKeyType(t *testing.T) {
	b := shared(t).create("p:N", global("wide", "a:S+b:N c:S+d:N", "KEYS_ONLY"))
	b.put("{p: 1, a: x, b: 1, c: m, d: 10}", "{p: 2, a: x, b: 1, c: m, d: 9}", "{p: 3, a: x, b: 1, c: l, d: 11}", "{p: 4, a: x, b: 2, c: m, d: 1}", "{p: 5, a: x, b: 1, c: m}")
	b.awaitIndex("wide", 4)
	require.Equal(t, keySchema("a:S+b:N c:S+d:N", new([]types.AttributeDefinition)), b.describe().GlobalSecondaryIndexes[0].KeySchema)
	const partition = "a = $(x) AND b = $(1)"
	for key, want := range map[string]string{"": "3 2 1", " AND c = $(m)": "2 1", " AND begins_with(c, $(l))": "3", " AND d > $(9) AND c = $(m)": "1", " AND c <= $(m)": "3 2 1"} {
		in := b.querying("wide", partition+key, "")
		in.Limit = new(int32(1))
		require.Equal(t, want, column(itemsOf(b.queryPages(in)), "p"), key)
	}
	for key, message := range map[string]string{
		"a = $(x)": "missed key schema element: b", "a = $(x) AND b > $(1)": "not supported",
		partition + " AND d = $(9)": "missed key schema element: c", partition + " AND c > $(a) AND d = $(9)": "not supported",
	} {
		b.invalid(try(b, b.Query, b.querying("wide", key, "")), message)
	}
}

func TestTheLongestKeysFitInTablesAndIndexes(t *testing.T) {
	b := shared(t).create("p:B s:B", global("by_g", "g:B h:B", "ALL"), local("by_l", "p:B h:B", "ALL"))
	build := func(p, s, g, h int) item {
		blob := func(size int) types.AttributeValue { return &types.AttributeValueMemberB{Value: make([]byte, size)} }
		return item{"p": blob(p), "s": blob(s), "g": blob(g), "h": blob(h)}
	}
	require.NoError(t, b.tryPut(build(2048, 1024, 2048, 1024)))
	for _, index := range []string{"", "by_g", "by_l"} {
		b.awaitIndex(index, 1)
		in := b.scanning(index, "")
		in.Limit = new(int32(1))
		require.Len(t, b.scanPages(in), 2)
	}
	b.invalid(b.tryPut(build(2049, 1, 1, 1)), "2048")
	b.invalid(b.tryPut(build(1, 1025, 1, 1)), "1024")
	b.invalid(b.tryPut(build(1, 1, 2049, 1)), "by_g")
	b.invalid(b.tryPut(build(1, 1, 1, 1025)), "1024")
}

func TestAGlobalIndexIsAddedDroppedAndAddedAgain(t *testing.T) {
	b := shared(t).create("p:S")
	drop := func(names ...string) error {
		return b.alter(&dynamodb.UpdateTableInput{GlobalSecondaryIndexUpdates: each(names, func(name string) types.GlobalSecondaryIndexUpdate {
			return types.GlobalSecondaryIndexUpdate{Delete: &types.DeleteGlobalSecondaryIndexAction{IndexName: &name}}
		})})
	}
	b.put("{p: text, g: x}", "{p: number, g: 1}")
	b.addIndex("by_g", "g:S", "ALL")
	b.addIndex("other", "h:S", "ALL")
	b.awaitIndex("by_g", 1)
	is[*types.LimitExceededException](b, drop("by_g", "other"))
	require.NoError(t, drop("by_g"))
	is[*types.ResourceNotFoundException](b, drop("by_g"))
	b.invalid(try(b, b.Scan, b.scanning("by_g", "")), "does not have the specified index")
	require.Len(t, b.describe().AttributeDefinitions, 2)

	b.addIndex("by_g", "g:N", "ALL")
	b.awaitIndex("by_g", 1)
	require.Equal(t, "number", column(b.scan("by_g"), "p"))
}

func TestAnIndexIsNotReadWhileItIsBackfilled(t *testing.T) {
	b := private(t, cluster.Options{Router: func(config *router.Config) { config.BackfillBytes = 1 }}).create("p:N")
	// This is more than the 4 MiB that a backfill may read before its pace holds it back.
	b.load(14, func(i int) item { return padded(itemOf("{p: %d, g: x}", i), 390*kib) })
	require.NoError(t, b.alter(addingIndex("by_g", "g:S", "ALL")))
	index := b.describe().GlobalSecondaryIndexes[0]
	require.Equal(t, []any{types.IndexStatusCreating, true}, []any{index.IndexStatus, *index.Backfilling})
	b.invalid(try(b, b.Query, b.querying("by_g", "g = $(x)", "")), "backfilling")
	b.invalid(b.tryPut(itemOf("{p: 1, g: 1}")), "by_g")
	b.invalid(b.alter(addingIndex("by_g", "g:S", "ALL")), "already exists")
	b.invalid(b.alter(addingIndex("other", "g:N", "ALL")), "cannot be redefined")
}

func TestALocalIndexFetchesWhatItLacksAndAGlobalOneDoesNot(t *testing.T) {
	b := shared(t).create("p:S s:N", local("by_l", "p:S l:N", "held"), global("by_g", "p:S l:N", "held"))
	b.put("{p: a, s: 1, l: 2, held: x, far: {deep: 1, wide: 2}}", "{p: a, s: 2, l: 1, held: y}")
	b.awaitIndex("by_g", 2)
	for _, c := range []struct {
		selected                          types.Select
		projection, filter, want, refusal string
	}{
		{want: "{held: y, l: 1, p: a, s: 2} {held: x, l: 2, p: a, s: 1}"},
		{projection: "held", want: "{held: y} {held: x}"},
		{selected: "ALL_ATTRIBUTES", want: "{held: y, l: 1, p: a, s: 2} {far: {deep: 1, wide: 2}, held: x, l: 2, p: a, s: 1}", refusal: "projection type is not ALL"},
		{projection: "far.deep", want: "{} {far: {deep: 1}}", refusal: "does not project [far]"},
		{filter: "far.deep = $(1)", want: "{held: x, l: 2, p: a, s: 1}", refusal: "filter attributes: [far]"},
	} {
		for _, index := range []string{"by_l", "by_g"} {
			in := b.querying(index, "p = $(a)", c.filter)
			if in.Select, in.ProjectionExpression, in.ConsistentRead = c.selected, optional(c.projection), new(index == "by_l"); index == "by_g" && c.refusal != "" {
				b.invalid(try(b, b.Query, in), c.refusal)
				continue
			}
			out := call(b, b.Query, in)
			require.Equal(t, c.want, strings.Join(each(out.Items, show), " "))
			require.EqualValues(t, 2, out.ScannedCount)
		}
	}
	strong := b.scanning("by_g", "")
	strong.ConsistentRead = new(true)
	b.invalid(try(b, b.Scan, strong), "Consistent reads are not supported")
}

func TestFetchedItemsCountTowardsAPagesSize(t *testing.T) {
	const items = 30
	b := shared(t).create("p:S s:N", local("by_l", "p:S l:N", "KEYS_ONLY"))
	b.load(items, func(i int) item { return padded(itemOf("{p: a, s: %d, l: %d}", -i, i), 100<<10) })
	in := b.querying("by_l", "p = $(a)", "")
	in.Select, in.ConsistentRead = types.SelectAllAttributes, new(true)
	pages := b.queryPages(in)
	require.Len(t, pages, 3)
	require.Equal(t, counting(0, items), column(itemsOf(pages), "l"))
	for _, p := range pages {
		require.Len(t, p.items, p.scanned)
	}
}
