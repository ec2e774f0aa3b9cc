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

const cacheHits, cacheMisses = "henge.gateway.cache.hits", "henge.gateway.cache.misses"

// withCache runs a test on a table "t" of each kind, through the first of two gateways. With one node, even a
// get that a slow machine has made bypass the cache is current.
func withCache(t *testing.T, test func(r, other *ring)) {
	for name, begin := range map[string]func(*testing.T, cluster.Options) *ring{"ordered": startOrdered, "tunable": start} {
		t.Run(name, func(t *testing.T) {
			r := begin(t, cluster.Options{Nodes: 1, Ranges: 2, Gateways: 2, Meterings: 1})
			r.cacheFor(time.Hour)
			test(r, r.through(1))
		})
	}
}

func (r *ring) alterCached(request *hengev1.AlterTableRequest) {
	request.Table = "t"
	_, err := r.AlterTable(r.t.Context(), request)
	require.NoError(r.t, err)
}

func (r *ring) cacheFor(staleness time.Duration) {
	r.alterCached(&hengev1.AlterTableRequest{Cache: &hengev1.Cache{StalenessMillis: uint32(staleness.Milliseconds())}})
}

// warm reads a row until that is a hit.
func (r *ring) warm(key columns) (row string) {
	r.t.Helper()
	hits := r.Count("gateway", cacheHits)
	r.eventually(func() bool { row = r.get(one, key); return r.Count("gateway", cacheHits) > hits })
	return row
}

func eventualGet(key columns, names ...string) *hengev1.GetRequest {
	return &hengev1.GetRequest{Table: "t", Key: key, Consistency: one, Columns: names}
}

func TestOnlyEventualGetsAreCachedAndOnlyMissesCost(t *testing.T) {
	withCache(t, func(r, other *ring) {
		t, ctx := r.t, r.t.Context()
		r.put(quorum, with(with(key(1), "v", text("old")), "w", text("old")))
		projected, err := r.Get(ctx, eventualGet(key(1), "v"))
		require.Equal(t, []string{"v=old", "t r0.5"}, []string{show(projected.GetRow()), billOf(projected, err)})
		require.Equal(t, []string{"c=1 p=1 v=old w=old", ""}, []string{r.warm(key(1)), r.warm(key(2))})
		other.put(quorum, with(key(1), "w", text("new")), key(2))

		batch, err := r.BatchGet(ctx, &hengev1.BatchGetRequest{Gets: []*hengev1.GetRequest{eventualGet(key(1), "w"), eventualGet(key(2))}})
		require.NoError(t, err)
		require.Equal(t, []string{"w=old", ""}, []string{show(batch.Results[0].Row), show(batch.Results[1].Row)})
		require.Empty(t, batch.Consumed)
		require.Equal(t, "c=1 p=1 v=old w=old", r.get(hengev1.Consistency_CONSISTENCY_LOCAL_ONE, key(1)))
		require.Equal(t, "c=1 p=1 w=new", r.get(quorum, key(1)))
		require.Len(t, r.query(&hengev1.QueryRequest{Consistency: one}), 2)
		require.Equal(t, "t r0.5", bill(r.explain(eventualGet(key(1))).Consumed))
		require.EqualValues(t, 2, r.Count("gateway", cacheMisses))

		r.put(quorum, sized(2, 0, 400*kib))
		r.setCapacity("t", capped(1, 0))
		r.eventually(func() bool {
			_, err := r.Get(ctx, &hengev1.GetRequest{Table: "t", Key: at(2, 0)})
			return retryAfter(err) > 30*time.Second
		})
		_, err = r.Get(ctx, eventualGet(key(3)))
		refused(t, err, fault.Throttled, "read unit")
		require.Equal(t, "c=1 p=1 v=old w=old", r.get(one, key(1)))
	})
}

func TestEveryKindOfWriteReachesItsGatewaysCache(t *testing.T) {
	withCache(t, func(r, _ *ring) {
		t, ctx := r.t, r.t.Context()
		next := with(key(1), "v", text("new"))
		remove := func(request *hengev1.DeleteRequest) error {
			request.Table = "t"
			_, err := r.Delete(ctx, request)
			return err
		}
		writes := map[string]func() error{
			"put":    func() error { return r.tryPut(one, next) },
			"update": func() error { return r.change(key(1), client.Assign("v", text("new"))) },
			"conditional": func() error {
				_, err := r.Put(ctx, &hengev1.PutRequest{Table: "t", Row: next, Condition: client.Exists("v")})
				return err
			},
			"batch": func() error {
				_, err := r.BatchWrite(ctx, batchOf(1, func(int) columns { return next }))
				return err
			},
			"delete": func() error { return remove(&hengev1.DeleteRequest{Key: key(1)}) },
			"range": func() error {
				bounds := &hengev1.KeyRange{Upper: &hengev1.Bound{Value: number(5)}}
				return remove(&hengev1.DeleteRequest{Key: columns{"p": number(1)}, Scope: hengev1.Scope_SCOPE_RANGE, Range: bounds})
			},
			"partition": func() error {
				return remove(&hengev1.DeleteRequest{Key: columns{"p": number(1)}, Scope: hengev1.Scope_SCOPE_PARTITION})
			},
		}
		if r.describe("t").Mode == hengev1.Mode_MODE_ORDERED {
			writes["transaction"] = func() error { return r.transact("", deposit(2, 1, nil), client.PutItem(putting(next))) }
			writes["interactive"] = func() error {
				x := r.begin()
				require.NoError(t, x.write(client.PutItem(putting(next))))
				return x.commit()
			}
		}
		check := func(name string, write func() error) {
			r.put(quorum, with(key(1), "v", text("old")))
			old := r.warm(key(1))
			require.NoError(t, write(), name)
			require.NotEqual(t, old, r.get(quorum, key(1)), name)
			require.Equal(t, r.get(quorum, key(1)), r.get(one, key(1)), name)
		}
		for name, write := range writes {
			check(name, write)
		}
		closed := r.describe("t")
		closed.Open, closed.Columns = false, declare("p int", "c int", "v text")
		_, err := r.DropTable(ctx, &hengev1.DropTableRequest{Table: "t"})
		require.NoError(t, err)
		r.create(closed)
		check("before there are statics", writes["put"])
		r.alterCached(&hengev1.AlterTableRequest{AddColumns: declare("s int static")})
		check("statics alone", func() error { return r.change(columns{"p": number(1)}, client.Assign("s", number(1))) })
		check("statics of a neighbour", func() error { return r.tryPut(quorum, with(key(2), "s", number(2))) })
	})
}

