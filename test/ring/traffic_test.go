package ring_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/services/router"
	"github.com/hengedb/henge/test/cluster"
)

const quickPlans = 50 * time.Millisecond

// bothTables are those of startOrdered.
var bothTables = []string{"t", "loose"}

// startPlanned is startOrdered with a planner that has little patience. Nothing but a move copies rows in it.
func startPlanned(t *testing.T, options cluster.Options, settings ...func(*router.Config)) *ring {
	options.HintBytes = noHints
	options.Router = func(config *router.Config) {
		config.PlanInterval = quickPlans
		for _, set := range settings {
			set(config)
		}
	}
	return startOrdered(t, options)
}

func (r *ring) addNodes(count int) {
	for range count {
		require.NoError(r.t, r.NewNode().Start())
	}
}

func (r *ring) decommission(name string) error {
	_, err := hengev1.NewClusterServiceClient(r.conn).DecommissionNode(r.t.Context(), &hengev1.DecommissionNodeRequest{Name: name})
	return err
}

func (r *ring) removeNode(name string) error {
	_, err := hengev1.NewClusterServiceClient(r.conn).RemoveNode(r.t.Context(), &hengev1.RemoveNodeRequest{Name: name})
	return err
}

// awaitStatus shows the last status if none passes the test. It allows for a router that is restarting.
func (r *ring) awaitStatus(test func(*hengev1.StatusResponse) bool) (status *hengev1.StatusResponse) {
	r.t.Helper()
	for began := time.Now(); ; time.Sleep(quickPlans) {
		var err error
		if status, err = hengev1.NewClusterServiceClient(r.conn).Status(r.t.Context(), &hengev1.StatusRequest{}); err == nil && test(status) {
			return status
		}
		if time.Since(began) > cluster.Patience {
			require.FailNow(r.t, "the ring never got there", "%v %v", err, status)
		}
	}
}

// awaitSteady waits until no range moves or needs to, and the status passes a test.
func (r *ring) awaitSteady(test func(*hengev1.StatusResponse) bool) *hengev1.StatusResponse {
	r.t.Helper()
	return r.awaitStatus(func(status *hengev1.StatusResponse) bool {
		return !slices.ContainsFunc(status.Ranges, func(held *hengev1.RangeStatus) bool {
			return held.Unsettled || held.Range.Joining != "" || held.Range.Leaving != "" || held.Leader == ""
		}) && test(status)
	})
}

func nodesListed(count int) func(*hengev1.StatusResponse) bool {
	return func(status *hengev1.StatusResponse) bool { return len(status.Nodes) == count }
}

// preload writes partitions from first up to end to both tables, each with that many bytes that do not compress.
func (r *ring) preload(level hengev1.Consistency, first, end, size int) {
	random, loader := rand.NewChaCha8([32]byte{}), r.Client()
	for _, table := range bothTables {
		var writes []*hengev1.Write
		for p := first; p < end; p++ {
			padding := make([]byte, size)
			_, _ = random.Read(padding)
			row := with(account(p), "padding", &hengev1.Value{Kind: &hengev1.Value_Blob{Blob: padding}})
			writes = append(writes, &hengev1.Write{Kind: &hengev1.Write_Put{Put: &hengev1.PutRequest{Table: table, Row: row}}})
		}
		for batch := range slices.Chunk(writes, 200) {
			failures, err := loader.BatchWrite(r.t.Context(), &hengev1.BatchWriteRequest{Writes: batch, Consistency: level})
			require.NoError(r.t, err)
			require.Empty(r.t, failures)
		}
	}
}

// requireRows checks that both tables have the partitions up to end, each once, and no others that preload made.
func (r *ring) requireRows(level hengev1.Consistency, end int) {
	r.t.Helper()
	for _, table := range bothTables {
		var want, got []string
		for p := range end {
			want = append(want, fmt.Sprint(p))
		}
		for row, err := range r.Client().Scan(r.t.Context(), &hengev1.ScanRequest{Table: table, Consistency: level}) {
			require.NoError(r.t, err)
			if row.Columns["padding"] != nil {
				got = append(got, fmt.Sprint(row.Columns["p"].GetInt()))
			}
		}
		slices.Sort(want)
		slices.Sort(got)
		require.Equal(r.t, want, got, table)
	}
}

// traffic is Go clients that write both tables, and read back what was acknowledged. Any error fails the test.
type traffic struct {
	r       *ring
	client  *client.Client
	rounds  atomic.Int64
	stopped atomic.Bool
	running sync.WaitGroup
}

// startTraffic uses rows whose c is 1.
func (r *ring) startTraffic() *traffic {
	x := &traffic{r: r, client: r.Client()}
	for _, table := range bothTables {
		x.running.Go(func() { x.write(table) })
	}
	r.t.Cleanup(x.stop)
	x.await()
	return x
}

func (x *traffic) write(table string) {
	ctx, t := context.WithoutCancel(x.r.t.Context()), x.r.t
	row := func(p int) columns { return columns{"p": number(p), "c": number(1)} }
	check := func(p int) bool {
		got, err := x.client.Get(ctx, &hengev1.GetRequest{Table: table, Key: row(p), Consistency: quorum})
		return assert.NoError(t, err) && assert.Equal(t, "1", got.GetColumns()["n"].GetNumber(), "partition %d of %s", p, table)
	}
	written := 0
	for ; !x.stopped.Load() && !t.Failed(); written++ {
		// Only an ordered table can tell a write that was applied twice.
		change := client.Assign("n", number(1))
		if table == "t" {
			change = client.Add("n", number(1))
		}
		_, err := x.client.Update(ctx, &hengev1.UpdateRequest{Table: table, Key: row(written), Changes: []*hengev1.Change{change}, Consistency: quorum})
		if !assert.NoError(t, err, table) || !check(written) || !check(written/2) {
			return
		}
		x.rounds.Add(1)
		time.Sleep(2 * time.Millisecond)
	}
	for p := 0; p < written && check(p); {
		p++
	}
}

// await returns once more has been written.
func (x *traffic) await() {
	target := x.rounds.Load() + 40
	x.r.eventually(func() bool { return x.rounds.Load() >= target || x.r.t.Failed() })
}

// stop reads back all that was written.
func (x *traffic) stop() {
	x.stopped.Store(true)
	x.running.Wait()
}
