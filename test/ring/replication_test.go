package ring_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/test/cluster"
)

// Each test here is a kind of fault that another replicated database has shipped.

func TestADeleteThatANodeMissedStaysDeleted(t *testing.T) {
	r := start(t, cluster.Options{HintBytes: noHints})
	r.put(all, key(1))
	r.Nodes[2].Stop()
	r.delete(quorum, key(1))

	r.Advance(100 * 365 * 24 * time.Hour)
	// Each restart flushes, and enough flushes of one key compact it.
	for range 6 {
		r.put(quorum, key(0), key(2))
		for _, node := range r.Nodes[:2] {
			node.Stop()
			require.NoError(t, node.Start())
		}
	}
	require.NoError(t, r.Nodes[2].Start())

	r.only(2, func() { require.NotEmpty(t, r.get(one, key(1)), "the node still has the row") })
	r.without(func() { require.Empty(t, r.get(quorum, key(1))) }, 0)
	r.only(2, func() { require.Empty(t, r.get(one, key(1)), "the read repaired it") })
}

func TestAnOldWriteInAHintDoesNotUndoADelete(t *testing.T) {
	r := start(t, cluster.Options{})
	r.only(0, func() { r.put(one, key(1)) })
	r.Network.Cut("storage-1", "storage-2")
	r.Network.Cut("storage-1", "storage-3")
	r.delete(all, key(1))
	require.EqualValues(t, 2, r.hints())

	r.Network.Heal()
	r.eventually(func() bool { return r.hints() == 0 })
	for node := range 3 {
		r.only(node, func() { require.Empty(t, r.get(one, key(1))) })
	}
}

func TestARangeDeleteThatANodeMissedHoldsInReverse(t *testing.T) {
	r := start(t, cluster.Options{HintBytes: noHints})
	r.put(all, key(1), key(2), key(3), key(4), key(5))
	r.Nodes[1].Stop()
	_, err := r.Delete(t.Context(), &hengev1.DeleteRequest{
		Table: "t", Key: columns{"p": number(1)}, Scope: hengev1.Scope_SCOPE_RANGE,
		Range: &hengev1.KeyRange{Lower: &hengev1.Bound{Value: number(2)}, Upper: &hengev1.Bound{Value: number(4)}},
	})
	require.NoError(t, err)
	require.NoError(t, r.Nodes[1].Start())
	require.Equal(t, []string{"c=5 p=1", "c=1 p=1"}, r.query(&hengev1.QueryRequest{Reverse: true, PageSize: 1, Consistency: all}))
}

func TestAPageIsTrustedOnlyAsFarAsTheShortestReplica(t *testing.T) {
	r := start(t, cluster.Options{HintBytes: noHints})
	r.only(0, func() { r.put(one, with(key(1), "v", client.Blob(make([]byte, limits.RowBytes-16))), key(2)) })
	r.only(1, func() { r.put(one, key(3)) })
	pages := r.pages(t, &hengev1.QueryRequest{Consistency: all, Columns: []string{"c"}})
	require.Equal(t, [][]string{{"c=1"}, {"c=2", "c=3"}}, pages)
}

func TestLimitOneSkipsRowsThatEachReplicaThinksAlive(t *testing.T) {
	r := start(t, cluster.Options{HintBytes: noHints})
	for c := range 7 {
		r.put(all, key(c))
	}
	for c := range 6 {
		r.without(func() { r.delete(quorum, key(c)) }, c%3)
	}
	require.Equal(t, [][]string{{"c=6 p=1"}}, r.pages(t, &hengev1.QueryRequest{Consistency: all, PageSize: 1}))
}

func TestADifferenceAfterANullColumnIsSeen(t *testing.T) {
	r := start(t, cluster.Options{HintBytes: noHints})
	// With padding the replicas compare digests, and without it the rows themselves.
	for c, padding := range []string{"", strings.Repeat("x", 4096)} {
		r.put(all, with(with(with(key(c), "a", text(padding)), "b", client.Null()), "z", text("old")))
		for node := range 3 {
			newest := fmt.Sprint("new", node)
			r.only(node, func() {
				_, err := r.Update(t.Context(), &hengev1.UpdateRequest{Table: "t", Key: key(c), Consistency: one, Changes: []*hengev1.Change{{Column: "z", Value: text(newest)}}})
				require.NoError(t, err)
			})
			require.Contains(t, r.get(all, key(c)), "z="+newest)
		}
	}
}

