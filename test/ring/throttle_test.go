package ring_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/status"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

// These tests use limits of a unit a second and debts of minutes, so that no slowness lifts a throttle.

var oneMetering = cluster.Options{Nodes: 1, Ranges: 1, Meterings: 1}

func capped(reads, writes int64) *hengev1.Capacity {
	return &hengev1.Capacity{Mode: &hengev1.Capacity_OnDemand{OnDemand: &hengev1.Rates{ReadUnits: reads, WriteUnits: writes}}}
}

func provisionedAt(reads, writes int64) *hengev1.Capacity {
	return &hengev1.Capacity{Mode: &hengev1.Capacity_Provisioned{Provisioned: &hengev1.Rates{ReadUnits: reads, WriteUnits: writes}}}
}

func (r *ring) setCapacity(table string, c *hengev1.Capacity) {
	_, err := hengev1.NewCapacityServiceClient(r.conn).SetCapacity(r.t.Context(), &hengev1.SetCapacityRequest{Table: table, Capacity: c})
	require.NoError(r.t, err)
}

func (r *ring) setQuota(writes int64) {
	_, err := hengev1.NewCapacityServiceClient(r.conn).SetQuota(r.t.Context(), &hengev1.SetQuotaRequest{Quota: &hengev1.Rates{WriteUnits: writes}})
	require.NoError(r.t, err)
}

func (r *ring) describeCapacity(table string) (*hengev1.DescribeCapacityResponse, error) {
	return hengev1.NewCapacityServiceClient(r.conn).DescribeCapacity(r.t.Context(), &hengev1.DescribeCapacityRequest{Table: table})
}

// writePool returns nil while no metering service can be reached.
func (r *ring) writePool(table string) *hengev1.PoolStatus {
	described, _ := r.describeCapacity(table)
	return described.GetWrites()
}

// createLike makes a table with the columns of "t".
func (r *ring) createLike(name string, c *hengev1.Capacity) {
	r.create(&hengev1.Table{
		Name: name, Open: true, Columns: declare("p int", "c int"), Capacity: c,
		PartitionKey: []string{"p"}, ClusteringKey: []*hengev1.ClusteringColumn{{Name: "c"}},
	})
}

// spend writes a row that costs that many units.
func (r *ring) spend(table string, units int) error {
	_, err := r.Put(r.t.Context(), &hengev1.PutRequest{Table: table, Row: sized(0, 0, units*kib)})
	return err
}

func retryAfter(err error) time.Duration {
	if failure, ok := fault.FromStatus(err); ok {
		return failure.RetryAfter()
	}
	return 0
}

// exhaust writes to a table until a budget is deep in debt, and the metering service knows. The writes are
// sized so that a balance of 300 is not left just below 0.
func (r *ring) exhaust(table, budget string) {
	r.t.Helper()
	r.eventually(func() bool {
		return retryAfter(r.spend(table, 240)) > 2*time.Minute && r.writePool(budget).GetBalance() < -120
	})
}

func TestAThrottledWriteChangesNothingAndSaysWhy(t *testing.T) {
	r := startOrdered(t, oneMetering)
	for table, c := range map[string]struct {
		capacity      *hengev1.Capacity
		limit, called string
	}{"t": {provisionedAt(1000, 1), "provisioned", "provisioned capacity"}, "loose": {capped(0, 1), "ceiling", "ceiling"}} {
		r.setCapacity(table, c.capacity)
		r.exhaust(table, table)
		before := r.scan(&hengev1.ScanRequest{Table: table})

		_, err := r.Put(t.Context(), &hengev1.PutRequest{Table: table, Row: key(1)})
		metadata := refused(t, err, fault.Throttled, fmt.Sprintf("table main.%s is over its %s of 1 write unit a second; retry in", table, c.called))
		details := status.Convert(err).Details()
		require.Len(t, details, 2, "it consumed nothing")
		wait := details[1].(*errdetails.RetryInfo).RetryDelay.AsDuration()
		require.Equal(t, map[string]string{
			"limit": c.limit, "of": "main." + table, "units": "write", "rate": "1", "retry_after_millis": strconv.FormatInt(wait.Milliseconds(), 10),
		}, metadata)
		require.Greater(t, wait, time.Minute)

		_, err = r.Delete(t.Context(), &hengev1.DeleteRequest{Table: table, Key: at(0, 0)})
		refused(t, err, fault.Throttled, "henge capacity set")
		require.Equal(t, before, r.scan(&hengev1.ScanRequest{Table: table}), "and reads go on")
		r.eventually(func() bool { return r.spend(table, 1) != nil && r.writePool(table).GetThrottled() > 0 })
	}
}

func TestReadsAreLimitedApartAndByWhatTheyTurnOutToCost(t *testing.T) {
	r := start(t, oneMetering)
	r.put(one, sized(1, 1, 390*kib), sized(1, 2, 390*kib))
	r.setCapacity("t", capped(1, 0))
	var err error
	r.eventually(func() bool {
		_, err = r.Query(t.Context(), &hengev1.QueryRequest{Table: "t", Key: columns{"p": number(1)}, Consistency: quorum})
		return retryAfter(err) > time.Minute
	})
	require.Equal(t, "read", refused(t, err, fault.Throttled, "1 read unit a second")["units"])
	_, err = r.tryScan(&hengev1.ScanRequest{Table: "t"})
	refused(t, err, fault.Throttled, "")
	_, err = r.BatchGet(t.Context(), &hengev1.BatchGetRequest{Gets: []*hengev1.GetRequest{{Table: "t", Key: key(1)}}})
	refused(t, err, fault.Throttled, "")
	r.put(one, key(3))
	require.Nil(t, r.writePool("t"))
}

