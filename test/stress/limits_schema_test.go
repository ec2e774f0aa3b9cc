//go:build linux

package stress

import (
	"fmt"
	"math"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
)

func schemaLimits(p *prober) []limit {
	ctx := p.b.Context()
	table := func(change func(t *hengev1.Table, n int)) func(int) error {
		return func(n int) error {
			t := definition(p.freshName(), ordered)
			change(t, n)
			err := errorOf(p.schema.CreateTable(ctx, &hengev1.CreateTableRequest{Table: t}))
			require.Equal(p.b, err == nil, errorOf(p.schema.DescribeTable(ctx, &hengev1.DescribeTableRequest{Table: t.Name})) == nil, "only what is accepted exists")
			return err
		}
	}
	// declare adds the columns x0, x1 and so on.
	declare := func(t *hengev1.Table, count int, columnType string) []string {
		names := listOf(count, numbered("x"))
		t.Columns = append(t.Columns, listOf(count, func(i int) *hengev1.Column { return &hengev1.Column{Name: names[i], Type: columnType} })...)
		return names
	}
	by := func(t *hengev1.Table, count int) []*hengev1.IndexKey {
		names := declare(t, count, "int")
		return listOf(count, func(i int) *hengev1.IndexKey { return client.By(names[i]) })
	}
	view := func(use func(*hengev1.Index, []*hengev1.IndexKey)) func(int) error {
		return func(n int) error {
			t, v := definition(p.freshName(), ordered), client.View(p.freshName(), nil, client.By("n"))
			use(v, by(t, n))
			p.create(t)
			return errorOf(p.schema.CreateIndex(ctx, &hengev1.CreateIndexRequest{Table: t.Name, Index: v}))
		}
	}
	keyspace := func(request *hengev1.CreateKeyspaceRequest) error {
		if err := errorOf(p.schema.CreateKeyspace(ctx, request)); err != nil {
			return err
		}
		return errorOf(p.schema.DropKeyspace(ctx, &hengev1.DropKeyspaceRequest{Name: request.Name}))
	}

	return []limit{
		exactly("a table's name", 255, 4_000_000, table(func(t *hengev1.Table, n int) { t.Name = letters(n) })).saying("name is 1 to 255"),
		exactly("a column's name", 255, 4_000_000, table(func(t *hengev1.Table, n int) { t.Columns[3].Name = letters(n) })),
		exactly("declared columns", 1024, 200_000, table(func(t *hengev1.Table, n int) { declare(t, n-len(t.Columns), "int") })),
		exactly("a key's columns", 32, 1000, table(func(t *hengev1.Table, n int) { t.PartitionKey = declare(t, n-1, "int") })),
		exactly("nesting of a type", 32, 500_000, table(func(t *hengev1.Table, n int) {
			declare(t, 1, strings.Repeat("tuple<", n)+"int"+strings.Repeat(">", n))
		})).saying("up to 32 levels|" + tooMuch),
		about("a type's bytes", 64<<10, 4_000_000, table(func(t *hengev1.Table, n int) { declare(t, 1, "tuple<"+strings.Repeat("int, ", n/5)+"int>") })),
		exactly("tags", 50, 200_000, table(func(t *hengev1.Table, n int) {
			t.Tags = map[string]string{}
			for i := range n {
				t.Tags[fmt.Sprint(i)] = ""
			}
		})),
		exactly("a tag's key", 128, 4_000_000, table(func(t *hengev1.Table, n int) { t.Tags = map[string]string{letters(n): ""} })).saying("1 to 128|" + tooMuch),
		exactly("a tag's value", 256, 4_000_000, table(func(t *hengev1.Table, n int) { t.Tags = map[string]string{"a": letters(n)} })).saying("at most 256|" + tooMuch),
		exactly("global indexes", 20, 100_000, table(func(t *hengev1.Table, n int) {
			t.Indexes = listOf(n, func(i int) *hengev1.Index { return client.Index(fmt.Sprint("by_", i), client.By("n")) })
		})),
		exactly("local indexes", 20, 100_000, table(func(t *hengev1.Table, n int) {
			t.Indexes = listOf(n, func(i int) *hengev1.Index { return client.LocalIndex(fmt.Sprint("by_", i), client.By("n")) })
		})),
		exactly("an index's partition columns", 4, 1000, table(func(t *hengev1.Table, n int) {
			t.Indexes = []*hengev1.Index{{Name: "by_x", PartitionKey: by(t, n)}}
		})),
		exactly("an index's sort columns", 4, 1000, table(func(t *hengev1.Table, n int) {
			t.Indexes = []*hengev1.Index{client.Index("by_x", client.By("n"), by(t, n)...)}
		})),
		exactly("a view's partition columns", 8, 1000, view(func(v *hengev1.Index, keys []*hengev1.IndexKey) { v.PartitionKey = keys })),
		exactly("a view's sort columns", 8, 1000, view(func(v *hengev1.Index, keys []*hengev1.IndexKey) { v.SortKey = keys })),
		about("a table's definition", mib, 4_000_000, table(func(t *hengev1.Table, n int) { declare(t, 100, "tuple<"+strings.Repeat("int, ", n/500)+"int>") })),
		{"a stream's least retention", 60, []int{59, 1}, table(func(t *hengev1.Table, n int) { t.Stream = &hengev1.Stream{RetentionSeconds: uint32(n)} }), "from a minute"},
		exactly("columns that an index holds", 100, 300_000, table(func(t *hengev1.Table, n int) {
			t.Indexes = []*hengev1.Index{client.Index("by_n", client.By("n"))}
			t.Indexes[0].Columns = listOf(n, numbered("x"))
		})),
		exactly("a stream's retention", 365*24*60*60, math.MaxUint32, table(func(t *hengev1.Table, n int) { t.Stream = &hengev1.Stream{RetentionSeconds: uint32(n)} })).saying("to a year"),
		exactly("a capacity", 1_000_000_000, math.MaxInt64, table(func(t *hengev1.Table, n int) {
			t.Capacity = &hengev1.Capacity{Mode: &hengev1.Capacity_Provisioned{Provisioned: &hengev1.Rates{ReadUnits: 1, WriteUnits: int64(n)}}}
		})),
		exactly("a quota", 1_000_000_000, math.MaxInt64, func(n int) error {
			return errorOf(p.Capacity().SetQuota(ctx, &hengev1.SetQuotaRequest{Quota: &hengev1.Rates{ReadUnits: int64(n)}}))
		}),
		exactly("a keyspace's name", 48, 4_000_000, func(n int) error { return keyspace(&hengev1.CreateKeyspaceRequest{Name: letters(n)}) }).saying("name is 1 to 48"),
		exactly("a keyspace's ranges", 4096, math.MaxUint32, func(n int) error {
			return keyspace(&hengev1.CreateKeyspaceRequest{Name: "wide", RangeCount: uint32(n)})
		}),
	}
}
