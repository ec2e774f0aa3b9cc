package link_test

import (
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/goleak"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/quorum"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const patience = time.Minute

type handlerFunc func(context.Context, *clusterv1.Request, link.Done)

func (f handlerFunc) Start(ctx context.Context, request *clusterv1.Request, done link.Done) {
	f(ctx, request, done)
}

func numbered(n uint64) *clusterv1.Request {
	return &clusterv1.Request{Kind: &clusterv1.Request_Report{Report: &clusterv1.Report{KnownRevision: n}}}
}

func echo(_ context.Context, request *clusterv1.Request, done link.Done) {
	go done(&clusterv1.Response{Page: &clusterv1.Page{Spent: &clusterv1.Work{Bytes: request.GetReport().KnownRevision}}}, nil)
}

func within(t *testing.T, timeout time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	t.Cleanup(cancel)
	return ctx
}

func listen(t *testing.T, address string, handler handlerFunc) (link.Listener, link.Endpoint) {
	listener, err := link.TCP{}.Listen(link.Endpoint{Address: address, Cluster: "c", Node: 7}, handler)
	require.NoError(t, err)
	t.Cleanup(func() { listener.Drain(within(t, time.Second)) })
	return listener, link.Endpoint{Address: listener.Address(), Cluster: "c", Node: 7}
}

func dial(t *testing.T, endpoint link.Endpoint) link.Link {
	l := link.TCP{}.Dial(endpoint)
	t.Cleanup(l.Close)
	return l
}

// start returns where a request's error will arrive.
func start(ctx context.Context, l link.Link) chan error {
	outcome := make(chan error, 1)
	l.Start(ctx, numbered(0), func(_ *clusterv1.Response, err error) { outcome <- err })
	return outcome
}

func TestEachCallGetsItsOwnReply(t *testing.T) {
	_, endpoint := listen(t, "127.0.0.1:0", echo)
	l, ctx := dial(t, endpoint), within(t, patience)
	var calls sync.WaitGroup
	for n := range uint64(2000) {
		calls.Go(func() {
			response, err := link.Call(ctx, l, numbered(n))
			assert.NoError(t, err)
			assert.Equal(t, n, response.GetPage().GetSpent().GetBytes())
		})
	}
	calls.Wait()
}

func TestDeadlineTraceAndErrorCross(t *testing.T) {
	parent := trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{1}, SpanID: trace.SpanID{2}, TraceFlags: trace.FlagsSampled})
	refusal := &fault.Error{Reason: fault.NotEnoughReplicas, Message: "too few", Metadata: map[string]string{"answered": "1"}}
	_, endpoint := listen(t, "127.0.0.1:0", func(ctx context.Context, _ *clusterv1.Request, done link.Done) {
		deadline, _ := ctx.Deadline()
		assert.WithinDuration(t, time.Now().Add(time.Hour), deadline, patience)
		assert.Equal(t, parent.WithRemote(true), trace.SpanContextFromContext(ctx))
		done(nil, refusal)
	})
	_, err := link.Call(trace.ContextWithSpanContext(within(t, time.Hour), parent), dial(t, endpoint), numbered(0))
	require.Equal(t, refusal, err)
}

func TestAnotherNodeOrClusterIsNeverCalled(t *testing.T) {
	_, endpoint := listen(t, "127.0.0.1:0", func(context.Context, *clusterv1.Request, link.Done) { t.Error("it was called") })
	for _, wrong := range []link.Endpoint{{Address: endpoint.Address, Cluster: "c", Node: 8}, {Address: endpoint.Address, Cluster: "d", Node: 7}} {
		l := dial(t, wrong)
		require.True(t, fault.Is(<-start(within(t, patience), l), fault.Unavailable))
		require.False(t, l.Up())
	}
}

