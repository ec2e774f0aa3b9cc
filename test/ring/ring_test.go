// Package ring_test tries whole clusters through the public API, with no retries in between.
package ring_test

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/test/cluster"
)

const (
	one    = hengev1.Consistency_CONSISTENCY_ONE
	quorum = hengev1.Consistency_CONSISTENCY_QUORUM
	all    = hengev1.Consistency_CONSISTENCY_ALL

	// noHints leaves no room for a hint, so that only reads repair.
	noHints = 1
)

type columns = map[string]*hengev1.Value

var text = client.Text

func number(n int) *hengev1.Value { return client.Number(fmt.Sprint(n)) }

// ring is a cluster with a table "t": partition key p, clustering column c, and any other columns.
type ring struct {
	*cluster.Cluster
	hengev1.DataServiceClient
	hengev1.SchemaServiceClient
	t    *testing.T
	conn *grpc.ClientConn
}

func start(t *testing.T, options cluster.Options) *ring {
	t.Parallel()
	r := &ring{Cluster: cluster.Start(t, options), t: t}
	r = r.through(0)
	r.create(&hengev1.Table{
		Name: "t", Open: true, Columns: declare("p int", "c int"),
		PartitionKey: []string{"p"}, ClusteringKey: []*hengev1.ClusteringColumn{{Name: "c"}},
	})
	return r
}

// retryUnavailable repeats what was refused without effect, as when a TCP link between starved services is dialled again.
var retryUnavailable = grpc.WithDefaultServiceConfig(`{"methodConfig": [{"name": [{}], "retryPolicy": {
	"maxAttempts": 5, "initialBackoff": "0.5s", "maxBackoff": "4s", "backoffMultiplier": 2, "retryableStatusCodes": ["UNAVAILABLE"]}}]}`)

// through returns the ring as one of its gateways serves it.
func (r *ring) through(gateway int, options ...grpc.DialOption) *ring {
	options = append(options, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	conn, err := grpc.NewClient(r.Addresses()[gateway], options...)
	require.NoError(r.t, err)
	r.t.Cleanup(func() { _ = conn.Close() })
	return &ring{r.Cluster, hengev1.NewDataServiceClient(conn), hengev1.NewSchemaServiceClient(conn), r.t, conn}
}

// declare reads columns such as "p int" and "s text static".
func declare(specs ...string) (declared []*hengev1.Column) {
	for _, spec := range specs {
		name, rest, _ := strings.Cut(spec, " ")
		columnType, static := strings.CutSuffix(rest, " static")
		declared = append(declared, &hengev1.Column{Name: name, Type: columnType, IsStatic: static})
	}
	return declared
}

// create makes a table, which is tunable unless it says otherwise.
func (r *ring) create(table *hengev1.Table) {
	table.Mode = cmp.Or(table.Mode, hengev1.Mode_MODE_TUNABLE)
	_, err := r.CreateTable(r.t.Context(), &hengev1.CreateTableRequest{Table: table})
	require.NoError(r.t, err)
}

func key(c int) columns { return columns{"p": number(1), "c": number(c)} }

func with(row columns, name string, v *hengev1.Value) columns {
	row = maps.Clone(row)
	row[name] = v
	return row
}

func (r *ring) tryPut(level hengev1.Consistency, row columns) error {
	_, err := r.Put(r.t.Context(), &hengev1.PutRequest{Table: "t", Row: row, Consistency: level})
	return err
}

func (r *ring) put(level hengev1.Consistency, rows ...columns) {
	r.t.Helper()
	for _, row := range rows {
		require.NoError(r.t, r.tryPut(level, row))
	}
}

func (r *ring) delete(level hengev1.Consistency, key columns) {
	r.t.Helper()
	_, err := r.Delete(r.t.Context(), &hengev1.DeleteRequest{Table: "t", Key: key, Consistency: level})
	require.NoError(r.t, err)
}

// get returns a row as show gives it, or "".
func (r *ring) get(level hengev1.Consistency, key columns) string {
	r.t.Helper()
	response, err := r.Get(r.t.Context(), &hengev1.GetRequest{Table: "t", Key: key, Consistency: level})
	require.NoError(r.t, err)
	return show(response.Row)
}

// pages follows a query, by default of partition 1 of "t", to its end.
func (r *ring) pages(t require.TestingT, request *hengev1.QueryRequest) (pages [][]string) {
	if request.Table == "" {
		request.Table, request.Key = "t", columns{"p": number(1)}
	}
	for {
		response, err := r.Query(r.t.Context(), request)
		require.NoError(t, err)
		pages = append(pages, showAll(response.Rows))
		if request.PageToken = response.NextPageToken; request.PageToken == "" {
			return pages
		}
	}
}

func (r *ring) query(request *hengev1.QueryRequest) []string {
	return slices.Concat(r.pages(r.t, request)...)
}

func (r *ring) tryScan(request *hengev1.ScanRequest) (rows []string, err error) {
	stream, err := r.Scan(r.t.Context(), request)
	for err == nil {
		var response *hengev1.ScanResponse
		response, err = stream.Recv()
		rows = append(rows, showAll(response.GetRows())...)
	}
	if errors.Is(err, io.EOF) {
		return rows, nil
	}
	return rows, err
}

func (r *ring) scan(request *hengev1.ScanRequest) []string {
	r.t.Helper()
	rows, err := r.tryScan(request)
	require.NoError(r.t, err)
	return rows
}

// show writes a row as "c=2 p=1 v=x".
func show(row *hengev1.Row) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(row.GetColumns())) {
		v, err := value.FromProto(row.Columns[name])
		if err != nil {
			panic(err)
		}
		parts = append(parts, name+"="+v.String())
	}
	return strings.Join(parts, " ")
}

func showAll(rows []*hengev1.Row) (shown []string) {
	for _, row := range rows {
		shown = append(shown, show(row))
	}
	return shown
}

// without runs do while some nodes, counted from 0, can neither be reached nor reach others.
func (r *ring) without(do func(), nodes ...int) {
	defer r.Network.Heal()
	for _, absent := range nodes {
		r.Network.Cut("router-1", r.Nodes[absent].Name)
		for _, other := range r.Nodes {
			r.Network.Cut(other.Name, r.Nodes[absent].Name)
			r.Network.Cut(r.Nodes[absent].Name, other.Name)
		}
	}
	do()
}

// only runs do while one node of three is all that there is.
func (r *ring) only(node int, do func()) { r.without(do, (node+1)%3, (node+2)%3) }

func (r *ring) status() *hengev1.StatusResponse {
	response, err := hengev1.NewClusterServiceClient(r.conn).Status(r.t.Context(), &hengev1.StatusRequest{})
	require.NoError(r.t, err)
	return response
}

func (r *ring) hints() (count uint64) {
	for _, node := range r.status().Nodes {
		count += node.Hints
	}
	return count
}

func (r *ring) eventually(condition func() bool) {
	r.t.Helper()
	require.Eventually(r.t, condition, cluster.Patience, 10*time.Millisecond)
}

// refused checks an error's reason, that its code goes with that, and a part of its message.
func refused(t *testing.T, err error, reason fault.Reason, message string) (metadata map[string]string) {
	t.Helper()
	failure, ok := fault.FromStatus(err)
	require.True(t, ok, "no reason in %v", err)
	require.Equal(t, reason.String(), failure.Reason.String(), failure.Message)
	require.Equal(t, failure.Code(), status.Code(err))
	require.Contains(t, failure.Message, message)
	return failure.Metadata
}
