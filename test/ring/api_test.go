package ring_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/test/cluster"
	"github.com/hengedb/henge/test/generate"
)

func TestEveryTypeReadsBackAsWritten(t *testing.T) {
	r, tables := start(t, cluster.Options{TCP: true}).through(0, retryUnavailable), 0
	rapid.Check(t, func(rt *rapid.T) {
		tables++
		of := generate.Type(rt, 2)
		v := generate.Value(rt, of)
		table := &hengev1.Table{
			Name: fmt.Sprint("t", tables), Open: true, PartitionKey: []string{"p"},
			Columns: declare("p int", "whole "+of.String(), "list list<"+of.String()+">", "set set<"+of.String()+">", "map map<"+of.String()+", int>"),
		}
		seven, err := value.NewInteger(value.Int, 7)
		require.NoError(rt, err)
		row := columns{
			"p": seven.Proto(), "whole": v.Proto(), "attribute": v.Proto(), "list": value.NewList(v, v).Proto(),
			"set": value.Pack(value.Set, []value.Value{v}).Proto(), "map": value.Pack(value.Map, []value.Value{v, seven}).Proto(),
		}
		if !of.Holds(value.Duration) {
			table.Columns = append(table.Columns, declare("q "+of.String(), "c "+of.String())...)
			table.PartitionKey, table.ClusteringKey = []string{"p", "q"}, []*hengev1.ClusteringColumn{{Name: "c", Descending: tables%2 == 0}}
			row["q"], row["c"] = v.Proto(), v.Proto()
		}
		r.create(table)
		_, err = r.Put(t.Context(), &hengev1.PutRequest{Table: table.Name, Row: row})
		require.NoError(rt, err)

		stream, err := r.Scan(t.Context(), &hengev1.ScanRequest{Table: table.Name})
		require.NoError(rt, err)
		response, err := stream.Recv()
		require.NoError(rt, err)
		require.True(rt, proto.Equal(&hengev1.ScanResponse{Rows: []*hengev1.Row{{Columns: row}}, Consumed: response.Consumed}, response), "wrote %v, read %v", row, response)
	})
}

func compare(column string, operator hengev1.Operator, v *hengev1.Value, steps ...*hengev1.Step) *hengev1.Condition {
	return &hengev1.Condition{Kind: &hengev1.Condition_Comparison{Comparison: &hengev1.Comparison{
		Left:     &hengev1.Operand{Kind: &hengev1.Operand_Path{Path: &hengev1.Path{Column: column, Steps: steps}}},
		Operator: operator,
		Right:    []*hengev1.Operand{{Kind: &hengev1.Operand_Value{Value: v}}},
	}}}
}

func TestAFilterSeesColumnsThatAreNotProjected(t *testing.T) {
	r := start(t, cluster.Options{})
	for c := range 20 {
		r.put(quorum, with(with(key(c), "info", client.Document(columns{"rest": number(c % 5)})), "v", number(-c)))
	}
	filter := compare("info", hengev1.Operator_OPERATOR_EQUAL, number(4), &hengev1.Step{Kind: &hengev1.Step_Field{Field: "rest"}})
	pages := r.pages(t, &hengev1.QueryRequest{Filter: filter, Columns: []string{"v"}, PageSize: 3})
	require.Equal(t, [][]string{{"v=-4", "v=-9", "v=-14"}, {"v=-19"}}, pages)
}

func TestSegmentsAndTokenRangesReturnEachRowOnce(t *testing.T) {
	r := start(t, cluster.Options{})
	for p := range 200 {
		r.put(quorum, columns{"p": number(p), "c": number(0)})
	}
	whole := r.scan(&hengev1.ScanRequest{Table: "t"})
	require.Len(t, whole, 200)
	for _, total := range []uint32{1, 3, 100} {
		var joined []string
		for index := range total {
			joined = append(joined, r.scan(&hengev1.ScanRequest{Table: "t", PageSize: 7, Part: &hengev1.ScanRequest_Segment{Segment: &hengev1.Segment{Index: index, Total: total}}})...)
		}
		require.Equal(t, whole, joined)
	}

	between := func(after, through int64) []string {
		return r.scan(&hengev1.ScanRequest{Table: "t", Part: &hengev1.ScanRequest_TokenRange{TokenRange: &hengev1.TokenRange{After: after, Through: through}}})
	}
	const tokenOfOne = -4069959284402364209
	require.Equal(t, []string{"c=0 p=1"}, between(tokenOfOne-1, tokenOfOne))
	require.Equal(t, whole, slices.Concat(between(math.MinInt64, tokenOfOne), between(tokenOfOne, math.MaxInt64)))
}

func TestATablesDefaultTTLAppliesUnlessAWriteNamesOne(t *testing.T) {
	r := start(t, cluster.Options{})
	r.create(&hengev1.Table{Name: "brief", Columns: declare("p int"), PartitionKey: []string{"p"}, DefaultTtlSeconds: 3600})
	for p, ttl := range []*uint32{nil, proto.Uint32(0)} {
		_, err := r.Put(t.Context(), &hengev1.PutRequest{Table: "brief", Row: columns{"p": number(p)}, Options: &hengev1.WriteOptions{TtlSeconds: ttl}})
		require.NoError(t, err)
	}
	require.Len(t, r.scan(&hengev1.ScanRequest{Table: "brief"}), 2)
	r.Advance(time.Hour)
	require.Equal(t, []string{"p=1"}, r.scan(&hengev1.ScanRequest{Table: "brief"}))
}

