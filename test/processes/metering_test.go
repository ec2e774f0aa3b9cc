//go:build linux

package processes

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/program"
)

// dialWithoutRetries returns a client that hides no failure.
func (c *cluster) dialWithoutRetries() *client.Client {
	db, err := client.Dial([]string{c.host + ":7400"}, client.WithRetryBudget(0))
	require.NoError(c.t, err)
	c.t.Cleanup(func() { db.Close() })
	return db
}

// everyRequest makes one of each kind, on a partition of the worker's own, so that none conflicts.
func everyRequest(ctx context.Context, db *client.Client, worker, round int) error {
	partition := client.Columns{"p": client.Bigint(int64(worker))}
	key := func(n int) client.Columns {
		return client.Columns{"p": partition["p"], "n": client.Bigint(int64((round + n) % 8))}
	}
	get := func(table string, n int) *hengev1.GetRequest { return &hengev1.GetRequest{Table: table, Key: key(n)} }
	put := func(table string, n int) *hengev1.PutRequest {
		row := key(n)
		row["v"] = client.Text(strings.Repeat("x", round*700%6000))
		return &hengev1.PutRequest{Table: table, Row: row}
	}
	var failures []error
	check := func(_ any, err error) { failures = append(failures, err) }

	check(db.Put(ctx, put("ordered", 0)))
	check(db.Put(ctx, put("tunable", 0)))
	check(db.Get(ctx, &hengev1.GetRequest{Table: "tunable", Key: key(0), Consistency: one}))
	check(db.Update(ctx, &hengev1.UpdateRequest{Table: "ordered", Key: key(1), Changes: []*hengev1.Change{client.Add("hits", client.Bigint(1))}}))
	check(db.Delete(ctx, &hengev1.DeleteRequest{Table: "ordered", Key: key(5)}))
	check(db.QueryPage(ctx, &hengev1.QueryRequest{Table: "ordered", Key: partition}))
	check(db.BatchGet(ctx, &hengev1.BatchGetRequest{Gets: []*hengev1.GetRequest{get("ordered", 0), get("tunable", 1)}}))
	check(db.TransactGet(ctx, &hengev1.TransactGetRequest{Gets: []*hengev1.GetRequest{get("ordered", 0), get("ordered", 1)}}))
	check(nil, db.TransactWrite(ctx, &hengev1.TransactWriteRequest{Items: []*hengev1.TransactItem{client.PutItem(put("ordered", 2)), client.PutItem(put("ordered", 3))}}))
	check(nil, db.Transact(ctx, func(tx *client.Transaction) error {
		_, err := tx.Get(get("ordered", 2))
		return errors.Join(err, tx.Put(put("ordered", 4)))
	}))
	for _, err := range db.Scan(ctx, &hengev1.ScanRequest{Table: "tunable", PageSize: 10}) {
		check(nil, err)
	}
	failed, err := db.BatchWrite(ctx, &hengev1.BatchWriteRequest{Writes: []*hengev1.Write{
		{Kind: &hengev1.Write_Put{Put: put("ordered", 6)}}, {Kind: &hengev1.Write_Put{Put: put("tunable", 6)}},
	}})
	if check(nil, err); len(failed) > 0 {
		check(nil, fault.FromProto(failed[0].GetError()))
	}
	refused := put("ordered", 0)
	refused.Condition = client.Not(client.Exists("v"))
	if _, err := db.Put(ctx, refused); !fault.Is(err, fault.ConditionFailed) {
		check(nil, fmt.Errorf("a false condition gave: %w", err))
	}
	return errors.Join(failures...)
}

// unitsByTable adds up read units and write units.
func unitsByTable(all []*hengev1.Consumed) map[string][2]float64 {
	units := map[string][2]float64{}
	for _, c := range all {
		units[c.GetTable()] = [2]float64{units[c.GetTable()][0] + c.GetReadUnits(), units[c.GetTable()][1] + c.GetWriteUnits()}
	}
	return units
}

// ledger is empty while no metering service answers.
func ledger(ctx context.Context, db *client.Client) map[string][2]float64 {
	usage, _ := db.Capacity().Usage(ctx, &hengev1.UsageRequest{})
	var all []*hengev1.Consumed
	for _, entry := range usage.GetEntries() {
		all = append(all, entry.GetConsumed())
	}
	return unitsByTable(all)
}

