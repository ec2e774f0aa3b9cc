package client

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

func TestRepliesFindTheirCallersOnOneStreamPerGateway(t *testing.T) {
	echo := func(call *hengev1.Call) (*hengev1.Reply, error) {
		return &hengev1.Reply{Response: &hengev1.Reply_Get{Get: &hengev1.GetResponse{Row: named(call.GetGet().GetTable())}}}, nil
	}
	gateways := []*fake{(&fake{onCall: echo}).start(t), (&fake{onCall: echo}).start(t)}
	c := dial(t, gateways)

	var callers errgroup.Group
	for i := range 2000 {
		callers.Go(func() error {
			row, err := c.Get(t.Context(), &hengev1.GetRequest{Table: strconv.Itoa(i)})
			if err == nil && nameOf(row) != strconv.Itoa(i) {
				return fmt.Errorf("call %d got the reply to %s", i, nameOf(row))
			}
			return err
		})
	}
	require.NoError(t, callers.Wait())
	for _, f := range gateways {
		require.NotEmpty(t, f.received())
		require.EqualValues(t, 1, f.streams.Load())
	}
}

func TestBadRequestsFailAlone(t *testing.T) {
	f := new(fake).start(t)
	c := dial(t, []*fake{f})
	nested := func(depth int) *hengev1.Value {
		v := Null()
		for range depth {
			v = List(v)
		}
		return v
	}
	cyclic := Document(Columns{})
	cyclic.GetDocument().Fields["self"] = cyclic

	for name, bad := range map[string]struct {
		row  Columns
		want fault.Reason
	}{
		"too large":   {Columns{"v": Blob(make([]byte, limits.RequestBytes))}, fault.LimitExceeded},
		"too deep":    {Columns{"v": nested(limits.Nesting + 1)}, fault.LimitExceeded},
		"too many":    {Columns{"v": List(slices.Repeat([]*hengev1.Value{Null()}, limits.RequestValues)...)}, fault.LimitExceeded},
		"cyclic":      {Columns{"v": cyclic}, fault.LimitExceeded},
		"bad text":    {Columns{"v": List(Text("\xff"))}, fault.InvalidRequest},
		"bad scalar":  {Columns{"v": Text("\xff")}, fault.InvalidRequest},
		"bad name":    {Columns{"\xff": Null()}, fault.InvalidRequest},
		"bad numeral": {Columns{"v": Number("\xff")}, fault.InvalidRequest},
	} {
		t.Run(name, func(t *testing.T) {
			request := &hengev1.PutRequest{Row: bad.row}
			requireReason(t, bad.want, errorOf(c.Put(t.Context(), request)))
			_, err := c.BatchWrite(t.Context(), &hengev1.BatchWriteRequest{Writes: []*hengev1.Write{{Kind: &hengev1.Write_Put{Put: request}}}})
			requireReason(t, bad.want, err)
		})
	}
	endless := &hengev1.Condition{}
	endless.Kind = &hengev1.Condition_Negation{Negation: endless}
	_, err := collect(c.Query(t.Context(), &hengev1.QueryRequest{Filter: endless}))
	requireReason(t, fault.LimitExceeded, err)
	_, err = collect(c.Scan(t.Context(), &hengev1.ScanRequest{Filter: endless}))
	requireReason(t, fault.LimitExceeded, err)
	requireReason(t, fault.LimitExceeded, errorOf(c.Put(t.Context(), &hengev1.PutRequest{Condition: endless})))
	sum := &hengev1.Computed{}
	sum.Operands = []*hengev1.Operand{{Kind: &hengev1.Operand_Computed{Computed: sum}}}
	update := &hengev1.UpdateRequest{Changes: []*hengev1.Change{{Operand: sum.GetOperands()[0]}}}
	requireReason(t, fault.LimitExceeded, errorOf(c.Update(t.Context(), update)))
	requireReason(t, fault.LimitExceeded, c.TransactWrite(t.Context(), &hengev1.TransactWriteRequest{Items: []*hengev1.TransactItem{UpdateItem(update)}}))
	requireReason(t, fault.InvalidRequest, errorOf(c.Put(t.Context(), &hengev1.PutRequest{Options: &hengev1.WriteOptions{RequestId: "\xff"}})))

	require.NoError(t, errorOf(c.Put(t.Context(), &hengev1.PutRequest{Row: Columns{"v": nested(limits.Nesting), "unset": nil}})))
	require.Len(t, f.received(), 1)
	require.EqualValues(t, 1, f.streams.Load())
}