func TestABatchIsThrottledItemByItem(t *testing.T) {
	r := start(t, oneMetering)
	r.createLike("scarce", capped(0, 1))
	r.exhaust("scarce", "scarce")
	batch := batchOf(3, key)
	batch.Writes[1].GetPut().Table = "scarce"
	response, err := r.BatchWrite(t.Context(), batch)
	require.NoError(t, err)
	require.Len(t, response.Failures, 1)
	require.EqualValues(t, 1, response.Failures[0].Index)
	require.Greater(t, fault.FromProto(response.Failures[0].Error).RetryAfter(), time.Minute)
	require.Equal(t, "t w2", bill(response.Consumed))
	require.Equal(t, []string{"c=0 p=1", "c=2 p=1"}, r.query(&hengev1.QueryRequest{}))

	batch.Writes[0].GetPut().Table, batch.Writes[2].GetPut().Table = "scarce", "scarce"
	_, err = r.BatchWrite(t.Context(), batch)
	refused(t, err, fault.Throttled, "main.scarce")
}

func TestATransactionLargerThanACeilingPassesWhole(t *testing.T) {
	r := startOrdered(t, oneMetering)
	r.setCapacity("t", capped(0, 1))
	r.eventually(func() bool { return retryAfter(r.spend("t", 1)) > 0 })
	both := func(c int) error {
		return r.transact("", client.PutItem(putting(sized(1, c, 70*kib))), client.PutItem(putting(sized(2, c, 70*kib))))
	}
	r.eventually(func() bool { return both(1) == nil })
	refused(t, both(2), fault.Throttled, "ceiling")
	require.Len(t, r.scan(&hengev1.ScanRequest{Table: "t"}), 3)
}

func TestAQuotaCoversAllOfAKeyspacesTablesAndGateways(t *testing.T) {
	r := start(t, cluster.Options{Nodes: 1, Ranges: 1, Meterings: 1, Gateways: 2})
	r.createLike("other", nil)
	r.setQuota(1)
	r.exhaust("t", "")
	require.Equal(t, "main", refused(t, r.spend("other", 1), fault.Throttled, "keyspace main is over its quota")["of"])

	second := r.through(1)
	r.eventually(func() bool { return retryAfter(second.spend("other", 1)) > time.Minute })
	require.Equal(t, "quota", refused(t, second.spend("t", 1), fault.Throttled, "henge capacity quota")["limit"])
	r.setQuota(0)
	r.eventually(func() bool { return r.spend("t", 350) == nil && second.spend("other", 350) == nil })
}

func TestChangingALimitLiftsItsThrottle(t *testing.T) {
	r := start(t, oneMetering)
	for _, lifted := range []*hengev1.Capacity{capped(0, 2), provisionedAt(1, 1), nil} {
		r.setCapacity("t", capped(0, 1))
		r.exhaust("t", "t")
		r.setCapacity("t", lifted)
		described, err := r.describeCapacity("t")
		require.NoError(t, err)
		require.Equal(t, lifted.String(), described.Capacity.String())
		require.GreaterOrEqual(t, described.Writes.GetBalance(), 0.0)
		r.eventually(func() bool { return r.spend("t", 1) == nil })
	}
}

func TestOneKeyMayUseAllOfANewTablesBurst(t *testing.T) {
	r := start(t, oneMetering)
	r.createLike("small", provisionedAt(5, 5))
	for range 15 {
		require.NoError(t, r.spend("small", 100))
	}
	r.eventually(func() bool { return retryAfter(r.spend("small", 100)) > 0 })
}

func TestABudgetGoesWithItsTableOrKeyspace(t *testing.T) {
	r := start(t, oneMetering)
	r.setCapacity("t", capped(0, 1))
	r.exhaust("t", "t")
	_, err := r.DropTable(t.Context(), &hengev1.DropTableRequest{Table: "t"})
	require.NoError(t, err)
	_, err = r.describeCapacity("t")
	refused(t, err, fault.TableNotFound, "")
	require.Empty(t, r.Kept("/henge/catalog/budgets/"))

	r.createLike("t", provisionedAt(1, 1))
	require.NoError(t, r.spend("t", 1), "the debt was the old table's")
	r.setQuota(1)
	require.Len(t, r.Kept("/henge/catalog/budgets/"), 2)
	_, err = r.DropKeyspace(t.Context(), &hengev1.DropKeyspaceRequest{Name: "main", DropTables: true})
	require.NoError(t, err)
	_, err = r.describeCapacity("")
	refused(t, err, fault.KeyspaceNotFound, "")
	require.Empty(t, r.Kept("/henge/catalog/budgets/"))
}

func TestAWriteWhoseOutcomeIsUnknownStillDrawsOnItsLimit(t *testing.T) {
	r := start(t, oneMetering)
	r.setCapacity("t", capped(0, 1))
	r.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetWrite() == nil {
			m.Deliver(m.Done)
			return
		}
		m.Deliver(func(*clusterv1.Response, error) { m.Done(nil, cluster.ErrLost) })
	})
	r.eventually(func() bool {
		failure, _ := fault.FromStatus(r.spend("t", 200))
		return failure.Reason == fault.Throttled
	})
}

func TestALargeReadDoesNotGetSmallOnesThrottled(t *testing.T) {
	r := start(t, oneMetering)
	r.put(quorum, sized(1, 1, 1000*kib))
	r.get(quorum, at(1, 1))
	r.setCapacity("t", capped(100, 0))
	gets := &hengev1.BatchGetRequest{}
	for c := range 20 {
		gets.Gets = append(gets.Gets, &hengev1.GetRequest{Table: "t", Key: at(2, c)})
	}
	require.Equal(t, "t r20", billOf(r.BatchGet(t.Context(), gets)))
}
