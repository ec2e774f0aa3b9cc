package ring_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/test/cluster"
)

const (
	localIndex = hengev1.IndexKind_INDEX_KIND_LOCAL
	view       = hengev1.IndexKind_INDEX_KIND_VIEW
	keysOnly   = hengev1.Projection_PROJECTION_KEYS_ONLY
)

// indexKeys reads keys such as "g text", "-n int" for descending, and "values:tags set<text>".
func indexKeys(specs ...string) (parsed []*hengev1.IndexKey) {
	for _, spec := range specs {
		key := &hengev1.IndexKey{}
		spec, key.Descending = strings.CutPrefix(spec, "-")
		if part, rest, ok := strings.Cut(spec, ":"); ok {
			key.Part, spec = hengev1.Part(hengev1.Part_value["PART_"+strings.ToUpper(part)]), rest
		}
		key.Column, key.Type, _ = strings.Cut(spec, " ")
		parsed = append(parsed, key)
	}
	return parsed
}

func (r *ring) tryIndex(table string, index *hengev1.Index) error {
	_, err := r.CreateIndex(r.t.Context(), &hengev1.CreateIndexRequest{Table: table, Index: index})
	return err
}

func (r *ring) describe(table string) *hengev1.Table {
	described, err := r.DescribeTable(r.t.Context(), &hengev1.DescribeTableRequest{Table: table})
	require.NoError(r.t, err)
	return described.Table
}

// index adds indexes to a table, and waits until they are built.
func (r *ring) index(table string, indexes ...*hengev1.Index) {
	r.t.Helper()
	for _, index := range indexes {
		require.NoError(r.t, r.tryIndex(table, index))
	}
	r.eventually(func() bool {
		return !slices.ContainsFunc(r.describe(table).Indexes, func(ix *hengev1.Index) bool { return ix.Status.Building })
	})
}

func byGroup() *hengev1.Index { return &hengev1.Index{Name: "by_g", PartitionKey: indexKeys("g text")} }

func inGroup(group string) *hengev1.QueryRequest {
	return &hengev1.QueryRequest{Table: "t", Index: "by_g", Key: columns{"g": text(group)}}
}

func grouped(p, c int, group string) columns { return with(at(p, c), "g", text(group)) }

func (r *ring) change(key columns, changes ...*hengev1.Change) error {
	_, err := r.Update(r.t.Context(), &hengev1.UpdateRequest{Table: "t", Key: key, Changes: changes})
	return err
}

func TestAGlobalIndexIsSparseOrderedAndFollowsEveryWrite(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.put(quorum, with(grouped(1, 1, "a"), "n", number(5)), grouped(9, 9, "a"))
	r.index("t", &hengev1.Index{Name: "by_g", PartitionKey: indexKeys("g text"), SortKey: indexKeys("-n int")})
	r.put(quorum, with(grouped(2, 1, "a"), "n", number(11)), with(grouped(3, 1, "a"), "n", number(-3)), with(grouped(4, 1, "b"), "n", number(1)))
	require.Equal(t, []string{"c=1 g=a n=11 p=2", "c=1 g=a n=5 p=1", "c=1 g=a n=-3 p=3"}, r.query(inGroup("a")))
	narrow := inGroup("a")
	narrow.Range, narrow.Reverse = &hengev1.KeyRange{Upper: &hengev1.Bound{Value: number(5)}}, true
	require.Equal(t, []string{"c=1 g=a n=-3 p=3", "c=1 g=a n=5 p=1"}, r.query(narrow))

	require.NoError(t, cmp.Or(r.change(at(1, 1), client.Assign("g", text("b"))), r.change(at(2, 1), client.Remove("n")), r.change(at(9, 9), client.Add("n", number(2)))))
	require.NoError(t, r.transact("", client.DeleteItem(&hengev1.DeleteRequest{Table: "t", Key: at(3, 1)}), deposit(7, 1, nil), client.PutItem(putting(with(grouped(5, 1, "b"), "n", number(0))))))
	_, err := r.Delete(t.Context(), &hengev1.DeleteRequest{Table: "t", Key: columns{"p": number(4)}, Scope: hengev1.Scope_SCOPE_PARTITION})
	require.NoError(t, err)
	require.ElementsMatch(t, []string{"c=9 g=a n=2 p=9", "c=1 g=b n=5 p=1", "c=1 g=b n=0 p=5"}, r.scan(&hengev1.ScanRequest{Table: "t", Index: "by_g"}))

	_, err = r.DropIndex(t.Context(), &hengev1.DropIndexRequest{Table: "t", Index: "by_g"})
	require.NoError(t, err)
	_, err = r.Query(t.Context(), inGroup("a"))
	refused(t, err, fault.IndexNotFound, `no index "by_g"`)
	r.put(quorum, with(at(1, 1), "g", number(1)))
}

