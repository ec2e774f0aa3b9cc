package ring_test

import (
	"context"
	"math/rand/v2"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/status"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/test/cluster"
)

func TestMessagesOfAnySizeArriveWhole(t *testing.T) {
	r := start(t, cluster.Options{})
	for _, options := range [][]grpc.CallOption{nil, {grpc.UseCompressor(gzip.Name)}} {
		for _, size := range []int{1, 64 << 10, 900_000} {
			content := incompressible(size)
			for _, v := range []*hengev1.Value{client.Blob(content), text(strings.Repeat("x", size))} {
				row := with(key(0), "v", v)
				_, err := r.Put(t.Context(), &hengev1.PutRequest{Table: "t", Row: row}, options...)
				require.NoError(t, err)
				require.Equal(t, show(&hengev1.Row{Columns: row}), r.get(quorum, key(0)))
			}
		}
		_, err := r.Put(t.Context(), &hengev1.PutRequest{Table: "t", Row: with(key(0), "v", client.Blob(make([]byte, limits.RequestBytes)))}, options...)
		require.ErrorContains(t, err, "larger than max")
	}
}

func incompressible(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	return content
}

func TestAnswersAreChargedByTheirValues(t *testing.T) {
	// The row takes 400 KB on the wire, and over twice the budget in memory.
	r := start(t, cluster.Options{RequestBytes: 8 << 20})
	r.put(quorum, with(key(0), "v", listOfCopies(client.Boolean(true), 100_000)))
	get := &hengev1.Call{Request: &hengev1.Call_Get{Get: &hengev1.GetRequest{Table: "t", Key: key(0)}}}
	update := &hengev1.Call{Request: &hengev1.Call_Update{Update: &hengev1.UpdateRequest{
		Table: "t", Key: key(0), Changes: []*hengev1.Change{{Column: "n", Value: number(1)}}, Returning: hengev1.Returning_RETURNING_NEW,
	}}}
	tryGet := func() error {
		_, err := r.Get(t.Context(), &hengev1.GetRequest{Table: "t", Key: key(1)})
		return err
	}

	for _, call := range []*hengev1.Call{get, update} {
		// Nobody takes this pipeline's replies, so once its window is full they stay with the gateway. A call that
		// comes while an answer is being made is refused, so there is no telling how many that takes.
		ctx, hangUp := context.WithCancel(t.Context())
		stream, err := r.through(0, grpc.WithStaticStreamWindowSize(64<<10)).Pipeline(ctx)
		require.NoError(t, err)
		r.eventually(func() bool {
			assert.NoError(t, stream.Send(&hengev1.PipelineRequest{Calls: []*hengev1.Call{call}}))
			failure, ok := fault.FromStatus(tryGet())
			return ok && failure.Reason == fault.Overloaded
		})
		hangUp()
		r.eventually(func() bool { return tryGet() == nil })
	}
}

func TestAnswersThatACallerDoesNotTakeAreChargedUntilItIsCutOff(t *testing.T) {
	r := start(t, cluster.Options{RequestBytes: 8 << 20})
	r.put(quorum, with(key(0), "v", client.Blob(incompressible(500_000))))
	admitted := func() int64 { return r.Gauge("gateway", "henge.gateway.admitted_bytes") }
	get := &hengev1.GetRequest{Table: "t", Key: key(0)}

	for _, ask := range []struct {
		method  string
		request any
		options []grpc.CallOption
	}{
		{hengev1.DataService_Get_FullMethodName, get, nil},
		{hengev1.DataService_Get_FullMethodName, get, []grpc.CallOption{grpc.UseCompressor(gzip.Name)}},
		{hengev1.DataService_Scan_FullMethodName, &hengev1.ScanRequest{Table: "t"}, nil},
	} {
		var dials atomic.Int32
		conn := r.through(0, grpc.WithStaticStreamWindowSize(64<<10), grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) {
			dials.Add(1)
			return new(net.Dialer).DialContext(ctx, "tcp", address)
		})).conn
		// As a stream, a call takes its answer only when it is told to.
		call := func() (grpc.ClientStream, error) {
			stream, err := conn.NewStream(t.Context(), &grpc.StreamDesc{}, ask.method, ask.options...)
			if err == nil {
				err = stream.SendMsg(ask.request)
			}
			if err == nil {
				_, err = stream.Header() // It waits until the call has been answered or refused.
			}
			return stream, err
		}
		first, err := call()
		require.NoError(t, err)
		r.eventually(func() bool {
			_, _ = call() // It may meet the end of the connection.
			return dials.Load() > 1
		})
		require.Equal(t, codes.Unavailable, status.Code(first.RecvMsg(&hengev1.GetResponse{})))
		require.NoError(t, conn.Close())
		r.eventually(func() bool { return admitted() == 0 })

		_, err = r.Get(t.Context(), get, ask.options...)
		require.NoError(t, err)
		r.eventually(func() bool { return admitted() == 0 })
	}
}

