package ring_test

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/services/router"
	"github.com/hengedb/henge/test/cluster"
)

func TestAStrongQueryStraightAfterAWriteSeesIt(t *testing.T) {
	r := startOrdered(t, cluster.Options{Gateways: 2, Routers: 2})
	r.index("t", byGroup())
	const workers = 50
	reader := r.through(1)
	var working sync.WaitGroup
	for p := range workers {
		working.Go(func() {
			for n := range 10_000 / workers {
				group := fmt.Sprint(p, "-", n)
				assert.NoError(t, r.tryPut(quorum, grouped(p, 0, group)))
				found, err := reader.Query(t.Context(), inGroup(group))
				if !assert.NoError(t, err) || !assert.Len(t, found.Rows, 1) {
					return
				}
			}
		})
	}
	working.Wait()
	require.Len(t, r.scan(&hengev1.ScanRequest{Table: "t", Index: "by_g"}), workers)
}

func TestAnIndexThatLagsFailsStrongReadsAndThenCatchesUp(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.index("t", byGroup())
	r.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetLead().GetDeliver() != nil {
			m.Done(nil, cluster.ErrLost)
		} else {
			m.Deliver(m.Done)
		}
	})
	r.put(quorum, grouped(1, 1, "a"), grouped(1, 1, "b"))
	_, err := r.Query(t.Context(), inGroup("b"))
	refused(t, err, fault.Unavailable, "may be behind table main.t")
	stale := inGroup("b")
	stale.Consistency = one
	require.Empty(t, r.query(stale))
	require.Positive(t, r.Highest("storage", "henge.storage.index_lag_seconds"))

	cluster.LosePower(r.Nodes...)
	r.Network.Heal()
	for _, node := range r.Nodes {
		require.NoError(t, node.Start())
	}
	require.Equal(t, []string{"c=1 g=b p=1"}, r.scanOnceCurrent(&hengev1.ScanRequest{Table: "t", Index: "by_g"}))
}

// scanOnceCurrent returns the first scan that succeeds.
func (r *ring) scanOnceCurrent(request *hengev1.ScanRequest) (rows []string) {
	r.eventually(func() bool {
		var err error
		rows, err = r.tryScan(request)
		return err == nil
	})
	return rows
}

func TestALateCopyOfADeliveryChangesNothing(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	var mu sync.Mutex
	var seen []cluster.Message
	r.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetLead().GetDeliver() != nil {
			mu.Lock()
			seen = append(seen, m)
			mu.Unlock()
		}
		m.Deliver(m.Done)
	})
	r.put(quorum, grouped(1, 1, "a"))
	r.index("t", byGroup())
	r.put(quorum, grouped(1, 1, "b"), grouped(1, 1, "c"))
	require.Len(t, r.query(inGroup("c")), 1)
	r.Network.Heal()
	mu.Lock()
	defer mu.Unlock()
	require.GreaterOrEqual(t, len(seen), 3)
	for _, m := range slices.Backward(seen) {
		answered := make(chan struct{})
		m.DeliverLate(cluster.Patience, func(*clusterv1.Response, error) { close(answered) })
		<-answered
	}
	require.Equal(t, []string{"c=1 g=c p=1"}, r.scan(&hengev1.ScanRequest{Table: "t", Index: "by_g"}))
}

func TestABackfillShowsItsProgressAndAnotherRouterResumesIt(t *testing.T) {
	r := startOrdered(t, cluster.Options{Router: func(config *router.Config) { config.PlanInterval = 100 * time.Millisecond }})
	_, err := r.BatchWrite(t.Context(), batchOf(800, func(p int) columns { return grouped(p, 0, fmt.Sprint(p%7)) }))
	require.NoError(t, err)
	// The ranges from token 0 on do not answer.
	var held atomic.Bool
	var fromStart atomic.Int32
	held.Store(true)
	r.Network.Intercept(func(m cluster.Message) {
		span := m.Request.GetLead().GetAlign().GetSpan()
		_, token, _ := keys.Locate(span.GetStart())
		if span != nil && token >= 0 && held.Load() {
			m.Done(nil, fault.New(fault.Overloaded, "held"))
			return
		}
		if span != nil && token == math.MinInt64 {
			fromStart.Add(1)
		}
		m.Deliver(m.Done)
	})
	require.NoError(t, r.tryIndex("t", byGroup()))
	r.eventually(func() bool { return r.describe("t").Indexes[0].Status.Progress > 0 })
	_, err = r.Query(t.Context(), inGroup("1"))
	refused(t, err, fault.IndexBuilding, "still being built")

	r.KillRouter(0)
	began := fromStart.Load()
	held.Store(false)
	require.NoError(t, r.StartRouter(0))
	r.eventually(func() bool {
		described, _ := r.DescribeTable(t.Context(), &hengev1.DescribeTableRequest{Table: "t"})
		return described != nil && !described.Table.Indexes[0].Status.Building
	})
	require.Equal(t, began, fromStart.Load())
	require.EqualValues(t, 800, r.describe("t").Indexes[0].Status.RowsRead)
	require.ElementsMatch(t, r.scan(&hengev1.ScanRequest{Table: "t"}), r.scan(&hengev1.ScanRequest{Table: "t", Index: "by_g"}))
}

func TestAStrongReadOfAnIndexAsksNoLeaderOfAnIdleRange(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.index("t", byGroup())
	r.put(quorum, grouped(1, 1, "a"), grouped(2, 1, "a"))
	var asked atomic.Int32
	r.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetLead().GetAwaitIndexes() != nil {
			asked.Add(1)
		}
		m.Deliver(m.Done)
	})
	r.eventually(func() bool {
		before := asked.Load()
		return len(r.query(inGroup("a"))) == 2 && asked.Load() == before
	})
}

func TestARangeDeliversNothingBeforeItsParentHasDrained(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1, Router: func(config *router.Config) {
		config.PlanInterval, config.RangeLoad = 50*time.Millisecond, 10
	}})
	r.index("t", byGroup())
	db := r.Client(client.WithRetryBudget(cluster.Patience))
	const rows = 40
	putAll := func(group string) {
		failures, err := db.BatchWrite(t.Context(), batchOf(rows, func(p int) columns { return grouped(p, 0, group) }))
		require.NoError(t, err)
		require.Empty(t, failures)
	}
	// The first log is the one that every other descends from.
	r.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetLead().GetDeliver().GetSource() == math.MinInt64 {
			m.Done(nil, fault.New(fault.Overloaded, "held"))
		} else {
			m.Deliver(m.Done)
		}
	})
	putAll("old")
	for p := 0; len(r.status().Ranges) < 2; p++ {
		_, _ = r.Get(t.Context(), &hengev1.GetRequest{Table: "t", Key: at(p, 0)})
	}
	putAll("new")
	r.Network.Heal()
	require.Empty(t, r.scanOnceCurrent(&hengev1.ScanRequest{Table: "t", Index: "by_g", Filter: client.Equal("g", text("old"))}))
}