func TestEqualIndexKeysPageOnceEach(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.index("t", byGroup(), &hengev1.Index{Name: "local", Kind: localIndex, SortKey: indexKeys("g text")})
	for i := range 6 {
		r.put(quorum, grouped(i%2, i, "a"))
	}
	single := inGroup("a")
	single.PageSize = 1
	want := r.scan(&hengev1.ScanRequest{Table: "t"})
	require.ElementsMatch(t, want, r.query(single))
	require.ElementsMatch(t, want, r.scan(&hengev1.ScanRequest{Table: "t", Index: "by_g", PageSize: 1}))
	require.ElementsMatch(t, want, r.scan(&hengev1.ScanRequest{Table: "t", Index: "local", PageSize: 1}))
}

func TestWhatAnIndexDoesNotHoldIsFetched(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.index("t", &hengev1.Index{Name: "by_g", PartitionKey: indexKeys("g text"), Columns: []string{"a"}})
	for c := range 3 {
		r.put(quorum, with(with(grouped(1, c, "x"), "a", number(c)), "b", number(c)))
	}
	ask := func(change func(*hengev1.QueryRequest)) *hengev1.QueryRequest {
		request := inGroup("x")
		change(request)
		return request
	}
	require.Equal(t, "a=0 c=0 g=x p=1", r.query(inGroup("x"))[0])
	require.Equal(t, "a=0 b=0 c=0 g=x p=1", r.query(ask(func(q *hengev1.QueryRequest) { q.WholeRows = true }))[0])
	require.Equal(t, []string{"b=0", "b=1", "b=2"}, r.query(ask(func(q *hengev1.QueryRequest) { q.Columns, q.PageSize = []string{"b"}, 2 })))
	require.Equal(t, []string{"a=1 c=1 g=x p=1"}, r.query(ask(func(q *hengev1.QueryRequest) { q.Filter = client.Equal("b", number(1)) })))
	r.costs("t/by_g r1", ask(func(q *hengev1.QueryRequest) { q.Columns = []string{"a", "p"} }))
	r.costs("t/by_g r1 t r3", ask(func(q *hengev1.QueryRequest) { q.WholeRows = true }))

	for c := range 5 {
		r.put(quorum, with(sized(2, c, 600*kib), "g", text("large")))
	}
	large := inGroup("large")
	large.WholeRows = true
	pages := r.pages(t, large)
	require.Len(t, slices.Concat(pages...), 5)
	require.Len(t, pages[0], 2)
}

func TestABadIndexKeyRefusesTheWriteAndOldOnesAreLeftOut(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	bad := []columns{with(at(1, 1), "g", number(1)), grouped(1, 2, ""), with(at(1, 3), "g", client.Null()), grouped(1, 4, strings.Repeat("x", limits.IndexKeyBytes+1))}
	r.put(quorum, append(bad, grouped(2, 1, "a"), at(2, 2))...)
	r.index("t", byGroup())
	require.True(t, proto.Equal(&hengev1.IndexStatus{Progress: 1, RowsRead: 6, RowsSkipped: 4}, r.describe("t").Indexes[0].Status))
	require.Equal(t, []string{"c=1 g=a p=2"}, r.scan(&hengev1.ScanRequest{Table: "t", Index: "by_g"}))

	before := r.scan(&hengev1.ScanRequest{Table: "t"})
	for i, cause := range []string{"expected text, got number", "cannot be empty", "expected text, got null", "at most 2048 bytes"} {
		require.ErrorContains(t, r.tryPut(quorum, with(bad[i], "more", number(1))), cause)
		_, err := r.BatchWrite(t.Context(), batchOf(2, func(j int) columns { return []columns{at(8, 8), bad[i]}[j] }))
		require.ErrorContains(t, err, `column "g" is a key of index by_g`)
	}
	refused(t, r.change(at(2, 2), client.Add("g", number(1))), fault.WrongType, "index by_g")
	require.Equal(t, before, r.scan(&hengev1.ScanRequest{Table: "t"}))

	require.NoError(t, cmp.Or(r.change(at(1, 1), client.Assign("other", number(1))), r.change(at(1, 2), client.Assign("g", text("a")))))
	require.Len(t, r.query(inGroup("a")), 2)
}

