package ring_test

import (
	"errors"
	"io"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/services/router"
	"github.com/hengedb/henge/test/cluster"
)

func TestAGetCostsItsWholeItem(t *testing.T) {
	onBothKinds(t, func(r *ring) {
		r.put(all, sized(1, 1, 4*kib), sized(1, 2, 4*kib+1))
		r.costs("t r1", &hengev1.GetRequest{Table: "t", Key: at(1, 1)})
		r.costs("t r2", &hengev1.GetRequest{Table: "t", Key: at(1, 2), Columns: []string{"p"}})
		r.costs("t r2", &hengev1.GetRequest{Table: "t", Key: at(1, 2), Consistency: hengev1.Consistency_CONSISTENCY_SERIAL})
		r.costs("t r1", &hengev1.GetRequest{Table: "t", Key: at(1, 3)})
		r.costs("t r0.5", &hengev1.GetRequest{Table: "t", Key: at(1, 3), Consistency: one})
		r.costs("t r0.5", &hengev1.GetRequest{Table: "t", Key: at(1, 3), Consistency: hengev1.Consistency_CONSISTENCY_LOCAL_ONE})
	})
}

func TestABatchRoundsEachItemAndAPageRoundsOnce(t *testing.T) {
	onBothKinds(t, func(r *ring) {
		batch := batchOf(100, func(c int) columns { return sized(1, c, 2*kib) })
		batch.Consistency = all
		r.costs("t w200", batch)
		gets := &hengev1.BatchGetRequest{}
		for c := range 100 {
			gets.Gets = append(gets.Gets, &hengev1.GetRequest{Table: "t", Key: at(1, c)})
		}
		query := &hengev1.QueryRequest{Table: "t", Key: columns{"p": number(1)}}
		r.costs("t r100", gets)
		r.costs("t r50", query)
		r.costs("t r50", &hengev1.ScanRequest{Table: "t"})
		r.costs("t r50", &hengev1.QueryRequest{Table: "t", Key: query.Key, Filter: client.Exists("absent"), Columns: []string{"c"}})
		r.costs("t r2", &hengev1.QueryRequest{Table: "t", Key: query.Key, PageSize: 3, Reverse: true})
		r.costs("t r1", &hengev1.QueryRequest{Table: "t", Key: columns{"p": number(2)}})

		gets.Consistency, query.Consistency = one, one
		r.costs("t r50", gets)
		// A follower of an ordered table may have yet to apply the last of the rows.
		r.eventually(func() bool { return billOf(r.Query(r.t.Context(), query)) == "t r25" })
	})
}

func TestAFullPageCostsAbout256AndAScanOfSeveralIsEstimated(t *testing.T) {
	onBothKinds(t, func(r *ring) {
		for part := range 3 {
			_, err := r.BatchWrite(r.t.Context(), batchOf(500, func(p int) columns { return sized(500*part+p, 0, 2*kib) }))
			require.NoError(r.t, err)
		}
		stream, err := r.Scan(r.t.Context(), &hengev1.ScanRequest{Table: "t"})
		require.NoError(r.t, err)
		var pages []float64
		total := 0.0
		for page, err := stream.Recv(); !errors.Is(err, io.EOF); page, err = stream.Recv() {
			require.NoError(r.t, err)
			pages, total = append(pages, page.Consumed[0].ReadUnits), total+page.Consumed[0].ReadUnits
		}
		require.InDelta(r.t, 256, pages[0], 8)
		require.InDelta(r.t, 750, total, float64(len(pages)))

		explained := r.explain(&hengev1.ScanRequest{Table: "t"})
		require.InEpsilon(r.t, 750, explained.EstimatedReadUnits, 0.15)
		require.Contains(r.t, explained.Warnings[0], "scans the whole table main.t")
		part := r.explain(&hengev1.ScanRequest{Table: "t", Part: &hengev1.ScanRequest_Segment{Segment: &hengev1.Segment{Index: 1, Total: 16}}})
		require.Empty(r.t, part.Warnings)
	})
}

func TestAWriteThatReadsCostsTheLargerOfBeforeAndAfter(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.costs("t w1", putting(sized(1, 1, kib)))
	r.costs("t w2", putting(sized(1, 1, kib+1)))
	r.costs("t w5", putting(sized(1, 1, 5*kib)))
	r.costs("t w6", &hengev1.UpdateRequest{Table: "t", Key: at(1, 1), Changes: []*hengev1.Change{client.Assign("n", number(1))}})
	r.costs("t w6", &hengev1.UpdateRequest{Table: "t", Key: at(1, 1), Changes: []*hengev1.Change{client.Remove("n")}})
	r.costs("t w5", putting(at(1, 1)))
	r.costs("t w1", putting(at(1, 1)))

	r.put(quorum, sized(1, 1, 3*kib), sized(1, 2, kib+1), sized(1, 3, 20), sized(1, 4, 20))
	r.costs("t w3", &hengev1.DeleteRequest{Table: "t", Key: at(1, 1)})
	r.costs("t w1", &hengev1.DeleteRequest{Table: "t", Key: at(1, 1)})
	partition := &hengev1.DeleteRequest{Table: "t", Key: columns{"p": number(1)}, Scope: hengev1.Scope_SCOPE_PARTITION}
	r.costs("t w4", partition)
	r.costs("t w1", partition)
}