func TestKillingMeteringFailsNoRequestAndLosesNoUnit(t *testing.T) {
	t.Parallel()
	c := newCluster(t).up("--processes", "--no-restart")
	c.henge(0, strings.Fields("table create tunable p:bigint n:bigint --key p --sort n --open --mode tunable")...)
	c.henge(0, strings.Fields("table create ordered p:bigint n:bigint --key p --sort n --open --provisioned --reads 1000000 --writes 1000000")...)
	db := c.dialWithoutRetries()
	ctx, tally := client.WithTally(c.ctx)

	var workers sync.WaitGroup
	var rounds atomic.Int64
	var stopping atomic.Bool
	stop := func() {
		stopping.Store(true)
		workers.Wait()
	}
	defer stop()
	for worker := range 4 {
		workers.Go(func() {
			for round := 0; !stopping.Load(); round++ {
				if err := everyRequest(ctx, db, worker, round); err != nil {
					t.Errorf("a request failed: %v", err)
					return
				}
				rounds.Add(1)
			}
		})
	}

	kill := func() { c.killChild("metering-1") }
	for range 3 {
		_, before := tally.Total()
		program.Eventually(t, "the ledger has caught up with the last outage", func() bool {
			written := ledger(c.ctx, db)
			return t.Failed() || written["ordered"][1]+written["tunable"][1] > before
		})
		kill()
		killedAt := rounds.Load()
		program.Eventually(t, "requests go on without metering", func() bool { return t.Failed() || rounds.Load() > killedAt+60 })
		kill = c.service("metering-1").Kill
	}
	stop()

	reported := unitsByTable(tally.Consumed())
	require.Len(t, reported, 2)
	program.Eventually(t, "the ledger has every unit", func() bool {
		written := ledger(c.ctx, db)
		return !slices.ContainsFunc([]string{"ordered", "tunable"}, func(table string) bool {
			return written[table][0] < reported[table][0] || written[table][1] < reported[table][1]
		})
	})
	// Were anything still on its way, it could be counted twice later.
	program.Eventually(t, "the gateway has nothing left to deliver", func() bool { return c.metric("henge_gateway_usage_backlog", "gateway") == 0 })
	require.Equal(t, reported, ledger(c.ctx, db))
}

func TestLeasesAndScalingsAreTracedAndCounted(t *testing.T) {
	t.Parallel()
	spans, env := newCollector(t, "grpc")
	c := newCluster(t)
	c.env = append(env, "OTEL_TRACES_SAMPLER=always_on")
	c.up("--processes").henge(0, strings.Fields("table create notes id:text body:text --key id --auto-scaled --reads 1:100000 --writes 1:100000")...)
	program.Eventually(t, "the table is scaled up", func() bool {
		if err := c.put(secret, quorum); err != nil {
			require.Equal(t, fault.Throttled, failure(t, err).Reason)
		}
		return c.Said("a table was scaled")
	})
	require.Regexp(t, `(?s)table notes +write +\d.*SCALED AT.*Z +table notes +write +1 +\d`, c.henge(0, "capacity", "show", table))
	require.Positive(t, c.metric("henge_gateway_lease_renewals_total", "gateway"))
	require.Positive(t, c.metric("henge_metering_scalings_total", "metering"))
	require.Greater(t, c.metric("henge_metering_pool_rate", "metering"), 1.0)

	c.Terminate()
	require.Equal(t, "henge-metering", spans.named("capacity.scale").resource["service.name"])
	grant := spans.named("lease.grant")
	require.Equal(t, "henge-metering", grant.resource["service.name"])
	renewal := spans.trace(grant.trace)[grant.parent]
	require.Equal(t, "henge-gateway/lease.renew", renewal.resource["service.name"]+"/"+renewal.name)
	require.NotContains(t, spans.everything(), secret)
}

func TestUsageSurvivesAStopAndUnmeteredAddsNone(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		c := newCluster(t).up(mode)
		require.NoError(t, c.createTable(table))
		require.Contains(t, c.henge(0, "explain", "put", table, "id=a"), "total: 0 read units and 1 write unit in main.notes")
		require.Equal(t, "cost: 0 read units and 1 write unit in main.notes\n", c.henge(0, "put", table, "id=a", "--cost"))
		c.henge(0, "capacity", "set", table, "--writes", "1")
		c.Terminate()

		c.up(mode, "--unmetered").fill("free", quorum)
		require.Equal(t, "cost: none reported\n", c.henge(0, "put", table, "id=a", "--cost"))
		require.Contains(t, c.henge(1, "usage"), "unmetered")
		_, err := net.Dial("tcp", c.host+":7440")
		require.Error(t, err, "a metering service runs")
		c.Terminate()

		c.up(mode).awaitStatus("metering runs", func(status *hengev1.StatusResponse) bool { return status.GetMeters() == 1 })
		require.Regexp(t, `metering +1 running`, c.henge(0, "status"))
		require.Contains(t, c.henge(0, "usage", "--format", "csv"), "\nusage,,main,notes,,anonymous,0,1,1,0,,\nstorage,,main,notes,")
	})
}

func TestAGatewayOutlastsItsDrainUntilItsUsageIsSafe(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	f.add("router")
	f.add("storage")
	gateway := f.add("gateway")
	a := connect(t, gateway.host+":7400")
	a.awaitNodes(1)
	_, err := a.schema.CreateKeyspace(t.Context(), &hengev1.CreateKeyspaceRequest{Name: "main", ReplicationFactor: 1})
	require.NoError(t, err)
	require.NoError(t, a.createTable(table))
	require.NoError(t, a.put("a", quorum))

	f.signalEtcd(syscall.SIGSTOP)
	gateway.Signal(syscall.SIGTERM)
	gateway.AwaitOutput("waits to hand its usage", 1)
	select {
	case <-gateway.Exited():
		t.Fatal("it gave up")
	case <-time.After(10 * time.Second):
	}
	f.signalEtcd(syscall.SIGCONT)
	require.Zero(t, gateway.Wait())

	meter := f.add("metering")
	db, err := client.Dial([]string{f.add("gateway").host + ":7400"})
	require.NoError(t, err)
	defer db.Close()
	program.Eventually(t, "the put is counted once, and etcd is rid of it", func() bool {
		usage, _ := db.Capacity().Usage(t.Context(), &hengev1.UsageRequest{Table: table})
		return len(usage.GetEntries()) == 1 && usage.Entries[0].Consumed.WriteUnits == 1 && f.metric(meter, "henge_metering_reports_waiting") == 0
	})
}