func TestDrainAnswersWhatBeganAndTheLinkReturns(t *testing.T) {
	began := make(chan link.Done, 1)
	listener, endpoint := listen(t, "127.0.0.1:0", func(_ context.Context, _ *clusterv1.Request, done link.Done) { began <- done })
	l, ctx := dial(t, endpoint), within(t, patience)
	outcome := start(ctx, l)
	finish := <-began

	var draining sync.WaitGroup
	draining.Go(func() { listener.Drain(ctx) })
	require.Eventually(t, func() bool { return !l.Up() }, patience, time.Millisecond)
	require.True(t, fault.Is(<-start(ctx, l), fault.Unavailable))
	finish(nil, nil)
	require.NoError(t, <-outcome)
	draining.Wait()

	listen(t, endpoint.Address, echo)
	require.Eventually(t, l.Up, patience, time.Millisecond)
	require.NoError(t, <-start(ctx, l))
}

func TestOverdueCallsAreUnknownAndBounded(t *testing.T) {
	_, endpoint := listen(t, "127.0.0.1:0", func(ctx context.Context, _ *clusterv1.Request, done link.Done) {
		context.AfterFunc(t.Context(), func() { done(nil, ctx.Err()) })
	})
	l := dial(t, endpoint)
	require.True(t, fault.Is(<-start(within(t, time.Millisecond), l), fault.OutcomeUnknown))
	require.True(t, l.Up(), "a slow call is not a dead peer")

	ctx := within(t, patience)
	for range 10_000 {
		start(ctx, l)
	}
	require.True(t, fault.Is(<-start(ctx, l), fault.Overloaded))
}

// freezable discards what it is given once it is frozen.
type freezable struct {
	io.Writer
	frozen *atomic.Bool
}

func (f freezable) Write(p []byte) (int, error) {
	if f.frozen.Load() {
		return len(p), nil
	}
	return f.Writer.Write(p)
}

func TestASilentPeerGoesDown(t *testing.T) {
	_, endpoint := listen(t, "127.0.0.1:0", echo)
	proxy, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	l := dial(t, link.Endpoint{Address: proxy.Addr().String(), Cluster: "c", Node: 7})
	caller, err := proxy.Accept()
	require.NoError(t, err)
	require.NoError(t, proxy.Close())
	peer, err := net.Dial("tcp", endpoint.Address)
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = caller.Close(), peer.Close() })
	var frozen atomic.Bool
	go func() { _, _ = io.Copy(freezable{peer, &frozen}, caller) }()
	go func() { _, _ = io.Copy(caller, peer) }()

	require.NoError(t, <-start(within(t, patience), l))
	frozen.Store(true)
	require.True(t, fault.Is(<-start(within(t, time.Hour), l), fault.OutcomeUnknown))
	require.False(t, l.Up())
}

func TestGatherAsksAnotherWhenOneFailsOrIsSlow(t *testing.T) {
	network := link.NewInProcess()
	linkTo := func(name string, handler handlerFunc) link.Link {
		_, err := network.Listen(link.Endpoint{Address: name}, handler)
		require.NoError(t, err)
		return network.Dial(link.Endpoint{Address: name})
	}
	down := network.Dial(link.Endpoint{Address: "down"})
	silent := linkTo("silent", func(context.Context, *clusterv1.Request, link.Done) {})
	corrupt := linkTo("corrupt", func(_ context.Context, _ *clusterv1.Request, done link.Done) { done(nil, fault.New(fault.Corrupt, "")) })
	sound := linkTo("sound", echo)

	var hedge link.Hedge
	gather := func(level hengev1.Consistency, links ...link.Link) link.Gathered {
		var replicas []link.Replica
		r := &clusterv1.Range{}
		for i, l := range links {
			replicas, r.Replicas = append(replicas, link.Replica{Link: l, Position: i}), append(r.Replicas, &clusterv1.Replica{})
		}
		q, err := quorum.ForRead(level, r, "")
		require.NoError(t, err)
		return hedge.Gather(within(t, patience), replicas, q, 0, numbered(1))
	}
	gathered := gather(hengev1.Consistency_CONSISTENCY_ONE, down, silent, corrupt, sound)
	require.NoError(t, gathered.Refusal.Err)
	require.Equal(t, 3, gathered.Answers[0].From)

	gathered = gather(hengev1.Consistency_CONSISTENCY_TWO, corrupt, sound, down)
	require.Len(t, gathered.Answers, 1)
	require.True(t, fault.Is(gathered.Refusal.Err, fault.Corrupt), "what a service said is kept: %v", gathered.Refusal.Err)
}
