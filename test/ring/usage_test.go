package ring_test

import (
	"fmt"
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
	"github.com/hengedb/henge/test/cluster"
)

const (
	inTotal  = hengev1.Period_PERIOD_UNSPECIFIED
	byMinute = hengev1.Period_PERIOD_MINUTE
	byHour   = hengev1.Period_PERIOD_HOUR
	byDay    = hengev1.Period_PERIOD_DAY
)

func (r *ring) metered() hengev1.CapacityServiceClient {
	return hengev1.NewCapacityServiceClient(r.conn)
}

// ledger follows a read of usage to its end, and returns its pages as one.
func (r *ring) ledger(request *hengev1.UsageRequest) (whole *hengev1.UsageResponse, pages int, err error) {
	defer func() { request.PageToken = "" }()
	for whole = (&hengev1.UsageResponse{}); ; {
		page, err := r.metered().Usage(r.t.Context(), request)
		if err != nil {
			return nil, 0, err
		}
		whole.Entries, whole.Since, whole.Until = append(whole.Entries, page.Entries...), page.Since, page.Until
		if pages, request.PageToken = pages+1, page.NextPageToken; request.PageToken == "" {
			return whole, pages, nil
		}
	}
}

// receipts sums what responses have reported: read and write units, by table.
type receipts struct {
	mu    sync.Mutex
	units map[string][2]float64
}

func (x *receipts) add(consumed ...*hengev1.Consumed) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.units == nil {
		x.units = map[string][2]float64{}
	}
	for _, c := range consumed {
		x.units[c.Table] = [2]float64{x.units[c.Table][0] + c.ReadUnits, x.units[c.Table][1] + c.WriteUnits}
	}
}

// spendOnce makes one of several kinds of request, none of which may fail but for its condition.
func (r *ring) spendOnce(x *receipts, round int) {
	ctx, table, row := r.t.Context(), bothTables[round%2], account(round%7)
	var response interface{ GetConsumed() []*hengev1.Consumed }
	var err error
	switch round % 5 {
	case 0:
		response, err = r.Put(ctx, &hengev1.PutRequest{Table: table, Row: with(row, "v", text(noise(round%3000)))})
	case 1:
		response, err = r.Get(ctx, &hengev1.GetRequest{Table: table, Key: row, Consistency: one})
	case 2:
		response, err = r.Query(ctx, &hengev1.QueryRequest{Table: table, Key: columns{"p": row["p"]}})
	case 3:
		response, err = r.TransactWrite(ctx, &hengev1.TransactWriteRequest{Items: []*hengev1.TransactItem{deposit(10+round%7, 1, nil)}})
	default:
		_, err = r.Delete(ctx, &hengev1.DeleteRequest{Table: "t", Key: row, Condition: client.Exists("never")})
		if failure, ok := fault.FromStatus(err); assert.True(r.t, ok) && assert.NotEmpty(r.t, failure.Consumed, err) {
			x.add(failure.Consumed...)
		}
		return
	}
	if assert.NoError(r.t, err) {
		x.add(response.GetConsumed()...)
	}
}

func (r *ring) spendSome(x *receipts) {
	for round := range 10 {
		r.spendOnce(x, round)
	}
}

// awaitLedger waits until the ledger, read in each way, has just what the receipts have.
func (r *ring) awaitLedger(want *receipts, periods ...hengev1.Period) {
	r.t.Helper()
	require.NotEmpty(r.t, want.units)
	for _, period := range append(periods, inTotal) {
		require.EventuallyWithT(r.t, func(t *assert.CollectT) {
			whole, _, err := r.ledger(&hengev1.UsageRequest{Keyspace: "main", Period: period})
			require.NoError(t, err)
			var got receipts
			for _, entry := range whole.Entries {
				require.Equal(t, "anonymous", entry.Principal)
				got.add(entry.Consumed)
			}
			require.Equal(t, want.units, got.units, period)
		}, cluster.Patience, 50*time.Millisecond)
	}
}