func TestABatchOfGetsRunsEvenIfItAloneFillsTheGateway(t *testing.T) {
	r := start(t, cluster.Options{RequestBytes: 16 << 10})
	r.put(quorum, with(key(0), "v", client.Blob(incompressible(100_000))))
	response, err := r.BatchGet(t.Context(), &hengev1.BatchGetRequest{Gets: []*hengev1.GetRequest{{Table: "t", Key: key(0)}}})
	require.NoError(t, err)
	require.NotNil(t, response.Results[0].Row, "%v", response.Results[0].Error)
}

func TestAPipelineRefusesTheCallsOfALargeMessageOneByOne(t *testing.T) {
	r := start(t, cluster.Options{RequestBytes: 1 << 20})
	r.put(quorum, key(0))
	release, stop := context.WithCancel(t.Context())
	defer stop()
	r.Network.Intercept(func(m cluster.Message) { context.AfterFunc(release, func() { m.Deliver(m.Done) }) })
	request := &hengev1.PipelineRequest{}
	for id := range 4 {
		put := &hengev1.PutRequest{Table: "t", Row: with(key(id), "v", client.Blob(make([]byte, 900_000)))}
		request.Calls = append(request.Calls, &hengev1.Call{Id: uint64(id), Request: &hengev1.Call_Put{Put: put}})
	}
	stream, err := r.Pipeline(t.Context())
	require.NoError(t, err)
	require.NoError(t, stream.Send(request))

	reasons := map[uint64]fault.Reason{}
	for len(reasons) < 4 {
		if len(reasons) == 3 {
			stop()
		}
		response, err := stream.Recv()
		require.NoError(t, err)
		for _, reply := range response.Replies {
			reasons[reply.Id] = reply.GetError().GetReason()
		}
	}
	require.Equal(t, map[uint64]fault.Reason{0: 0, 1: fault.Overloaded, 2: fault.Overloaded, 3: fault.Overloaded}, reasons)
}

// stalling is a connection that stops sending after some bytes, until it is closed.
type stalling struct {
	net.Conn
	left    int
	stalled chan<- struct{}
}

func (s *stalling) Write(data []byte) (int, error) {
	if s.left <= 0 {
		return len(data), nil
	}
	if s.left -= len(data); s.left <= 0 {
		s.stalled <- struct{}{}
	}
	return s.Conn.Write(data)
}

func TestStalledSendersGiveUpTheirRoom(t *testing.T) {
	r := start(t, cluster.Options{})
	const senders = 8 // Their messages take all the room for arrivals.
	stalled, ended := make(chan struct{}, senders), make(chan error, senders)
	huge := &hengev1.PutRequest{Table: "t", Row: with(key(0), "v", client.Blob(make([]byte, limits.RequestBytes-100)))}
	for range senders {
		conn, err := grpc.NewClient(r.Addresses()[0], grpc.WithTransportCredentials(insecure.NewCredentials()),
			grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) {
				conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
				return &stalling{conn, 128 << 10, stalled}, err
			}))
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		stream, err := hengev1.NewDataServiceClient(conn).Pipeline(t.Context())
		require.NoError(t, err)
		require.NoError(t, stream.Send(&hengev1.PipelineRequest{Calls: []*hengev1.Call{{Request: &hengev1.Call_Put{Put: huge}}}}))
		<-stalled
		go func() {
			_, err := stream.Recv()
			ended <- err
		}()
	}
	r.put(quorum, key(1))
	r.eventually(func() bool { return r.tryPut(quorum, with(key(2), "v", client.Blob(make([]byte, 900_000)))) == nil })
	for range senders {
		require.Error(t, <-ended)
	}
}
