package dynamodb_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/test/cluster"
)

// counting writes the numbers from one up to another, as column does.
func counting(from, to int) string {
	return strings.Join(numbered(to-from, func(i int) string { return fmt.Sprint(from + i) }), " ")
}

func TestALimitCountsItemsBeforeTheFilter(t *testing.T) {
	b := shared(t).create("p:S s:N")
	b.load(6, func(i int) item { return itemOf("{p: a, s: %d, v: %[1]d}", i) })
	for limit, want := range map[int32][]string{
		2: {"[1] of 2 to 1", "[] of 2 to 3", "[4] of 2 to 5", "[] of 0 to "}, // A full page cannot know that it is the last.
		4: {"[1] of 4 to 3", "[4] of 2 to "},
		7: {"[1 4] of 6 to "},
	} {
		query, scan := b.querying("", "p = $(a)", "v IN ($(1), $(4))"), b.scanning("", "v IN ($(1), $(4))")
		query.Limit, scan.Limit, query.ProjectionExpression = &limit, &limit, new("v")
		for _, pages := range [][]page{b.queryPages(query), b.scanPages(scan)} {
			require.Equal(t, want, each(pages, func(p page) string {
				return fmt.Sprintf("[%s] of %d to %s", column(p.items, "v"), p.scanned, showValue(p.last["s"]))
			}))
		}
	}
	count := b.querying("", "p = $(a)", "v > $(3)")
	count.Select = "COUNT"
	counted := call(b, b.Query, count)
	require.Equal(t, []any{[]item(nil), int32(2), int32(6)}, []any{counted.Items, counted.Count, counted.ScannedCount})
}

func TestAStartKeyNeedNotExistButMustBeInBounds(t *testing.T) {
	b := shared(t).create("p:S s:N")
	b.load(5, func(i int) item { return itemOf("{p: a, s: %d}", i) })
	in := b.querying("", "p = $(a) AND s BETWEEN $(1) AND $(3)", "")
	for start, want := range map[string][2]string{"1.5": {"2 3", "1"}, "1": {"2 3", ""}, "3": {"", "2 1"}} {
		for i, forward := range []bool{true, false} {
			in.ExclusiveStartKey, in.ScanIndexForward = itemOf("{p: a, s: %s}", start), &forward
			require.Equal(t, want[i], column(call(b, b.Query, in).Items, "s"))
		}
	}
	for start, message := range map[string]string{"{p: b, s: 1}": "outside query boundaries", "{p: a, s: 4}": "outside query boundaries", "{p: a}": "starting key is invalid", "{p: a, s: x}": "starting key is invalid"} {
		in.ExclusiveStartKey = itemOf("%s", start)
		b.invalid(try(b, b.Query, in), message)
	}
}

func TestSegmentsShareOutEveryItemOnce(t *testing.T) {
	const items = 60
	b := shared(t).create("p:N", global("by_g", "g:N", "KEYS_ONLY"))
	b.load(items, func(i int) item { return itemOf("{p: %d, g: %d}", i, i/2) })
	b.awaitIndex("by_g", items)
	for _, index := range []string{"", "by_g"} {
		var found []item
		in := b.scanning(index, "")
		in.Limit, in.TotalSegments = new(int32(4)), new(int32(7))
		for segment := range *in.TotalSegments {
			in.Segment = &segment
			found = append(found, itemsOf(b.scanPages(in))...)
		}
		require.ElementsMatch(t, strings.Fields(counting(0, items)), strings.Fields(column(found, "p")))

		in.ExclusiveStartKey = found[0]
		if index == "" {
			delete(in.ExclusiveStartKey, "g")
		}
		b.invalid(try(b, b.Scan, in), "correct Segment")
	}
	in := b.scanning("", "")
	in.Segment, in.TotalSegments = new(int32(999_999)), new(int32(1_000_000))
	require.Nil(t, call(b, b.Scan, in).LastEvaluatedKey)
	in.TotalSegments = in.Segment
	b.invalid(try(b, b.Scan, in), "zero-based")
}

func TestAPageHoldsAsManyTinyItemsAsFitInAMegabyte(t *testing.T) {
	const items = limits.PageEntries + 100
	b := private(t, cluster.Options{}).create("p:S s:N")
	for some := range slices.Chunk(numbered(items, func(i int) item {
		return item{"p": valueOf("a"), "s": &types.AttributeValueMemberN{Value: fmt.Sprint(i)}}
	}), 100) {
		require.NoError(t, b.transact(each(some, b.putStep)...))
	}
	for _, pages := range [][]page{b.queryPages(b.querying("", "p = $(a)", "")), b.scanPages(b.scanning("", ""))} {
		require.Len(t, pages, 1)
		require.Equal(t, items, pages[0].scanned)
		require.True(t, counting(0, items) == column(pages[0].items, "s"))
	}
}

func TestAScanCrossesManyEmptyRangesInOnePage(t *testing.T) {
	b := private(t, cluster.Options{Ranges: 40}).create("p:N")
	b.load(2, func(i int) item { return itemOf("{p: %d}", i) })
	pages := b.scanPages(b.scanning("", ""))
	require.Len(t, pages, 1)
	require.Len(t, pages[0].items, 2)
}

func TestALongRunOfDeletedItemsIsCrossedInBoundedPages(t *testing.T) {
	const items = 200
	d := private(t, cluster.Options{})
	sorted, hashed := d.create("p:S s:N"), d.create("s:N")
	sorted.load(items, func(i int) item { return itemOf("{p: a, s: %d}", i) })
	hashed.load(items, func(i int) item { return itemOf("{s: %d}", i) })
	for _, b := range []table{sorted, hashed} {
		b.writeAll(each(slices.DeleteFunc(b.scan(""), func(key item) bool { return showValue(key["s"]) == "100" }), deleteRequest))
	}
	// Storage is left the work of three entries a page, so that a short run stands for one of hundreds of thousands.
	d.cluster.Network.Intercept(func(m cluster.Message) {
		if read := m.Request.GetRead(); read != nil && m.From == cluster.GatewayName(0) {
			read.Spent.Entries = limits.PageEntries - 3
		}
		m.Deliver(m.Done)
	})
	reverse := sorted.querying("", "p = $(a)", "")
	reverse.ScanIndexForward = new(false)
	for read, pages := range map[string][]page{
		"query": sorted.queryPages(sorted.querying("", "p = $(a)", "")), "reverse": sorted.queryPages(reverse),
		"scan": sorted.scanPages(sorted.scanning("", "")), "scan without a sort key": hashed.scanPages(hashed.scanning("", "")),
	} {
		require.Equal(t, "100", column(itemsOf(pages), "s"), read)
		require.Greater(t, len(pages), 3, read)
	}
}
