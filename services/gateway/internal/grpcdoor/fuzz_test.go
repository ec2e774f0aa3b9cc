package grpcdoor

import (
	"context"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/tap"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/services/gateway/internal/access"
	"github.com/hengedb/henge/services/gateway/internal/admission"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/standin"
)

// FuzzRequests gives the same bytes to each method that reads or writes rows. What it decodes, protobuf's own decoder must agree with.
func FuzzRequests(f *testing.F) {
	const key = `key: {key: "p" value: {text: "a"}} key: {key: "s" value: {int: 1}}`
	const condition = `{any: {conditions: [{negation: {comparison: {left: {path: {column: "m" steps: {field: "k"}}} operator: OPERATOR_EXISTS}}},
		{comparison: {left: {computed: {function: FUNCTION_SIZE operands: {path: {column: "l"}}}} operator: OPERATOR_BETWEEN right: [{value: {number: "1e0"}}, {value: {double: 2.5}}]}}]}}`
	for _, table := range []string{`table: "typed" `, `table: "things" `} {
		put := table + `row: {key: "p" value: {text: "a"}} row: {key: "s" value: {varint: "1E+1"}} row: {key: "x" value: {set: {values: [{text: "b"}, {text: "a"}]}}} options: {ttl_seconds: 1}`
		update := table + key + ` returning: RETURNING_NEW condition: ` + condition + ` changes: [{column: "l" steps: {index: 1} value: {int: 2}}, {column: "x" action: ACTION_DISCARD value: {set: {values: {text: "a"}}}},
			{column: "n" operand: {computed: {function: FUNCTION_ADD operands: [{path: {column: "n"}}, {value: {decimal: "-0.5"}}]}}}]`
		remove := table + `key: {key: "p" value: {text: "b"}} scope: SCOPE_RANGE range: {lower: {value: {int: 1} exclusive: true}}`
		for seed, text := range map[proto.Message]string{
			&hengev1.PutRequest{}: put, &hengev1.UpdateRequest{}: update, &hengev1.DeleteRequest{}: remove, &hengev1.GetRequest{}: table + key + ` columns: ["l", "p"]`,
			&hengev1.QueryRequest{}:         table + `key: {key: "p" value: {text: "a"}} reverse: true page_size: 1 range: {upper: {value: {int: 9}}} filter: ` + condition,
			&hengev1.ScanRequest{}:          table + `segment: {index: 0 total: 1} page_size: 1`,
			&hengev1.ScanRequest{}:          table + `token_range: {after: -5 through: 5} page_token: "AAAAAAAAAAAAAAAAAAAAAAAA"`,
			&hengev1.TailRequest{}:          table + `since: 600`,
			&hengev1.BatchWriteRequest{}:    `writes: [{put: {` + put + `}}, {delete: {` + remove + `}}]`,
			&hengev1.TransactWriteRequest{}: `request_id: "r" items: [{put: {` + put + `}}, {check: {` + table + key + ` condition: ` + condition + `}}]`,
			&hengev1.TransactGetRequest{}:   `gets: {` + table + key + `}`,
			&hengev1.PipelineRequest{}:      `calls: [{id: 1 traceparent: "t" update: {` + update + `}}, {id: 2}]`,
		} {
			require.NoError(f, prototext.Unmarshal([]byte(text), seed))
			encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(seed)
			require.NoError(f, err)
			f.Add(encoded)
		}
	}
	d := &Door{core: standin.Core(f), budget: admission.NewBudget(environment.Silent(), 1<<30)}

	f.Fuzz(func(t *testing.T, encoded []byte) {
		run := func(handle func(ctx context.Context) error) {
			ctx, cancel := context.WithTimeout(access.Own(t.Context()), limits.RequestTime)
			defer cancel()
			ctx, _ = makeAbortable(ctx, &tap.Info{})
			ticket, err := d.budget.Admit(len(encoded))
			require.NoError(t, err)
			callOf(ctx).ticket = ticket
			defer callOf(ctx).ticket.Release()
			if err := handle(ctx); err != nil && fault.From(err).Reason == fault.Internal {
				require.NoError(t, err)
			}
		}
		decode := func(request any) error { return decodeChecked(t, encoded, request.(proto.Message)) }
		for _, method := range hengev1.DataService_ServiceDesc.Methods {
			run(func(ctx context.Context) error { return d.fuzzUnary(ctx, t, method, decode) })
		}
		if scan := (&hengev1.ScanRequest{}); decode(scan) == nil {
			run(func(ctx context.Context) error { return d.explainScan(ctx, scan) })
		}
		if tail := (&hengev1.TailRequest{}); decode(tail) == nil {
			run(func(ctx context.Context) error { return d.fuzzCursor(ctx, t, tail) })
		}
		if pipeline := (&hengev1.PipelineRequest{}); decode(pipeline) == nil {
			require.NoError(t, undecoded(encoded).checkOutlines())
			requireCalls(t, encoded, pipeline.Calls)
		} else if undecoded(encoded).checkOutlines() == nil {
			for call := range undecoded(encoded).calls() {
				_, method := call.outline()
				require.NotEmpty(t, method)
			}
		}
		_ = decode(&clusterv1.BackupStepRequest{})
	})
}

