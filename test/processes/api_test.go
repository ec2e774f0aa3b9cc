//go:build linux

package processes

import (
	"context"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/program"
)

const (
	one    = hengev1.Consistency_CONSISTENCY_ONE
	quorum = hengev1.Consistency_CONSISTENCY_QUORUM
	all    = hengev1.Consistency_CONSISTENCY_ALL

	table = "notes"
)

// api calls a gateway without the Go client, whose retries would hide a failure.
type api struct {
	t *testing.T
	// ctx bounds all the calls of one connection.
	ctx     context.Context
	data    hengev1.DataServiceClient
	schema  hengev1.SchemaServiceClient
	cluster hengev1.ClusterServiceClient
}

func connect(t *testing.T, address string) api {
	connection, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 2*program.Patience)
	t.Cleanup(func() {
		cancel()
		connection.Close()
	})
	return api{
		t: t, ctx: ctx,
		data:    hengev1.NewDataServiceClient(connection),
		schema:  hengev1.NewSchemaServiceClient(connection),
		cluster: hengev1.NewClusterServiceClient(connection),
	}
}

func (a api) createTable(name string) error {
	_, err := a.schema.CreateTable(a.ctx, &hengev1.CreateTableRequest{Table: &hengev1.Table{
		Name: name, Mode: hengev1.Mode_MODE_TUNABLE, PartitionKey: []string{"id"},
		Columns: []*hengev1.Column{{Name: "id", Type: "text"}, {Name: "body", Type: "text"}},
	}})
	return err
}

func bodyOf(id string) string { return "body of " + id }

func putRequest(id string, level hengev1.Consistency) *hengev1.PutRequest {
	return &hengev1.PutRequest{Table: table, Consistency: level, Row: client.Columns{"id": client.Text(id), "body": client.Text(bodyOf(id))}}
}

func (a api) put(id string, level hengev1.Consistency) error {
	_, err := a.data.Put(a.ctx, putRequest(id, level))
	return err
}

func (a api) get(id string, level hengev1.Consistency) error {
	_, err := a.data.Get(a.ctx, &hengev1.GetRequest{Table: table, Consistency: level, Key: client.Columns{"id": client.Text(id)}})
	return err
}

// fill writes enough rows to reach every range, and returns their ids.
func (a api) fill(prefix string, level hengev1.Consistency) (ids []string) {
	a.t.Helper()
	for n := range 100 {
		ids = append(ids, fmt.Sprint(prefix, "-", n))
		require.NoError(a.t, a.put(ids[n], level))
	}
	return ids
}

// scan returns the ids of the table's rows, each of which must be whole.
func (a api) scan(level hengev1.Consistency) (ids []string) {
	a.t.Helper()
	stream, err := a.data.Scan(a.ctx, &hengev1.ScanRequest{Table: table, Consistency: level})
	require.NoError(a.t, err)
	for {
		page, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return ids
		}
		require.NoError(a.t, err)
		for _, row := range page.GetRows() {
			id := row.GetColumns()["id"].GetText()
			require.Equal(a.t, bodyOf(id), row.GetColumns()["body"].GetText())
			ids = append(ids, id)
		}
	}
}

func (a api) awaitStatus(what string, check func(*hengev1.StatusResponse) bool) {
	a.t.Helper()
	program.Eventually(a.t, what, func() bool {
		status, err := a.cluster.Status(a.ctx, &hengev1.StatusRequest{})
		return err == nil && check(status)
	})
}

// awaitNodes waits until that many storage nodes are up, and each reaches all the others that are.
func (a api) awaitNodes(count int) {
	a.t.Helper()
	a.awaitStatus(fmt.Sprint(count, " nodes are up"), func(status *hengev1.StatusResponse) bool {
		up := 0
		for _, node := range status.GetNodes() {
			if node.GetUp() {
				up++
			}
			if node.GetUp() && len(node.GetCannotReach()) != len(status.GetNodes())-count {
				return false
			}
		}
		return up == count
	})
}

func hints(status *hengev1.StatusResponse) (total uint64) {
	for _, node := range status.GetNodes() {
		total += node.GetHints()
	}
	return total
}

// failure returns the reason and message that a call's error carries.
func failure(t *testing.T, err error) *fault.Error {
	t.Helper()
	known, ok := fault.FromStatus(err)
	require.True(t, ok, "wanted an error with a reason, but got %v", err)
	return known
}
