package ring_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

func (r *ring) alter(table string, drop []string, add ...string) error {
	_, err := r.AlterTable(r.t.Context(), &hengev1.AlterTableRequest{Table: table, DropColumns: drop, AddColumns: declare(add...)})
	return err
}

func TestASchemaChangeIsInForceOnEveryGatewayAtOnce(t *testing.T) {
	r := start(t, cluster.Options{Gateways: 2, Routers: 2, TCP: true})
	other := r.through(1)
	put := func(row columns) error {
		_, err := other.Put(t.Context(), &hengev1.PutRequest{Table: "closed", Row: row})
		return err
	}
	rows := func() []string { return other.scan(&hengev1.ScanRequest{Table: "closed"}) }

	for round := range 10 {
		p := columns{"p": number(round)}
		refused(t, put(p), fault.TableNotFound, `no table "closed"`)
		r.create(&hengev1.Table{Name: "closed", Columns: declare("p int"), PartitionKey: []string{"p"}})
		require.Empty(t, rows(), "nothing is left of the table that had this name")
		refused(t, put(with(p, "v", number(1))), fault.UnknownColumn, `no column "v"`)

		require.NoError(t, r.alter("closed", nil, "v int"))
		require.NoError(t, put(with(p, "v", number(1))))
		require.Equal(t, []string{fmt.Sprintf("p=%d v=1", round)}, rows())

		require.NoError(t, r.alter("closed", []string{"v"}, "v text"))
		require.Equal(t, []string{fmt.Sprintf("p=%d", round)}, rows(), "a dropped column's values never return")
		require.NoError(t, put(with(p, "v", text("x"))))

		_, err := r.DropTable(t.Context(), &hengev1.DropTableRequest{Table: "closed"})
		require.NoError(t, err)
	}
}

func TestDeclaringAnAttributeKeepsItsValuesAndDroppingHidesThem(t *testing.T) {
	r := start(t, cluster.Options{})
	r.put(quorum, with(key(1), "v", text("any type")))
	require.NoError(t, r.alter("t", nil, "v list<int>"))
	require.Equal(t, "c=1 p=1 v=any type", r.get(quorum, key(1)))
	refused(t, r.tryPut(quorum, with(key(2), "v", text("x"))), fault.WrongType, "expected frozen<list<int>>, got text")

	require.NoError(t, r.alter("t", []string{"v"}))
	r.put(quorum, with(key(2), "v", text("again")))
	require.Equal(t, []string{"c=1 p=1", "c=2 p=1 v=again"}, r.query(&hengev1.QueryRequest{}))
}

func TestWritesGoOnWhileColumnsChange(t *testing.T) {
	r := start(t, cluster.Options{})
	const rows = 300
	var writers sync.WaitGroup
	for half := range 2 {
		writers.Go(func() {
			for c := half; c < rows; c += 2 {
				assert.NoError(t, r.tryPut(quorum, key(c)))
			}
		})
	}
	for i := range 20 {
		require.NoError(t, r.alter("t", nil, fmt.Sprintf("v%d int", i)))
	}
	writers.Wait()
	require.Len(t, r.query(&hengev1.QueryRequest{}), rows)
}

func TestConcurrentCreatesOfOneTableMakeOne(t *testing.T) {
	r := start(t, cluster.Options{Routers: 2})
	errs := make([]error, 8)
	var creating sync.WaitGroup
	for i := range errs {
		creating.Go(func() {
			_, errs[i] = r.CreateTable(t.Context(), &hengev1.CreateTableRequest{Table: &hengev1.Table{Name: "a.b-c", Columns: declare("p int"), PartitionKey: []string{"p"}}})
		})
	}
	creating.Wait()
	errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
	require.Len(t, errs, 7)
	for _, err := range errs {
		refused(t, err, fault.AlreadyExists, "main.a.b-c")
	}
	listed, err := r.ListTables(t.Context(), &hengev1.ListTablesRequest{})
	require.NoError(t, err)
	require.Equal(t, []string{"a.b-c", "t"}, listed.Tables)
}

func TestKeyspacesSpreadOverRacksAndDropOnlyWhenAsked(t *testing.T) {
	r := start(t, cluster.Options{Nodes: 4, Racks: []string{"a", "a", "b", "c"}})
	described, err := r.DescribeKeyspace(t.Context(), &hengev1.DescribeKeyspaceRequest{Name: "main"})
	require.NoError(t, err)
	require.Len(t, described.Ranges, 16)
	for _, held := range described.Ranges {
		require.Subset(t, held.Nodes, []string{"storage-3", "storage-4"})
	}
	for p := range 50 {
		r.put(all, columns{"p": number(p), "c": number(0)})
	}
	require.Len(t, r.scan(&hengev1.ScanRequest{Table: "t", Consistency: all}), 50)

	_, err = r.CreateKeyspace(t.Context(), &hengev1.CreateKeyspaceRequest{Name: "wide", ReplicationFactor: 5})
	refused(t, err, fault.NotEnoughNodes, "has 4")
	_, err = r.DropKeyspace(t.Context(), &hengev1.DropKeyspaceRequest{DropTables: true})
	refused(t, err, fault.InvalidRequest, "name the keyspace")
	_, err = r.DropKeyspace(t.Context(), &hengev1.DropKeyspaceRequest{Name: "main"})
	refused(t, err, fault.KeyspaceNotEmpty, "such as t")
	_, err = r.DropKeyspace(t.Context(), &hengev1.DropKeyspaceRequest{Name: "main", DropTables: true})
	require.NoError(t, err)
	refused(t, r.tryPut(quorum, key(1)), fault.KeyspaceNotFound, `"main"`)
	listed, err := r.ListKeyspaces(t.Context(), &hengev1.ListKeyspacesRequest{})
	require.NoError(t, err)
	require.Empty(t, listed.Keyspaces)
}

func TestInvalidDefinitionsAreRefused(t *testing.T) {
	r := start(t, cluster.Options{})
	p := []string{"p"}
	for message, table := range map[string]*hengev1.Table{
		"a table's name":           {Name: "a/b", Columns: declare("p int"), PartitionKey: p},
		"needs a partition key":    {Name: "x", Columns: declare("p int")},
		"is not declared":          {Name: "x", PartitionKey: p},
		"is not a type":            {Name: "x", Columns: declare("p string"), PartitionKey: p},
		"cannot be of type any":    {Name: "x", Columns: declare("p any"), PartitionKey: p},
		"must be frozen":           {Name: "x", Columns: declare("p list<int>"), PartitionKey: p},
		"in the key twice":         {Name: "x", Columns: declare("p int"), PartitionKey: []string{"p", "p"}},
		"with clustering columns":  {Name: "x", Columns: declare("p int", "s int static"), PartitionKey: p},
		"a column needs a name":    {Name: "x", Columns: declare("p int", " int"), PartitionKey: p},
		"mode 9 is unknown":        {Name: "x", Columns: declare("p int"), PartitionKey: p, Mode: 9},
		"a table's name is 1 to 2": nil,
	} {
		_, err := r.CreateTable(t.Context(), &hengev1.CreateTableRequest{Table: table})
		refused(t, err, fault.InvalidRequest, message)
	}
	refused(t, r.alter("t", []string{"c"}), fault.InvalidRequest, "part of the key")
	refused(t, r.alter("t", []string{"v"}), fault.UnknownColumn, `"v"`)
	refused(t, r.alter("t", nil, "c text"), fault.AlreadyExists, `"c"`)
	refused(t, r.alter("t", nil, "s int static"), fault.InvalidRequest, "open table")
	r.put(quorum, with(key(1), "s", client.Null()))
}