func TestWritesWithOneTimestampGiveOneResultInEitherOrder(t *testing.T) {
	r := start(t, cluster.Options{})
	type write struct {
		value string // Empty removes it.
		ttl   uint32
	}
	weakestFirst := []write{{"x", 0}, {"y", 0}, {"b", 1000}, {"a", 2000}, {"", 0}}
	c := 0
	for i, weaker := range weakestFirst {
		for _, stronger := range weakestFirst[i+1:] {
			for _, order := range [][]write{{weaker, stronger}, {stronger, weaker}} {
				c++
				for _, w := range order {
					change := &hengev1.Change{Column: "v", Value: text(w.value)}
					if w.value == "" {
						change = &hengev1.Change{Column: "v", Action: hengev1.Action_ACTION_REMOVE}
					}
					options := &hengev1.WriteOptions{Timestamp: proto.Int64(7), TtlSeconds: &w.ttl}
					_, err := r.Update(t.Context(), &hengev1.UpdateRequest{Table: "t", Key: key(c), Changes: []*hengev1.Change{change}, Options: options})
					require.NoError(t, err)
				}
				_, winner, _ := strings.Cut(r.get(quorum, key(c)), "v=")
				require.Equal(t, stronger.value, winner, order)
			}
		}
	}
}

func TestAnAppendThatIsRetriedAppliesOnce(t *testing.T) {
	r := start(t, cluster.Options{})
	r.create(&hengev1.Table{Name: "log", Columns: declare("p int", "events list<text>"), PartitionKey: []string{"p"}})
	var attempts atomic.Int32
	r.Network.Intercept(func(m cluster.Message) {
		if m.From != "router-1" || m.Request.GetWrite() == nil || attempts.Add(1) > 1 {
			m.Deliver(m.Done)
			return
		}
		// The coordinator commits, and dies before its reply arrives.
		m.Deliver(func(*clusterv1.Response, error) {
			r.Network.Cut(m.From, m.To)
			m.Done(nil, cluster.ErrLost)
		})
	})
	_, err := r.Update(t.Context(), &hengev1.UpdateRequest{
		Table: "log", Key: columns{"p": number(1)},
		Changes: []*hengev1.Change{{Column: "events", Action: hengev1.Action_ACTION_ADD, Value: client.List(text("e"))}},
	})
	require.NoError(t, err)
	require.EqualValues(t, 2, attempts.Load())
	require.Equal(t, []string{"events=list(e) p=1"}, r.scan(&hengev1.ScanRequest{Table: "log", Consistency: all}))
}

func TestPowerLossKeepsEveryAcknowledgedWriteOnAQuorum(t *testing.T) {
	r := start(t, cluster.Options{HintBytes: noHints})
	var mu sync.Mutex
	var acknowledged []string
	var next atomic.Int32
	var writers sync.WaitGroup
	for range 16 {
		writers.Go(func() {
			for c := int(next.Add(1)); r.tryPut(quorum, key(c)) == nil; c = int(next.Add(1)) {
				mu.Lock()
				acknowledged = append(acknowledged, fmt.Sprintf("c=%d p=1", c))
				mu.Unlock()
			}
		})
	}
	r.eventually(func() bool { return next.Load() > 500 })
	cluster.LosePower(r.Nodes...)
	writers.Wait()

	for _, node := range r.Nodes {
		require.NoError(t, node.Start())
	}
	copies := map[string]int{}
	for node := range 3 {
		r.only(node, func() {
			for _, row := range r.query(&hengev1.QueryRequest{Consistency: one}) {
				copies[row]++
			}
		})
	}
	for _, row := range acknowledged {
		require.GreaterOrEqual(t, copies[row], 2, row)
	}
}