func (r *ring) awaitCount(service, counter string, more int64) {
	r.t.Helper()
	want := r.Count(service, counter) + more
	r.eventually(func() bool { return r.Count(service, counter) >= want })
}

// stopGateway lets it finish, as SIGTERM does.
func (r *ring) stopGateway(i int) {
	require.NoError(r.t, r.Gateways[i].Stop(r.t.Context()))
}

func TestTheLedgerEqualsTheResponsesAcrossKillsOfMetering(t *testing.T) {
	r := startOrdered(t, cluster.Options{Gateways: 2, Meterings: 2, Ranges: 2})
	var spent receipts
	var stops []func()
	for _, gateway := range []*ring{r, r.through(1)} {
		stops = append(stops, r.during(func(round int) {
			gateway.spendOnce(&spent, round)
			time.Sleep(2 * time.Millisecond)
		}))
	}
	// An instance is killed while its transaction is in flight: in turn before that arrives, and after it commits.
	for round := range 4 {
		type caught struct {
			cluster.Message
			instance int
		}
		held, taken := make(chan caught, 1), atomic.Bool{}
		r.Network.Intercept(func(m cluster.Message) {
			for i := range 2 {
				if m.From == cluster.MeteringName(i) && m.Request.GetTransaction() != nil && !taken.Swap(true) {
					held <- caught{m, i}
					return
				}
			}
			m.Deliver(m.Done)
		})
		m := <-held
		arrive := func() {
			answered := make(chan struct{})
			m.DeliverLate(cluster.Patience, func(*clusterv1.Response, error) { close(answered) })
			<-answered
		}
		if round%2 == 0 {
			arrive()
		}
		r.KillMetering(m.instance)
		m.Done(nil, cluster.ErrLost)
		if round%2 == 1 {
			r.awaitCount("gateway", "henge.gateway.usage_reports", 1)
			arrive()
		}
		require.NoError(t, r.StartMetering(m.instance))
	}
	r.Network.Heal()
	for _, stop := range stops {
		stop()
	}
	// With nothing left in any gateway, the ledger is not merely passing through the right sum.
	r.stopGateway(0)
	r.stopGateway(1)
	require.NoError(t, r.StartGateway(0))
	r.through(0).awaitLedger(&spent, byMinute, byHour, byDay)
	require.Positive(t, r.Count("metering", "henge.metering.reports_repeated"))
}

