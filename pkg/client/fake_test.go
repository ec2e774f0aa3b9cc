package client

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m)
}

// fake is a gateway whose answers a test scripts. It uses the standard codec, as a check on ours.
type fake struct {
	hengev1.UnimplementedDataServiceServer
	hengev1.UnimplementedSchemaServiceServer
	hengev1.UnimplementedStreamServiceServer

	// onCall returns a reply, or nil for none, or an error that ends the stream. The default succeeds.
	onCall       func(*hengev1.Call) (*hengev1.Reply, error)
	onBatchGet   func(*hengev1.BatchGetRequest) (*hengev1.BatchGetResponse, error)
	onBatchWrite func(*hengev1.BatchWriteRequest) (*hengev1.BatchWriteResponse, error)
	onScan       func(*hengev1.ScanRequest, grpc.ServerStreamingServer[hengev1.ScanResponse]) error
	onTail       func(*hengev1.TailRequest, tailStream) error
	onTransact   func(*hengev1.TransactRequest) error
	onSchema     func(context.Context) error

	options []grpc.ServerOption
	address string
	server  *grpc.Server
	streams atomic.Int64
	// While paused, it takes in what it is sent and does nothing, like a stopped process.
	paused atomic.Bool

	mu    sync.Mutex
	calls []*hengev1.Call
}

// start listens at the fake's address, or at a new one.
func (f *fake) start(t testing.TB) *fake {
	if f.address == "" {
		f.address = "127.0.0.1:0"
	}
	listener, err := net.Listen("tcp", f.address)
	require.NoError(t, err)
	f.address, f.server = listener.Addr().String(), grpc.NewServer(f.options...)
	hengev1.RegisterDataServiceServer(f.server, f)
	hengev1.RegisterSchemaServiceServer(f.server, f)
	hengev1.RegisterStreamServiceServer(f.server, f)
	grpc_health_v1.RegisterHealthServer(f.server, health.NewServer())
	go f.server.Serve(pausableListener{listener, &f.paused}) //nolint:errcheck // It fails only when stopped early.
	t.Cleanup(func() {
		f.paused.Store(false)
		f.server.Stop()
		listener.Close()
	})
	return f
}

func (f *fake) received() []*hengev1.Call {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.calls
}

func (f *fake) Pipeline(stream grpc.BidiStreamingServer[hengev1.PipelineRequest, hengev1.PipelineResponse]) error {
	f.streams.Add(1)
	for {
		request, err := stream.Recv()
		if err != nil {
			return err
		}
		f.mu.Lock()
		f.calls = append(f.calls, request.GetCalls()...)
		f.mu.Unlock()

		var replies []*hengev1.Reply
		for _, call := range request.GetCalls() {
			reply := &hengev1.Reply{}
			if f.onCall != nil {
				if reply, err = f.onCall(call); err != nil {
					return err
				}
			}
			if reply != nil {
				reply.Id = call.GetId()
				replies = append([]*hengev1.Reply{reply}, replies...)
			}
		}
		if err := stream.Send(&hengev1.PipelineResponse{Replies: replies}); err != nil {
			return err
		}
	}
}

func (f *fake) BatchGet(_ context.Context, request *hengev1.BatchGetRequest) (*hengev1.BatchGetResponse, error) {
	return f.onBatchGet(request)
}

func (f *fake) BatchWrite(_ context.Context, request *hengev1.BatchWriteRequest) (*hengev1.BatchWriteResponse, error) {
	return f.onBatchWrite(request)
}

func (f *fake) Scan(request *hengev1.ScanRequest, stream grpc.ServerStreamingServer[hengev1.ScanResponse]) error {
	return f.onScan(request, stream)
}

func (f *fake) Tail(request *hengev1.TailRequest, stream tailStream) error {
	return f.onTail(request, stream)
}

func (f *fake) Transact(stream hengev1.DataService_TransactServer) error {
	for {
		request, err := stream.Recv()
		if err == nil {
			err = f.onTransact(request)
		}
		if err == nil {
			err = stream.Send(&hengev1.TransactResponse{})
		}
		if err != nil || request.GetCommit() != nil {
			return err
		}
	}
}

func (f *fake) DropTable(ctx context.Context, _ *hengev1.DropTableRequest) (*hengev1.DropTableResponse, error) {
	return &hengev1.DropTableResponse{}, f.onSchema(ctx)
}

func (f *fake) ListTables(ctx context.Context, _ *hengev1.ListTablesRequest) (*hengev1.ListTablesResponse, error) {
	return &hengev1.ListTablesResponse{}, f.onSchema(ctx)
}

type pausableListener struct {
	net.Listener
	paused *atomic.Bool
}

func (l pausableListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return pausableConn{conn, l.paused}, err
}

type pausableConn struct {
	net.Conn
	paused *atomic.Bool
}

func (c pausableConn) Read(buffer []byte) (int, error) {
	n, err := c.Conn.Read(buffer)
	for c.paused.Load() {
		time.Sleep(time.Millisecond)
	}
	return n, err
}

// dial returns a client once it has reached all the gateways.
func dial(t testing.TB, gateways []*fake, options ...Option) *Client {
	var addresses []string
	for _, f := range gateways {
		addresses = append(addresses, f.address)
	}
	c, err := Dial(addresses, options...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, c.Close()) })
	for _, g := range c.known() {
		eventually(t, func() bool { return g.session.Load() != nil })
	}
	return c
}

func eventually(t testing.TB, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, time.Millisecond)
}

// inTurn returns each item once, and the last ever after.
func inTurn[T any](items ...T) func() T {
	var turn atomic.Int64
	return func() T { return items[min(int(turn.Add(1)), len(items))-1] }
}

const succeed = hengev1.Reason_REASON_UNSPECIFIED

// answering answers calls with the reasons in turn.
func answering(reasons ...fault.Reason) func(*hengev1.Call) (*hengev1.Reply, error) {
	next := inTurn(reasons...)
	return func(*hengev1.Call) (*hengev1.Reply, error) {
		if reason := next(); reason != succeed {
			return &hengev1.Reply{Response: &hengev1.Reply_Error{Error: refusal(reason).Proto()}}, nil
		}
		return &hengev1.Reply{}, nil
	}
}

func refusal(reason fault.Reason) *fault.Error { return fault.New(reason, "scripted %s", reason) }

func requireReason(t testing.TB, want fault.Reason, err error) {
	t.Helper()
	require.IsType(t, &fault.Error{}, err)
	require.Equal(t, want.String(), fault.From(err).Reason.String(), err.Error())
}

func errorOf(_ *hengev1.Row, err error) error { return err }

func put(table string) *hengev1.PutRequest {
	return &hengev1.PutRequest{Table: table, Row: Columns{"id": Bigint(1)}}
}

func named(name string) *hengev1.Row { return &hengev1.Row{Columns: Columns{"name": Text(name)}} }

func nameOf(row *hengev1.Row) string { return row.GetColumns()["name"].GetText() }
