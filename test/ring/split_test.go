package ring_test

import (
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/services/router"
	"github.com/hengedb/henge/test/cluster"
)

// during repeats do, counting from 0, until the function that it returns is called.
func (r *ring) during(do func(round int)) (stop func()) {
	var stopped atomic.Bool
	var running sync.WaitGroup
	running.Go(func() {
		for round := 0; !stopped.Load() && !r.t.Failed(); round++ {
			do(round)
		}
	})
	stop = func() {
		stopped.Store(true)
		running.Wait()
	}
	r.t.Cleanup(stop)
	return stop
}

func TestRangesSplitBySizeUnderTransactionsAndScans(t *testing.T) {
	const rows, accounts, rangeBytes = 400, 8, 150 << 10
	r := startPlanned(t, cluster.Options{Ranges: 1}, func(config *router.Config) { config.RangeBytes = rangeBytes })
	r.preload(all, 0, rows, 1000)
	c := r.Client()
	var transfers atomic.Int64
	stopTransfers := r.during(func(round int) {
		// The last account counts the transfers.
		items := []*hengev1.TransactItem{deposit(round%accounts, 5, nil), deposit((round+3)%accounts, -5, nil), deposit(accounts, 1, nil)}
		if assert.NoError(t, c.TransactWrite(t.Context(), &hengev1.TransactWriteRequest{Items: items})) {
			transfers.Add(1)
		}
	})
	r.awaitSteady(func(status *hengev1.StatusResponse) bool {
		r.requireRows(quorum, rows)
		return len(status.Ranges) >= 6 && !slices.ContainsFunc(status.Ranges, func(held *hengev1.RangeStatus) bool { return held.Bytes > rangeBytes })
	})
	stopTransfers()

	total := 0
	for _, balance := range r.balances(accounts + 1) {
		amount, err := strconv.Atoi(balance)
		require.NoError(t, err)
		total += amount
	}
	require.EqualValues(t, transfers.Load(), total)
	r.requireRows(all, rows)
}

func TestLoadSplitsARangeButOneHotPartitionDoesNot(t *testing.T) {
	t.Parallel()
	for _, table := range bothTables {
		t.Run(table, func(t *testing.T) {
			r := startPlanned(t, cluster.Options{Ranges: 1}, func(config *router.Config) { config.RangeLoad = 1 })
			var asked, partitions atomic.Int64
			partitions.Store(1)
			r.Network.Intercept(func(m cluster.Message) {
				if m.Request.GetDivide().GetByLoad() {
					asked.Add(1)
				}
				m.Deliver(m.Done)
			})
			c := r.Client()
			stop := r.during(func(round int) {
				_, err := c.Put(t.Context(), &hengev1.PutRequest{Table: table, Row: account(round % int(partitions.Load()))})
				assert.NoError(t, err)
			})
			defer stop()
			r.eventually(func() bool { return asked.Load() >= 2 })
			require.Len(t, r.status().Ranges, 1)

			partitions.Store(100)
			r.awaitStatus(func(status *hengev1.StatusResponse) bool {
				return slices.ContainsFunc(status.Ranges, func(held *hengev1.RangeStatus) bool { return held.Range.Nodes[0] != status.Ranges[0].Range.Nodes[0] })
			})
		})
	}
}

func TestServingGoesOnWhenEtcdDiesBeforeASplitIsPublished(t *testing.T) {
	const rows = 200
	r := startPlanned(t, cluster.Options{Ranges: 1, Routers: 2}, func(config *router.Config) { config.RangeBytes = 300 << 10 })
	splits := make(chan cluster.Message, 1)
	var caught atomic.Bool
	r.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetLead().GetReshape().GetUpper() != nil && caught.CompareAndSwap(false, true) {
			splits <- m
		} else {
			m.Deliver(m.Done)
		}
	})
	r.preload(all, 0, rows, 1000)
	load := r.startTraffic()
	r.eventually(caught.Load)
	split := <-splits
	r.StopEtcd()
	split.DeliverLate(cluster.Patience, func(*clusterv1.Response, error) { split.Done(nil, cluster.ErrLost) })

	// Neither router was told of the split, and the nodes restart from a catalog that lacks it.
	r.eventually(func() bool { return r.Count("storage", "henge.storage.terms_led") >= 2 })
	load.await()
	r.requireRows(all, rows)
	r.Nodes[1].Stop()
	require.NoError(t, r.Nodes[1].Start())
	load.await()
	status := r.status()
	require.False(t, status.EtcdUp)
	require.Len(t, status.Ranges, 2)

	// A node makes a replica only from what etcd has.
	r.StartEtcd()
	r.addNodes(1)
	r.awaitSteady(func(status *hengev1.StatusResponse) bool {
		return len(status.Nodes) == 4 && status.Nodes[3].Replicas > 0
	})
	load.stop()
	r.requireRows(all, rows)
}