func TestABlindWriteCostsWhatItWrites(t *testing.T) {
	r := start(t, cluster.Options{})
	r.costs("t w5", putting(sized(1, 1, 5*kib)))
	r.costs("t w1", &hengev1.UpdateRequest{Table: "t", Key: at(1, 1), Changes: []*hengev1.Change{client.Assign("n", number(1))}})
	r.costs("t w2", &hengev1.UpdateRequest{Table: "t", Key: at(1, 1), Changes: []*hengev1.Change{client.Assign("w", sized(0, 0, kib+1)["v"])}})
	// This one reads its row, of 5 KiB, 3 bytes and 1,015 more.
	r.costs("t w6", &hengev1.UpdateRequest{Table: "t", Key: at(1, 1), Changes: []*hengev1.Change{client.Add("n", number(1))}})
	r.costs("t w1", putting(at(1, 1)))

	r.put(quorum, sized(1, 1, 3*kib), sized(1, 2, 3*kib), sized(1, 3, 3*kib))
	r.costs("t w1", &hengev1.DeleteRequest{Table: "t", Key: at(1, 1)})
	r.costs("t w1", &hengev1.DeleteRequest{Table: "t", Key: columns{"p": number(1)}, Scope: hengev1.Scope_SCOPE_RANGE, Range: &hengev1.KeyRange{Lower: &hengev1.Bound{Value: number(0)}}})
}

func TestAFalseConditionIsChargedAsAWriteAndOtherFailuresAreFree(t *testing.T) {
	onBothKinds(t, func(r *ring) {
		doomed := &hengev1.PutRequest{Table: "t", Row: sized(1, 1, 9*kib), Condition: client.Exists("absent")}
		r.costs("CONDITION_FAILED t w1", doomed)
		r.put(quorum, sized(1, 1, 3*kib))
		r.costs("CONDITION_FAILED t w3", doomed)
		require.Contains(r.t, r.explain(doomed).Warnings[0], "would fail")
		r.costs("t w4", &hengev1.BatchWriteRequest{Writes: []*hengev1.Write{{Kind: &hengev1.Write_Put{Put: doomed}}, {Kind: &hengev1.Write_Put{Put: putting(at(2, 2))}}}})

		pipeline, err := r.Pipeline(r.t.Context())
		require.NoError(r.t, err)
		require.NoError(r.t, pipeline.Send(&hengev1.PipelineRequest{Calls: []*hengev1.Call{{Request: &hengev1.Call_Put{Put: doomed}}}}))
		replies, err := pipeline.Recv()
		require.NoError(r.t, err)
		require.Equal(r.t, "t w3", bill(replies.Replies[0].GetError().Consumed))

		require.Equal(r.t, "MISSING_KEY", billOf(r.Put(r.t.Context(), putting(columns{"p": number(1)}))))
		require.Equal(r.t, "WRONG_TYPE", billOf(r.Update(r.t.Context(), &hengev1.UpdateRequest{Table: "t", Key: at(1, 1), Changes: []*hengev1.Change{client.Add("v", number(1))}})))
	})
}

func TestATransactionCostsDoubleAndItsReplayARead(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.create(&hengev1.Table{Name: "u", Mode: hengev1.Mode_MODE_ORDERED, Columns: declare("p int"), PartitionKey: []string{"p"}})
	write, get := &hengev1.TransactWriteRequest{RequestId: "once"}, &hengev1.TransactGetRequest{}
	// Ten partitions are sure to lie in several ranges.
	for p := range 10 {
		write.Items = append(write.Items, client.PutItem(putting(sized(p, 0, 4*kib+1))))
		get.Gets = append(get.Gets, &hengev1.GetRequest{Table: "t", Key: at(p, 0)})
	}
	write.Items = append(write.Items, client.PutItem(&hengev1.PutRequest{Table: "u", Row: columns{"p": number(1)}}))
	r.costs("t w100 u w2", write)
	require.Equal(t, "t r20 u r1", billOf(r.TransactWrite(t.Context(), write)))
	r.costs("t r40", get)

	check := func(condition *hengev1.Condition) *hengev1.TransactWriteRequest {
		return &hengev1.TransactWriteRequest{Items: []*hengev1.TransactItem{
			client.CheckItem(&hengev1.Check{Table: "t", Key: at(1, 0), Condition: condition}),
			client.DeleteItem(&hengev1.DeleteRequest{Table: "t", Key: at(2, 0)}),
		}}
	}
	r.costs("TRANSACTION_CANCELLED t w20", check(client.Exists("absent")))
	r.costs("t w20", check(client.Exists("v")))

	x := r.begin()
	require.Equal(t, "t r4", billOf(x.do(&hengev1.TransactRequest{Kind: &hengev1.TransactRequest_Get{Get: get.Gets[0]}})))
	require.Empty(t, billOf(x.do(&hengev1.TransactRequest{Kind: &hengev1.TransactRequest_Write{Write: client.PutItem(putting(at(0, 0)))}})))
	require.Equal(t, "t w10", billOf(x.do(&hengev1.TransactRequest{Kind: &hengev1.TransactRequest_Commit{Commit: &hengev1.Commit{}}})))
}

