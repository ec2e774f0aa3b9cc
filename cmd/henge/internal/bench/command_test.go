package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/workload"
)

// gateway keeps one table's rows in a map, and records the schema changes that it is asked for.
type gateway struct {
	hengev1.UnimplementedDataServiceServer
	hengev1.UnimplementedSchemaServiceServer
	createErr error
	forgetful bool

	mu               sync.Mutex
	created, dropped []string
}

func (g *gateway) CreateTable(_ context.Context, request *hengev1.CreateTableRequest) (*hengev1.CreateTableResponse, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.created = append(g.created, request.GetTable().GetName())
	return &hengev1.CreateTableResponse{}, g.createErr
}

func (g *gateway) DropTable(_ context.Context, request *hengev1.DropTableRequest) (*hengev1.DropTableResponse, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.dropped = append(g.dropped, request.GetTable())
	return &hengev1.DropTableResponse{}, nil
}

func (g *gateway) Pipeline(stream grpc.BidiStreamingServer[hengev1.PipelineRequest, hengev1.PipelineResponse]) error {
	rows := map[int64]*hengev1.Row{}
	for {
		request, err := stream.Recv()
		if err != nil {
			return err
		}
		var response hengev1.PipelineResponse
		for _, call := range request.GetCalls() {
			if row := call.GetPut().GetRow(); row != nil && !g.forgetful {
				rows[row["id"].GetBigint()] = &hengev1.Row{Columns: row}
			}
			reply := &hengev1.Reply{Id: call.GetId()}
			if key := call.GetGet().GetKey(); key != nil {
				reply.Response = &hengev1.Reply_Get{Get: &hengev1.GetResponse{Row: rows[key["id"].GetBigint()]}}
			}
			response.Replies = append(response.Replies, reply)
		}
		if err := stream.Send(&response); err != nil {
			return err
		}
	}
}

func (g *gateway) bench(t *testing.T, args ...string) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := grpc.NewServer(grpc.WaitForHandlers(true))
	hengev1.RegisterDataServiceServer(server, g)
	hengev1.RegisterSchemaServiceServer(server, g)
	grpc_health_v1.RegisterHealthServer(server, health.NewServer())
	go server.Serve(listener) //nolint:errcheck // It fails only when stopped early.
	defer server.Stop()

	var flags connection.Flags
	var out bytes.Buffer
	cmd := Command(&flags)
	flags.Register(cmd)
	cmd.SilenceUsage = true
	cmd.SetOut(&out)
	cmd.SetErr(io.Discard)
	cmd.SetArgs(append(args, "--addr", listener.Addr().String(), "--records", "50", "--duration", "200ms"))
	err = cmd.ExecuteContext(t.Context())
	return out.String(), err
}

func TestReportsJSONAndDropsItsOwnTable(t *testing.T) {
	g := &gateway{}
	out, err := g.bench(t, "--workload", "F", "--json")
	require.NoError(t, err)
	var got report
	require.NoError(t, json.Unmarshal([]byte(out), &got))
	require.EqualValues(t, 50, got.Load.Count)
	require.Equal(t, workload.Zipfian, got.Distribution)
	require.Empty(t, got.Run.Errors)
	require.Len(t, g.created, 1)
	require.Equal(t, g.created, g.dropped)
}

func TestLostRowsFailTheRun(t *testing.T) {
	g := &gateway{forgetful: true}
	out, err := g.bench(t, "--workload", "write")
	require.ErrorContains(t, err, "operations failed")
	require.Contains(t, out, workload.WrongReply)
	require.Equal(t, g.created, g.dropped)
}

func TestATableThatItDidNotCreateIsLeftAlone(t *testing.T) {
	g := &gateway{createErr: fault.New(fault.AlreadyExists, "taken")}
	_, err := g.bench(t)
	require.ErrorContains(t, err, "taken")
	require.Empty(t, g.dropped)
}