func TestAWriteThatLandsAfterItsOutcomeWasUnknownIsSeen(t *testing.T) {
	withCache(t, func(r, _ *ring) {
		r.warm(key(1))
		held := make(chan cluster.Message, 1)
		r.Network.Intercept(func(m cluster.Message) {
			if m.From == cluster.GatewayName(0) && (m.Request.GetWrite() != nil || m.Request.GetTransaction() != nil) {
				held <- m
				m.Done(nil, cluster.ErrLost)
			} else {
				m.Deliver(m.Done)
			}
		})
		refused(r.t, r.tryPut(quorum, key(1)), fault.OutcomeUnknown, "")
		require.Empty(r.t, r.get(one, key(1)))
		landed := make(chan error)
		go (<-held).DeliverLate(cluster.Patience, func(_ *clusterv1.Response, err error) { landed <- err })
		require.NoError(r.t, <-landed)
		require.Equal(r.t, "c=1 p=1", r.get(one, key(1)))
	})
}

func TestACacheNoticesOtherGatewaysWithinItsStaleness(t *testing.T) {
	const staleness = 100 * time.Millisecond
	withCache(t, func(r, other *ring) {
		t := r.t
		_, err := r.Put(t.Context(), &hengev1.PutRequest{Table: "t", Row: key(9), Options: &hengev1.WriteOptions{TtlSeconds: new(uint32(60))}})
		require.NoError(t, err)
		require.NotEmpty(t, r.warm(key(9)))
		r.Advance(time.Minute + time.Second)
		r.eventually(func() bool { return r.get(one, key(9)) == "" })

		r.cacheFor(staleness)
		after := func(change func()) {
			r.warm(key(1))
			change()
			time.Sleep(staleness)
		}
		after(func() { other.put(quorum, key(1)) })
		require.Equal(t, "c=1 p=1", r.get(one, key(1)))
		after(func() {
			definition := r.describe("t")
			_, err := other.DropTable(t.Context(), &hengev1.DropTableRequest{Table: "t"})
			require.NoError(t, err)
			other.create(definition)
		})
		require.Empty(t, r.get(one, key(1)))
		after(func() { other.alterCached(&hengev1.AlterTableRequest{DropCache: true}) })
		for range 2 {
			require.Equal(t, "t r0.5", billOf(r.Get(t.Context(), eventualGet(key(1)))))
		}

		other.cacheFor(time.Hour)
		r.warm(key(1))
		_, err = r.DropTable(t.Context(), &hengev1.DropTableRequest{Table: "t"})
		require.NoError(t, err)
		_, err = r.Get(t.Context(), eventualGet(key(1)))
		refused(t, err, fault.TableNotFound, `"t"`)
	})
}

func TestConcurrentMissesMakeOneStrongRead(t *testing.T) {
	withCache(t, func(r, _ *ring) {
		const readers = 16
		r.put(quorum, key(1))
		var strong atomic.Int32
		release := make(chan struct{})
		r.Network.Intercept(func(m cluster.Message) {
			if m.From == cluster.GatewayName(0) && m.Request.GetRead().GetConsistency() == quorum {
				strong.Add(1)
				go func() { <-release; m.Deliver(m.Done) }()
			} else {
				m.Deliver(m.Done)
			}
		})
		var reading sync.WaitGroup
		for range readers {
			reading.Go(func() {
				response, err := r.Get(r.t.Context(), eventualGet(key(1)))
				assert.NoError(r.t, err)
				assert.Equal(r.t, "c=1 p=1", show(response.GetRow()))
			})
		}
		r.eventually(func() bool {
			return r.Count("gateway", "henge.gateway.cache.joined") >= readers-1 || r.Count("gateway", "henge.gateway.cache.bypassed") > 0
		})
		close(release)
		reading.Wait()
		require.EqualValues(r.t, 1, strong.Load())
	})
}

func TestAQuorumThatMissedAWriteAtOneIsNotCached(t *testing.T) {
	r := start(t, cluster.Options{HintBytes: hintsOff, Ranges: 1})
	r.cacheFor(time.Hour)
	for node := range r.Nodes {
		r.only(node, func() { r.put(one, key(node)) })
		r.without(func() { require.Empty(t, r.get(one, key(node)), "no replica that is up has it") }, node)
		require.Equal(t, fmt.Sprintf("c=%d p=1", node), r.warm(key(node)))
	}
}

func TestACachedTableIsReadWithoutAQuorum(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1})
	r.cacheFor(time.Hour)
	r.put(quorum, key(1))
	r.only(0, func() { r.get(one, key(1)) })
	require.EqualValues(t, 1, r.Count("gateway", "henge.gateway.cache.bypassed"))
	require.Equal(t, "c=1 p=1", r.warm(key(1)))
}