func decodeChecked(t *testing.T, encoded undecoded, request proto.Message) error {
	_, err := encoded.measure(request)
	if err == nil {
		err = encoded.decode(request)
	}
	// The door's decoder keeps unknown fields as they were spelled, and takes strings that are not UTF-8.
	standard, known := request.ProtoReflect().New().Interface(), proto.UnmarshalOptions{DiscardUnknown: true}
	if known.Unmarshal(encoded, standard) != nil {
		return err
	}
	canonical, invalid := proto.MarshalOptions{Deterministic: true}.Marshal(standard)
	require.NoError(t, invalid)
	if slices.Equal(canonical, encoded) && !fault.Is(err, fault.LimitExceeded) {
		require.NoError(t, err, "%T", request)
		require.True(t, proto.Equal(standard, request), "%T", request)
	}
	return err
}

// fuzzUnary goes on to a query's next page, whose token must be taken only as it is.
func (d *Door) fuzzUnary(ctx context.Context, t *testing.T, method grpc.MethodDesc, decode func(any) error) error {
	response, err := method.Handler(d, ctx, decode, nil)
	if page, _ := response.(*hengev1.QueryResponse); err == nil && page.GetNextPageToken() != "" {
		next := &hengev1.QueryRequest{}
		require.NoError(t, decode(next))
		next.PageToken = page.NextPageToken[:len(page.NextPageToken)-1]
		_, err = d.Query(ctx, next)
		require.True(t, fault.Is(err, fault.InvalidPageToken), "%v", err)
		next.PageToken = page.NextPageToken
		_, err = d.Query(ctx, next)
		require.False(t, fault.Is(err, fault.InvalidPageToken))
	}
	return err
}

func (d *Door) fuzzCursor(ctx context.Context, t *testing.T, request *hengev1.TailRequest) error {
	tail, err := d.core.OpenTail(ctx, tableOf(request), startOf(request))
	if err != nil {
		return err
	}
	resumed, err := d.core.OpenTail(ctx, tableOf(request), core.TailStart{Cursor: new(tail.Cursor())})
	require.NoError(t, err)
	require.Equal(t, tail.Cursor(), resumed.Cursor())
	return nil
}

// requireCalls checks the cutting of a pipeline's message, which comes before its calls are decoded.
func requireCalls(t *testing.T, encoded undecoded, want []*hengev1.Call) {
	cut := slices.Collect(encoded.calls())
	require.Len(t, cut, len(want))
	for i, one := range cut {
		whole := &hengev1.Call{}
		require.NoError(t, one.decode(whole))
		require.True(t, proto.Equal(want[i], whole))
		id, method := one.outline()
		require.Equal(t, whole.Id, id)
		if whole.Request != nil {
			require.Equal(t, "Call_"+method, reflect.TypeOf(whole.Request).Elem().Name())
		}
	}
}