func TestLargeCallsNeverShareAMessagePastTheLimit(t *testing.T) {
	f := new(fake).start(t)
	c := dial(t, []*fake{f}, WithRetryBudget(0))
	large := &hengev1.PutRequest{Row: Columns{"v": Blob(make([]byte, limits.RequestBytes-100))}}
	var callers errgroup.Group
	for range 8 {
		callers.Go(func() error { return errorOf(c.Put(t.Context(), large)) })
	}
	require.NoError(t, callers.Wait())
}

func TestCallsCarryTheirDeadlineAndTrace(t *testing.T) {
	headers := make(chan []string, 1)
	f := (&fake{onSchema: func(ctx context.Context) error {
		headers <- metadata.ValueFromIncomingContext(ctx, "traceparent")
		return nil
	}}).start(t)
	c := dial(t, []*fake{f})
	ctx, cancel := context.WithTimeout(t.Context(), 9*time.Second)
	defer cancel()
	ctx = trace.ContextWithSpanContext(ctx, trace.NewSpanContext(trace.SpanContextConfig{
		TraceID: trace.TraceID{15: 1}, SpanID: trace.SpanID{7: 2}, TraceFlags: trace.FlagsSampled,
	}))
	want := "00-" + strings.Repeat("0", 31) + "1-" + strings.Repeat("0", 15) + "2-01"

	require.NoError(t, errorOf(c.Put(ctx, put("t"))))
	require.NoError(t, errorOf(c.Put(t.Context(), put("t"))))
	traced, plain := f.received()[0], f.received()[1]
	require.Equal(t, want, traced.GetTraceparent())
	require.Empty(t, plain.GetTraceparent())
	require.LessOrEqual(t, traced.GetTimeoutMillis(), uint32(9000))
	require.EqualValues(t, limits.RequestTime.Milliseconds(), plain.GetTimeoutMillis())

	_, err := c.Schema().ListTables(ctx, &hengev1.ListTablesRequest{})
	require.NoError(t, err)
	require.Equal(t, []string{want}, <-headers)
}

func TestGivingUpIsUnknownOnlyForAWriteThatWasSent(t *testing.T) {
	cancels := make(chan context.CancelFunc, 1)
	f := (&fake{onCall: func(*hengev1.Call) (*hengev1.Reply, error) {
		(<-cancels)()
		return nil, nil
	}}).start(t)
	c := dial(t, []*fake{f})
	cancelledOnArrival := func() context.Context {
		ctx, cancel := context.WithCancel(t.Context())
		cancels <- cancel
		return ctx
	}

	ctx := cancelledOnArrival()
	requireReason(t, fault.OutcomeUnknown, errorOf(c.Put(ctx, put("t"))))
	requireReason(t, fault.Timeout, errorOf(c.Put(ctx, put("t"))))
	_, err := c.Get(cancelledOnArrival(), &hengev1.GetRequest{})
	requireReason(t, fault.Timeout, err)

	p := c.known()[0].session.Load().pipeline
	p.mu.Lock()
	defer p.mu.Unlock()
	require.Empty(t, p.waiting)
}

func TestCloseFailsCallsInFlightAndLater(t *testing.T) {
	f := (&fake{onCall: func(*hengev1.Call) (*hengev1.Reply, error) { return nil, nil }}).start(t)
	c := dial(t, []*fake{f})
	outcome := make(chan error)
	go func() { outcome <- errorOf(c.Put(t.Context(), put("t"))) }()
	eventually(t, func() bool { return len(f.received()) == 1 })

	require.NoError(t, c.Close())
	requireReason(t, fault.OutcomeUnknown, <-outcome)
	require.ErrorContains(t, errorOf(c.Put(t.Context(), put("t"))), "closed")
}

func TestTheShortCheckKnowsEveryField(t *testing.T) {
	const hint = "a new field that holds text or nests needs a place in checkCall"
	for message, fields := range map[proto.Message]int{
		&hengev1.PutRequest{}: 7, &hengev1.GetRequest{}: 5, &hengev1.UpdateRequest{}: 8, &hengev1.Change{}: 5,
		&hengev1.WriteOptions{}: 4, &hengev1.TransactWriteRequest{}: 2,
	} {
		require.Equal(t, fields, message.ProtoReflect().Descriptor().Fields().Len(), hint)
	}
}

func BenchmarkCheck(b *testing.B) {
	request := &hengev1.PutRequest{Table: "t", Row: Columns{"part": Bigint(1), "id": Bigint(1), "data": Blob(make([]byte, 1024))}}
	call := &hengev1.Call{Request: &hengev1.Call_Put{Put: new(stamper).stampPut(request)}}
	b.ReportAllocs()
	for b.Loop() {
		if failure := checkCall(call); failure != nil {
			b.Fatal(failure)
		}
	}
}