func TestTheClustersOwnRetryIsNoReplay(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	var lost atomic.Bool
	r.Network.Intercept(func(m cluster.Message) {
		m.Deliver(func(response *clusterv1.Response, err error) {
			if err == nil && m.Request.GetLead().GetEvaluate() != nil && !lost.Swap(true) {
				response, err = nil, cluster.ErrLost
			}
			m.Done(response, err)
		})
	})
	put := &hengev1.PutRequest{Table: "t", Row: sized(1, 1, 3*kib), Options: &hengev1.WriteOptions{RequestId: "once"}}
	require.Equal(t, "t w3", billOf(r.Put(t.Context(), put)))
	require.True(t, lost.Load())
	require.Equal(t, "t r1", billOf(r.Put(t.Context(), put)))
}

func TestWhatHasExpiredCostsNothing(t *testing.T) {
	onBothKinds(t, func(r *ring) {
		_, err := r.Put(r.t.Context(), &hengev1.PutRequest{Table: "t", Row: sized(1, 1, 9*kib), Options: &hengev1.WriteOptions{TtlSeconds: new(uint32(60))}})
		require.NoError(r.t, err)
		r.advance(time.Hour)
		r.costs("t r1", &hengev1.GetRequest{Table: "t", Key: at(1, 1)})
		r.costs("t w1", &hengev1.DeleteRequest{Table: "t", Key: at(1, 1), Returning: hengev1.Returning_RETURNING_OLD})
	})
}

func TestStaticColumnsCountInEachRow(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.create(&hengev1.Table{
		Name: "s", Mode: hengev1.Mode_MODE_ORDERED, Columns: declare("p int", "c int", "v text static"),
		PartitionKey: []string{"p"}, ClusteringKey: []*hengev1.ClusteringColumn{{Name: "c"}},
	})
	r.costs("s w4", &hengev1.PutRequest{Table: "s", Row: sized(1, 1, 4*kib)})
	r.costs("s w4", &hengev1.PutRequest{Table: "s", Row: at(1, 2)})
	r.costs("s r2", &hengev1.QueryRequest{Table: "s", Key: columns{"p": number(1)}})
}

func TestARowThatDoesNotFitInABatchIsNotCharged(t *testing.T) {
	r := start(t, cluster.Options{})
	gets := &hengev1.BatchGetRequest{}
	for c := range 6 {
		r.put(quorum, sized(1, c, 1000*kib))
		gets.Gets = append(gets.Gets, &hengev1.GetRequest{Table: "t", Key: at(1, c)})
	}
	require.Equal(t, "t r750", billOf(r.BatchGet(t.Context(), gets)))
}

func TestALargeRowIsStillChargedForAfterARestartAndASplit(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1, Router: func(config *router.Config) {
		config.PlanInterval, config.RangeLoad = 50*time.Millisecond, 10
	}})
	const rows = 20
	_, err := r.Client().BatchWrite(t.Context(), batchOf(rows, func(p int) columns { return sized(p, 0, 3*kib) }))
	require.NoError(t, err)
	for p := 0; len(r.status().Ranges) < 3; p++ {
		_, _ = r.Get(t.Context(), &hengev1.GetRequest{Table: "t", Key: at(p, 0)})
	}
	cluster.LosePower(r.Nodes...)
	for _, node := range r.Nodes {
		require.NoError(t, node.Start())
	}
	db := r.Client(client.WithOutageBudget(cluster.Patience), client.WithRetryBudget(cluster.Patience))
	ctx, tally := client.WithTally(t.Context())
	for p := range rows {
		_, err := db.Put(ctx, putting(at(p, 0)))
		require.NoError(t, err)
	}
	require.Equal(t, "t w60", bill(tally.Consumed()))
}
