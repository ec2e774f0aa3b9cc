package dynamodb_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
)

type columns = map[string]*hengev1.Value

// native returns a client of the gRPC door.
func (d *door) native() *client.Client {
	dialled, err := client.Dial(d.cluster.Addresses())
	require.NoError(d.t, err)
	d.t.Cleanup(func() { _ = dialled.Close() })
	return dialled
}

// createNative declares columns such as "p int" and "v text static". The first is the partition key, unless there is one.
func (d *door) createNative(defined *hengev1.Table, declared ...string) table {
	for _, spec := range declared {
		name, rest, _ := strings.Cut(spec, " ")
		of, static := strings.CutSuffix(rest, " static")
		defined.Columns = append(defined.Columns, &hengev1.Column{Name: name, Type: of, IsStatic: static})
	}
	if defined.Name = cmp.Or(defined.Name, *newName()); defined.PartitionKey == nil {
		defined.PartitionKey = []string{defined.Columns[0].Name}
	}
	_, err := d.native().Schema().CreateTable(d.t.Context(), &hengev1.CreateTableRequest{Table: defined})
	require.NoError(d.t, err)
	return table{d, &defined.Name}
}

func TestBothDoorsSeeTheSameRows(t *testing.T) {
	b := shared(t).create("p:S s:N")
	native := b.native()
	b.put("{p: a, s: 2e2, text: é, flag: true, blob: !b 00ff}")
	got, err := native.Get(t.Context(), &hengev1.GetRequest{Table: *b.name, Key: columns{"p": client.Text("a"), "s": client.Number("200.0")}})
	require.NoError(t, err)
	row := columns{"p": client.Text("a"), "s": client.Number("200"), "text": client.Text("é"), "flag": client.Boolean(true), "blob": client.Blob([]byte{0, 255})}
	require.True(t, proto.Equal(&hengev1.Row{Columns: row}, got), "%v", got)

	row["p"] = client.Text("b")
	_, err = native.Put(t.Context(), &hengev1.PutRequest{Table: *b.name, Row: row})
	require.NoError(t, err)
	require.Equal(t, "{blob: !b 00ff, flag: true, p: b, s: 200, text: 'é'}", b.get("{p: b, s: 200}"))
}

func TestATableWithDeclaredColumnsIsServed(t *testing.T) {
	b := shared(t).createNative(&hengev1.Table{ClusteringKey: []*hengev1.ClusteringColumn{{Name: "s", Descending: true}}},
		"p int", "s bigint", "small tinyint", "ratio double", "tags set<text>", "scores map<text, int>", "history list<int>")
	b.put("{p: 1, s: 1}", "{p: 1, s: 2, small: 5, ratio: 0.5, tags: !ss [x], scores: {a: 1}, history: [1]}", "{p: 1, s: 3}")
	require.NoError(t, b.update("{p: 1, s: 2}", "SET scores.b = $(2), history = list_append(history, $([2])) ADD small $(1), tags $(!ss [y])"))
	require.Equal(t, "{history: [1, 2], p: 1, ratio: 0.5, s: 2, scores: {a: 1, b: 2}, small: 6, tags: !ss [x, y]}", b.get("{p: 1, s: 2}"))
	require.Equal(t, "2", column(itemsOf(b.scanPages(b.scanning("", "attribute_type(ratio, $(N)) AND small > $(5.5) AND NOT small = $(text)"))), "s"))

	in := b.querying("", "p = $(1) AND s >= $(2)", "")
	in.Limit = new(int32(1))
	require.Equal(t, "2 3", column(itemsOf(b.queryPages(in)), "s"), "forward is ascending, however the rows are kept")
	in.ScanIndexForward = new(false)
	require.Equal(t, "3 2", column(itemsOf(b.queryPages(in)), "s"))

	b.invalid(b.tryPut(itemOf("{p: 1, s: 1, small: 300}")), "small")
	b.invalid(b.tryPut(itemOf("{p: 1, s: 1, undeclared: 1}")), "undeclared")
	b.invalid(b.tryPut(itemOf("{p: 1.5, s: 1}")), "int")
	b.addIndex("by_small", "small:N", "KEYS_ONLY")
	b.awaitIndex("by_small", 1)
	require.Equal(t, "2", column(b.query("by_small", "small = $(6)"), "s"))
}

func TestATableThatDynamoDBCouldNotHaveIsRefusedWithTheCause(t *testing.T) {
	d := shared(t)
	for cause, b := range map[string]table{
		"it is tunable":                  d.createNative(&hengev1.Table{Mode: hengev1.Mode_MODE_TUNABLE}, "p text"),
		"has several columns":            d.createNative(&hengev1.Table{PartitionKey: []string{"p", "q"}}, "p text", "q text"),
		"static columns":                 d.createNative(&hengev1.Table{ClusteringKey: []*hengev1.ClusteringColumn{{Name: "s"}}}, "p text", "s text", "v text static"),
		"not of text, numbers and blobs": d.createNative(&hengev1.Table{}, "p uuid"),
	} {
		d.invalid(b.tryPut(itemOf("{p: a}")), cause)
		d.invalid(try(d, d.Scan, b.scanning("", "")), cause)
		d.invalid(try(d, d.DescribeTable, &dynamodb.DescribeTableInput{TableName: b.name}), cause)
		d.invalid(try(d, d.DeleteTable, &dynamodb.DeleteTableInput{TableName: b.name}), cause)
	}
}