// The test's client takes 4 MiB at most, as every gRPC client does by default.
func TestResponsesFitADefaultClient(t *testing.T) {
	r := start(t, cluster.Options{})
	batch := &hengev1.BatchGetRequest{}
	for c := range 8 {
		r.put(quorum, with(key(c), "v", client.Blob(make([]byte, limits.RowBytes-16))))
		batch.Gets = append(batch.Gets, &hengev1.GetRequest{Table: "t", Key: key(c)})
	}
	require.Len(t, r.query(&hengev1.QueryRequest{}), 8)
	response, err := r.BatchGet(t.Context(), batch)
	require.NoError(t, err)
	require.True(t, slices.ContainsFunc(response.Results, (*hengev1.GetResult).GetUnprocessed))
	rows, err := r.Client().BatchGet(t.Context(), batch)
	require.NoError(t, err)
	require.NotContains(t, rows, (*hengev1.Row)(nil))

	// Stored, these rows are a few bytes a column; sent, each repeats its long names.
	wide, row := &hengev1.Table{Name: "wide", Columns: declare("p int"), PartitionKey: []string{"p"}}, columns{}
	for i := range 200 {
		name := fmt.Sprint(strings.Repeat("n", 250), i)
		wide.Columns, row[name] = append(wide.Columns, declare(name+" boolean")...), client.Boolean(true)
	}
	r.create(wide)
	for p := range 100 {
		_, err := r.Put(t.Context(), &hengev1.PutRequest{Table: "wide", Row: with(row, "p", number(p))})
		require.NoError(t, err)
	}
	require.Len(t, slices.Compact(r.scan(&hengev1.ScanRequest{Table: "wide"})), 100)
}

func TestAPipelineAnswersEachCallAloneAndDrains(t *testing.T) {
	r := start(t, cluster.Options{})
	stream, err := r.Pipeline(t.Context())
	require.NoError(t, err)
	require.NoError(t, stream.Send(&hengev1.PipelineRequest{Calls: []*hengev1.Call{
		{Id: 1, Request: &hengev1.Call_Put{Put: &hengev1.PutRequest{Table: "t", Row: key(1)}}},
		{Id: 2, Request: &hengev1.Call_Put{Put: &hengev1.PutRequest{Table: "absent", Row: key(2)}}},
		{Id: 3},
	}}))
	require.NoError(t, stream.CloseSend())
	reasons := map[uint64]fault.Reason{}
	for response, err := stream.Recv(); !errors.Is(err, io.EOF); response, err = stream.Recv() {
		require.NoError(t, err)
		for _, reply := range response.Replies {
			reasons[reply.Id] = reply.GetError().GetReason()
		}
	}
	require.Equal(t, map[uint64]fault.Reason{1: 0, 2: fault.TableNotFound, 3: fault.InvalidRequest}, reasons)

	held := make(chan cluster.Message, 1)
	r.Network.Intercept(func(m cluster.Message) { held <- m })
	stream, err = r.Pipeline(t.Context())
	require.NoError(t, err)
	require.NoError(t, stream.Send(&hengev1.PipelineRequest{Calls: []*hengev1.Call{{Id: 4, Request: &hengev1.Call_Get{Get: &hengev1.GetRequest{Table: "t", Key: key(1)}}}}}))
	message, stopped := <-held, make(chan error)
	r.Network.Heal()
	go func() { stopped <- r.Gateways[0].Stop(t.Context()) }()
	r.eventually(func() bool { return !r.Gateways[0].Ready() })
	message.Deliver(message.Done)

	response, err := stream.Recv()
	require.NoError(t, err)
	require.Equal(t, "c=1 p=1", show(response.Replies[0].GetGet().GetRow()))
	_, err = stream.Recv()
	refused(t, err, fault.Unavailable, "stopping")
	require.NoError(t, <-stopped)
}

func TestHealthAndReflectionAreOn(t *testing.T) {
	r := start(t, cluster.Options{})
	health, err := grpc_health_v1.NewHealthClient(r.conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{Service: "henge.v1.DataService"})
	require.NoError(t, err)
	require.Equal(t, grpc_health_v1.HealthCheckResponse_SERVING, health.Status)

	stream, err := grpc_reflection_v1.NewServerReflectionClient(r.conn).ServerReflectionInfo(t.Context())
	require.NoError(t, err)
	require.NoError(t, stream.Send(&grpc_reflection_v1.ServerReflectionRequest{
		MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_FileContainingSymbol{FileContainingSymbol: "henge.v1.DataService"},
	}))
	response, err := stream.Recv()
	require.NoError(t, err)
	require.NotEmpty(t, response.GetFileDescriptorResponse().GetFileDescriptorProto())
}