func TestCollectionsAreIndexedByTheirKeysValuesOrEntries(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	for _, declared := range []bool{true, false} {
		table := &hengev1.Table{Name: fmt.Sprint("c_", declared), Mode: hengev1.Mode_MODE_ORDERED, Open: true, PartitionKey: []string{"p"}, Columns: declare("p int")}
		if declared {
			table.Columns = declare("p int", "m map<text, number>", "l list<text>")
		}
		for _, key := range []string{"keys:m map<text, number>", "values:m map<text, number>", "entries:m map<text, number>", "values:l list<text>"} {
			table.Indexes = append(table.Indexes, &hengev1.Index{Name: strings.Replace(strings.Fields(key)[0], ":", "_", 1), PartitionKey: indexKeys(key)})
		}
		r.create(table)
		put := func(p int, m columns, l ...*hengev1.Value) error {
			_, err := r.Put(t.Context(), &hengev1.PutRequest{Table: table.Name, Row: columns{"p": number(p), "m": client.Document(m), "l": client.List(l...)}})
			return err
		}
		find := func(index string, key columns) []string {
			return r.query(&hengev1.QueryRequest{Table: table.Name, Index: index, Key: key, Columns: []string{"p"}})
		}
		require.NoError(t, cmp.Or(put(1, columns{"a": number(1), "b": number(1)}, text("x"), text("x"), text("")), put(2, columns{"a": number(2)}, text("x"))))
		require.Equal(t, []string{"p=1", "p=2"}, find("keys_m", columns{"keys(m)": text("a")}))
		require.Equal(t, []string{"p=1"}, find("values_m", columns{"values(m)": number(1)}))
		require.Equal(t, []string{"p=2"}, find("entries_m", columns{"keys(m)": text("a"), "values(m)": number(2)}))
		require.Equal(t, []string{"p=1"}, find("values_l", columns{"values(l)": text("")}))

		require.NoError(t, put(1, columns{"b": number(1)}, text("y")))
		require.Equal(t, []string{"l=list(x) m=map(a, 2) p=2 values(l)=x"}, r.query(&hengev1.QueryRequest{Table: table.Name, Index: "values_l", Key: columns{"values(l)": text("x")}, WholeRows: true}))
		require.Equal(t, []string{"p=2"}, find("keys_m", columns{"keys(m)": text("a")}))
		refused(t, put(3, nil, slices.Repeat([]*hengev1.Value{text("x")}, limits.IndexEntries+1)...), fault.LimitExceeded, "at most 1000 entries in index values_l")
	}
}