func TestDeadRowsCountTowardsAPagesWork(t *testing.T) {
	r := start(t, cluster.Options{})
	// Half are rows' tombstones, and half are range tombstones that touch no other.
	const dead = 2*limits.PageEntries + 500
	var writes []*hengev1.Write
	for c := range dead {
		deletion := &hengev1.DeleteRequest{Table: "t", Key: key(c)}
		if c%2 == 0 {
			deletion.Scope = hengev1.Scope_SCOPE_RANGE
		}
		writes = append(writes, &hengev1.Write{Kind: &hengev1.Write_Delete{Delete: deletion}})
	}
	for batch := range slices.Chunk(writes, limits.BatchWrites) {
		response, err := r.BatchWrite(t.Context(), &hengev1.BatchWriteRequest{Writes: batch, Consistency: all})
		require.NoError(t, err)
		require.Empty(t, response.Failures)
	}
	r.put(all, key(dead))

	var fetched atomic.Int64
	r.Network.Intercept(func(m cluster.Message) {
		m.Deliver(func(response *clusterv1.Response, err error) {
			if spent := response.GetPage().GetSpent(); spent != nil && m.From == "gateway-1" {
				fetched.Store(max(fetched.Load(), int64(spent.Entries)))
			}
			m.Done(response, err)
		})
	})
	live := fmt.Sprintf("c=%d p=1", dead)
	require.Equal(t, [][]string{nil, nil, {live}}, r.pages(t, &hengev1.QueryRequest{PageSize: 1}))
	require.InDelta(t, limits.PageEntries, fetched.Load(), 10)

	fetched.Store(0)
	require.Equal(t, live, r.get(quorum, key(dead)))
	require.Less(t, fetched.Load(), int64(10), "a get does not read the partition's other tombstones")
}

func TestAWriteThatMayHaveLandedSaysSo(t *testing.T) {
	r := start(t, cluster.Options{})
	r.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetApply() == nil {
			m.Deliver(m.Done)
			return
		}
		m.Deliver(func(*clusterv1.Response, error) { m.Done(nil, cluster.ErrLost) })
	})
	metadata := refused(t, r.tryPut(quorum, key(1)), fault.OutcomeUnknown, "1 of 3 replicas answered")
	require.Equal(t, map[string]string{"answered": "1", "required": "2", "replicas": "3"}, metadata)

	// The first coordinator commits and is lost. That the others then refuse does not make it a refusal.
	r.Network.Intercept(func(m cluster.Message) {
		if m.From != "router-1" {
			m.Deliver(m.Done)
			return
		}
		m.Deliver(func(*clusterv1.Response, error) {
			for _, node := range r.Nodes {
				r.Network.Cut(m.From, node.Name)
			}
			m.Done(nil, cluster.ErrLost)
		})
	})
	refused(t, r.tryPut(quorum, key(2)), fault.OutcomeUnknown, "may still take effect")
}

func TestAReadThatCannotRepairDoesNotAnswer(t *testing.T) {
	r := start(t, cluster.Options{HintBytes: noHints})
	r.only(0, func() { r.put(one, key(1)) })
	r.Network.Cut("router-1", "storage-2")
	r.Network.Cut("router-1", "storage-3")
	r.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetApply() != nil {
			m.Done(nil, cluster.ErrRefused)
			return
		}
		m.Deliver(m.Done)
	})
	_, err := r.Get(t.Context(), &hengev1.GetRequest{Table: "t", Key: key(1), Consistency: all})
	refused(t, err, fault.NotEnoughReplicas, "ALL needs 3")
}

func TestAReadGoesAroundASlowNode(t *testing.T) {
	r := start(t, cluster.Options{})
	r.put(all, key(1))
	for _, slow := range r.Nodes {
		r.Network.Intercept(func(m cluster.Message) {
			if m.To != slow.Name {
				m.Deliver(m.Done)
			}
		})
		require.Equal(t, "c=1 p=1", r.get(quorum, key(1)))
	}
}
