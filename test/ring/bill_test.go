package ring_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

const kib = 1 << 10

// sized returns a row of that size as an item. Its three names take 3 bytes, and its two ints 8.
func sized(p, c, size int) columns {
	return with(at(p, c), "v", text(strings.Repeat("x", size-11)))
}

func at(p, c int) columns { return columns{"p": number(p), "c": number(c)} }

// bill writes what was consumed as "t r0.5 w2".
func bill(consumed []*hengev1.Consumed) string {
	var parts []string
	for _, c := range consumed {
		if parts = append(parts, strings.TrimSuffix(c.Table+"/"+c.Index, "/")); c.ReadUnits > 0 {
			parts = append(parts, fmt.Sprint("r", c.ReadUnits))
		}
		if c.WriteUnits > 0 {
			parts = append(parts, fmt.Sprint("w", c.WriteUnits))
		}
	}
	return strings.Join(parts, " ")
}

// billOf returns what a response, or its error, reports.
func billOf(response interface{ GetConsumed() []*hengev1.Consumed }, err error) string {
	if failure, ok := fault.FromStatus(err); ok {
		return strings.TrimSpace(failure.Name() + " " + bill(failure.Consumed))
	}
	if err != nil {
		return err.Error()
	}
	return bill(response.GetConsumed())
}

// explainable returns the Explain of a request, and a way to make it.
func (r *ring) explainable(request proto.Message) (*hengev1.ExplainRequest, func() string) {
	ctx, e := r.t.Context(), &hengev1.ExplainRequest{}
	switch q := request.(type) {
	case *hengev1.PutRequest:
		e.Request = &hengev1.ExplainRequest_Put{Put: q}
		return e, func() string { return billOf(r.Put(ctx, q)) }
	case *hengev1.GetRequest:
		e.Request = &hengev1.ExplainRequest_Get{Get: q}
		return e, func() string { return billOf(r.Get(ctx, q)) }
	case *hengev1.UpdateRequest:
		e.Request = &hengev1.ExplainRequest_Update{Update: q}
		return e, func() string { return billOf(r.Update(ctx, q)) }
	case *hengev1.DeleteRequest:
		e.Request = &hengev1.ExplainRequest_Delete{Delete: q}
		return e, func() string { return billOf(r.Delete(ctx, q)) }
	case *hengev1.BatchGetRequest:
		e.Request = &hengev1.ExplainRequest_BatchGet{BatchGet: q}
		return e, func() string { return billOf(r.BatchGet(ctx, q)) }
	case *hengev1.BatchWriteRequest:
		e.Request = &hengev1.ExplainRequest_BatchWrite{BatchWrite: q}
		return e, func() string { return billOf(r.BatchWrite(ctx, q)) }
	case *hengev1.QueryRequest:
		e.Request = &hengev1.ExplainRequest_Query{Query: q}
		return e, func() string { return billOf(r.Query(ctx, q)) }
	case *hengev1.TransactWriteRequest:
		e.Request = &hengev1.ExplainRequest_TransactWrite{TransactWrite: q}
		return e, func() string { return billOf(r.TransactWrite(ctx, q)) }
	case *hengev1.TransactGetRequest:
		e.Request = &hengev1.ExplainRequest_TransactGet{TransactGet: q}
		return e, func() string { return billOf(r.TransactGet(ctx, q)) }
	default:
		e.Request = &hengev1.ExplainRequest_Scan{Scan: q.(*hengev1.ScanRequest)}
		return e, func() string {
			stream, err := r.Scan(ctx, e.GetScan())
			require.NoError(r.t, err)
			return billOf(stream.Recv())
		}
	}
}

func (r *ring) explain(request proto.Message) *hengev1.ExplainResponse {
	r.t.Helper()
	e, _ := r.explainable(request)
	explained, err := hengev1.NewCapacityServiceClient(r.conn).Explain(r.t.Context(), e)
	require.NoError(r.t, err)
	return explained
}

// costs checks what a request reports, and that Explain says so beforehand and changes nothing.
func (r *ring) costs(want string, request proto.Message) {
	r.t.Helper()
	everything := &hengev1.ScanRequest{Table: "t"}
	before, explained := r.scan(everything), r.explain(request)
	require.Equal(r.t, before, r.scan(everything))
	_, run := r.explainable(request)
	require.Equal(r.t, want, run())
	require.True(r.t, strings.HasSuffix(want, bill(explained.Consumed)) && len(explained.Consumed) > 0, "explained as %v", explained)
}

func putting(row columns) *hengev1.PutRequest { return &hengev1.PutRequest{Table: "t", Row: row} }

func batchOf(count int, row func(i int) columns) *hengev1.BatchWriteRequest {
	batch := &hengev1.BatchWriteRequest{}
	for i := range count {
		batch.Writes = append(batch.Writes, &hengev1.Write{Kind: &hengev1.Write_Put{Put: putting(row(i))}})
	}
	return batch
}

func onBothKinds(t *testing.T, test func(*ring)) {
	t.Parallel()
	t.Run("tunable", func(t *testing.T) { test(start(t, cluster.Options{})) })
	t.Run("ordered", func(t *testing.T) { test(startOrdered(t, cluster.Options{})) })
}