func TestAReportCountsOnceHoweverOftenAndLateItComes(t *testing.T) {
	r := startOrdered(t, cluster.Options{Meterings: 2, Ranges: 1})
	var spent receipts
	var mu sync.Mutex
	var copies []cluster.Message
	tries := map[string]int{}
	r.Network.Intercept(func(m cluster.Message) {
		report := m.Request.GetUsageReport()
		if report == nil && (m.Request.GetTransaction() == nil || m.From == cluster.GatewayName(0)) {
			m.Deliver(m.Done)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		copies = append(copies, m)
		// The first answer to each report is lost, and so is the first of all to a transaction.
		name := fmt.Sprint(report.GetSequence())
		if tries[name]++; tries[name] > 1 {
			m.Deliver(m.Done)
			return
		}
		m.DeliverLate(cluster.Patience, func(*clusterv1.Response, error) {})
		m.Deliver(func(*clusterv1.Response, error) { m.Done(nil, cluster.ErrLost) })
	})
	for i := range int64(2) {
		r.spendSome(&spent)
		r.eventually(func() bool { return r.Count("gateway", "henge.gateway.usage_reports") > i })
	}
	r.awaitLedger(&spent)

	// Request ids are long forgotten by then.
	for range 2 {
		r.advance(12 * time.Hour)
		r.spendSome(&spent)
		r.awaitLedger(&spent)
	}
	mu.Lock()
	defer mu.Unlock()
	for _, m := range copies {
		answered := make(chan error)
		m.DeliverLate(cluster.Patience, func(_ *clusterv1.Response, err error) { go func() { answered <- err }() })
		require.NoError(t, <-answered)
	}
	r.awaitLedger(&spent, byMinute, byHour, byDay)
}

func TestUsageWaitsOutAnOutageAndIsFlushedAtAStop(t *testing.T) {
	r := startOrdered(t, cluster.Options{Gateways: 3, Meterings: 1, Ranges: 1})
	second, third := r.through(1), r.through(2)
	var spent receipts
	r.KillMetering(0)
	r.spendSome(&spent)
	r.awaitCount("gateway-1", "henge.gateway.usage_failures", 1)
	r.spendSome(&spent)
	_, _, err := r.ledger(&hengev1.UsageRequest{})
	refused(t, err, fault.Unavailable, "henge metering")

	// A stop does not wait for metering to come back, and loses nothing.
	third.spendSome(&spent)
	r.stopGateway(2)
	require.NoError(t, r.StartMetering(0))
	r.awaitLedger(&spent)

	// The ledger's own outage is no different.
	cluster.Kill(r.Nodes[1:]...)
	failures := r.Count("gateway-1", "henge.gateway.usage_failures")
	got, err := r.Get(t.Context(), &hengev1.GetRequest{Table: "loose", Key: key(1), Consistency: one})
	require.NoError(t, err)
	spent.add(got.Consumed...)
	r.eventually(func() bool { return r.Count("gateway-1", "henge.gateway.usage_failures") > failures })
	for _, node := range r.Nodes[1:] {
		require.NoError(t, node.Start())
	}
	r.awaitLedger(&spent)

	r.eventually(func() bool {
		_, _, err := second.ledger(&hengev1.UsageRequest{})
		return err == nil
	})
	got, err = second.Get(t.Context(), &hengev1.GetRequest{Table: "loose", Key: key(1), Consistency: one})
	require.NoError(t, err)
	spent.add(got.Consumed...)
	r.stopGateway(1)
	r.awaitLedger(&spent)
}

func TestUsageOutlivesItsTable(t *testing.T) {
	r := startOrdered(t, cluster.Options{Meterings: 1, Ranges: 1})
	usageOf := func(request *hengev1.UsageRequest) []*hengev1.UsageEntry {
		whole, _, err := r.ledger(request)
		require.NoError(t, err)
		return whole.Entries
	}
	neverWas := func() {
		_, _, err := r.ledger(&hengev1.UsageRequest{Table: "loos"})
		refused(t, err, fault.TableNotFound, `"loos"`)
		_, _, err = r.ledger(&hengev1.UsageRequest{Keyspace: "mai"})
		refused(t, err, fault.KeyspaceNotFound, `"mai"`)
	}
	r.awaitMetering()
	require.Empty(t, usageOf(&hengev1.UsageRequest{Table: "t"}))
	neverWas()
	require.Len(t, r.status().Ranges, 1, "an idle cluster has no ledger")

	var spent receipts
	r.spendSome(&spent)
	_, err := r.DropTable(t.Context(), &hengev1.DropTableRequest{Table: "loose"})
	require.NoError(t, err)
	r.awaitLedger(&spent)
	entries := usageOf(&hengev1.UsageRequest{Table: "loose"})
	require.Len(t, entries, 1)
	require.EqualValues(t, 3, entries[0].Requests)
	require.Empty(t, usageOf(&hengev1.UsageRequest{Table: "loose", Until: 1_000_000}), "it did exist, though not then")
	neverWas()

	rows := r.scan(&hengev1.ScanRequest{Keyspace: "system_henge", Table: "usage"})
	require.GreaterOrEqual(t, len(rows), 6)
	require.Contains(t, rows[0], "keyspace_name=main")
}

// awaitMetering waits until the gateway has heard of a metering service.
func (r *ring) awaitMetering() {
	r.eventually(func() bool {
		_, err := r.metered().HotKeys(r.t.Context(), &hengev1.HotKeysRequest{})
		return err == nil
	})
}
