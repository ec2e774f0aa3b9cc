package dynamodb_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/hengedb/henge/test/seeded"
)

// entry is an item, under the sort key of the table or index that is read.
type entry struct{ sort, s, v int }

func TestPagesAreThoseOfAPlainModel(t *testing.T) {
	const partitions, perPartition = 3, 24
	b := shared(t).create("p:N s:N", local("local", "p:N l:N", "KEYS_ONLY"), global("global", "p:N l:N", "ALL"))
	b.load(partitions*perPartition, func(i int) item {
		return itemOf("{p: %d, s: %d, l: %d, v: %d}", i/perPartition, i%perPartition, i*7%12, i%5)
	})
	b.awaitIndex("global", partitions*perPartition)

	rapid.Check(t, func(t *rapid.T) {
		index := rapid.SampledFrom([]string{"", "local", "global"}).Draw(t, "index")
		p, least := rapid.IntRange(0, partitions).Draw(t, "p"), rapid.IntRange(0, 5).Draw(t, "least")
		low := rapid.IntRange(-1, perPartition).Draw(t, "low")
		high := rapid.IntRange(low, perPartition).Draw(t, "high")
		bounds := map[string][2]int{
			"= $(%[1]d)": {low, low}, "< $(%[2]d)": {-1, high - 1}, "<= $(%[2]d)": {-1, high}, "> $(%[1]d)": {low + 1, perPartition},
			">= $(%[1]d)": {low, perPartition}, "BETWEEN $(%d) AND $(%d)": {low, high},
		}
		bound := rapid.SampledFrom(slices.Sorted(maps.Keys(bounds))).Draw(t, "bound")
		limit, forward := rapid.IntRange(1, perPartition+1).Draw(t, "limit"), rapid.Bool().Draw(t, "forward")

		var entries []entry
		for i := p * perPartition; i < min(p+1, partitions)*perPartition; i++ {
			e := entry{i % perPartition, i % perPartition, i % 5}
			if index != "" {
				e.sort = i * 7 % 12
			}
			if e.sort >= bounds[bound][0] && e.sort <= bounds[bound][1] {
				entries = append(entries, e)
			}
		}
		if slices.SortStableFunc(entries, func(a, b entry) int { return a.sort - b.sort }); !forward {
			slices.Reverse(entries)
		}

		key := fmt.Sprintf("p = $(%d) AND %s ", p, map[bool]string{true: "s", false: "l"}[index == ""]) + fmt.Sprintf(bound, low, high)
		in := b.querying(index, key, fmt.Sprintf("v >= $(%d)", least))
		in.Limit, in.ScanIndexForward, in.ConsistentRead = new(int32(limit)), &forward, new(index != "global")
		pages := b.queryPages(in)
		require.Len(t, pages, len(entries)/limit+1)
		for i, got := range pages {
			evaluated := entries[i*limit : min((i+1)*limit, len(entries))]
			passed := slices.DeleteFunc(slices.Clone(evaluated), func(e entry) bool { return e.v < least })
			require.Equal(t, strings.Join(each(passed, func(e entry) string { return fmt.Sprint(e.s) }), " "), column(got.items, "s"))
			if require.Len(t, evaluated, got.scanned); len(evaluated) == limit {
				require.Equal(t, fmt.Sprint(evaluated[limit-1].s), showValue(got.last["s"]))
			}
		}
	})
}