func TestAViewIsReadAsATableAndNeverWritten(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.put(quorum, with(grouped(1, 1, "a"), "n", number(5)), with(grouped(2, 1, "a"), "n", number(1)))
	large := &hengev1.Index{Name: "large", Kind: view, PartitionKey: indexKeys("g text"), Where: client.AtLeast("n", number(3))}
	r.index("t", large)
	require.Equal(t, []string{"c=1 g=a n=5 p=1"}, r.scan(&hengev1.ScanRequest{Table: "large"}))
	require.NoError(t, cmp.Or(r.change(at(1, 1), client.Add("n", number(-3))), r.change(at(2, 1), client.Add("n", number(3)))))
	require.Equal(t, []string{"c=1 g=a n=4 p=2"}, r.query(&hengev1.QueryRequest{Table: "large", Key: columns{"g": text("a")}}))
	r.costs("t/large r1", &hengev1.GetRequest{Table: "large", Key: grouped(2, 1, "a")})

	described := r.describe("large")
	require.Equal(t, []any{"t", []string{"g"}}, []any{described.ViewOf, described.PartitionKey})
	names, err := r.ListTables(t.Context(), &hengev1.ListTablesRequest{})
	require.NoError(t, err)
	require.Equal(t, []string{"large"}, names.Views)

	_, err = r.Put(t.Context(), &hengev1.PutRequest{Table: "large", Row: grouped(3, 1, "a")})
	refused(t, err, fault.InvalidRequest, "write to table main.t")
	_, err = r.DropTable(t.Context(), &hengev1.DropTableRequest{Table: "large"})
	refused(t, err, fault.InvalidRequest, "henge index drop t large")
	_, err = r.TransactGet(t.Context(), &hengev1.TransactGetRequest{Gets: []*hengev1.GetRequest{{Table: "large", Key: grouped(2, 1, "a")}}})
	refused(t, err, fault.InvalidRequest, "no index or view")
	_, err = r.CreateTable(t.Context(), &hengev1.CreateTableRequest{Table: &hengev1.Table{Name: "large", Columns: declare("p int"), PartitionKey: []string{"p"}}})
	refused(t, err, fault.AlreadyExists, "view main.t/large")
	refused(t, r.tryIndex("loose", &hengev1.Index{Name: "v", Kind: view, PartitionKey: indexKeys("g text")}), fault.InvalidRequest,
		"henge table create loose_ordered 'p:int' 'c:int' --mode ordered --keyspace main --key 'p' --sort 'c' --open")

	_, err = r.DropTable(t.Context(), &hengev1.DropTableRequest{Table: "t"})
	require.NoError(t, err)
	_, err = r.tryScan(&hengev1.ScanRequest{Table: "large"})
	refused(t, err, fault.TableNotFound, "large")
}

func TestBadIndexesAreRefusedWithTheCause(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.create(&hengev1.Table{
		Name: "u", Mode: hengev1.Mode_MODE_ORDERED, Columns: declare("p int", "c int", "a text", "b text", "l list<int>", "s int static"),
		PartitionKey: []string{"p"}, ClusteringKey: []*hengev1.ClusteringColumn{{Name: "c"}},
	})
	r.index("u", &hengev1.Index{Name: "by_a", PartitionKey: indexKeys("a"), Columns: []string{"b"}})
	for cause, index := range map[string]*hengev1.Index{
		"name is 1 to 255":                  nil,
		"already has an index by_a":         {Name: "by_a", PartitionKey: indexKeys("b")},
		"table main.t already exists":       {Name: "t", Kind: view, PartitionKey: indexKeys("b")},
		"needs a partition key":             {Name: "x"},
		`has no column "z"`:                 {Name: "x", PartitionKey: indexKeys("z text")},
		"declared as text":                  {Name: "x", PartitionKey: indexKeys("a int")},
		"declared twice":                    {Name: "x", PartitionKey: indexKeys("a"), SortKey: indexKeys("a")},
		"static column cannot be indexed":   {Name: "x", PartitionKey: indexKeys("s")},
		"cannot hold static column":         {Name: "x", PartitionKey: indexKeys("a"), Columns: []string{"s"}},
		"its keys, values or entries":       {Name: "x", PartitionKey: indexKeys("l")},
		"a map has keys and entries":        {Name: "x", PartitionKey: indexKeys("keys:l")},
		"give it a sort key alone":          {Name: "x", Kind: localIndex, PartitionKey: indexKeys("a")},
		"only a view takes":                 {Name: "x", PartitionKey: indexKeys("a"), Where: client.Exists("b")},
		"its projection is COLUMNS":         {Name: "x", PartitionKey: indexKeys("a"), Projection: keysOnly, Columns: []string{"b"}},
		"at most 4 columns":                 {Name: "x", PartitionKey: indexKeys("a", "b", "c", "p", "l")},
		"only a sort key can be descending": {Name: "x", PartitionKey: indexKeys("-a")},
	} {
		require.ErrorContains(t, r.tryIndex("u", index), cause)
	}
	require.ErrorContains(t, r.tryIndex("t", &hengev1.Index{Name: "x", PartitionKey: indexKeys("g")}), "the index must give one")
	for _, column := range []string{"a", "b"} {
		_, err := r.AlterTable(t.Context(), &hengev1.AlterTableRequest{Table: "u", DropColumns: []string{column}})
		refused(t, err, fault.InvalidRequest, "used by index by_a")
	}
}
