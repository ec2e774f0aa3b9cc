package ring_test

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/router"
	"github.com/hengedb/henge/test/cluster"
)

func lasting(seconds uint32) *hengev1.WriteOptions {
	return &hengev1.WriteOptions{TtlSeconds: &seconds}
}

// awaitChanges returns those after a cursor, once there are that many.
func (r *ring) awaitChanges(cursor string, count int) (changes []string, next string) {
	r.t.Helper()
	r.eventually(func() bool {
		changes, next = r.tail(after(cursor))
		return len(changes) >= count
	})
	return changes, next
}

func TestACellsExpiryIsALoggedChangeThatIndexesAndStreamsSee(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.index("t", byGroup())
	r.configure(&hengev1.AlterTableRequest{Stream: &hengev1.Stream{}})
	r.put(quorum, at(1, 2))
	for _, write := range []proto.Message{
		&hengev1.PutRequest{Table: "t", Row: grouped(1, 1, "a"), Options: lasting(600)},
		&hengev1.UpdateRequest{Table: "t", Key: at(1, 2), Changes: []*hengev1.Change{client.Assign("g", text("a"))}, Options: lasting(7200)},
		&hengev1.PutRequest{Table: "t", Row: grouped(1, 3, "a"), Options: lasting(600)},
	} {
		_, run := r.explainable(write)
		require.Equal(t, "t w1 t/by_g w1", run())
	}
	r.costs("t w1", putting(grouped(1, 3, "a")))
	_, cursor := r.tail(oldest)
	r.advance(time.Hour)
	changes, cursor := r.awaitChanges(cursor, 1)
	require.Equal(t, []string{"c=2 g=a p=1", "c=3 g=a p=1"}, r.query(inGroup("a")))
	require.Equal(t, []string{"{c=1 g=a p=1} {} expired"}, changes)
	r.advance(2 * time.Hour)
	changes, _ = r.awaitChanges(cursor, 1)
	require.Equal(t, []string{"{c=2 g=a p=1} {c=2 p=1} expired"}, changes)
	require.Equal(t, []string{"c=3 g=a p=1"}, r.query(inGroup("a")))
}

func TestManyRowsOfOneRangeExpireAtTheSameMoment(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.configure(&hengev1.AlterTableRequest{Expiry: &hengev1.Expiry{Column: "until"}})
	until := number(int(r.Now().Add(time.Hour).Unix()))
	const rows, atOnce = 3000, 100
	db := r.Client()
	for first := 0; first < rows; first += atOnce {
		together := &hengev1.TransactWriteRequest{}
		for c := range atOnce {
			together.Items = append(together.Items, client.PutItem(&hengev1.PutRequest{Table: "t", Row: with(at(1, first+c), "until", until)}))
		}
		require.NoError(t, db.TransactWrite(t.Context(), together))
	}
	r.advance(2 * time.Hour)
	// The rows can be read until they are deleted. The metric would miss what a leader proposed as its term ended.
	r.eventually(func() bool {
		left, err := r.Query(t.Context(), &hengev1.QueryRequest{Table: "t", Key: columns{"p": number(1)}, PageSize: 1})
		return err == nil && len(left.Rows) == 0
	})
	require.Empty(t, r.query(&hengev1.QueryRequest{}))
}

func TestRowsExpireByAColumnEvenIfTheyAreOlderThanTheSetting(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	until := func(c int, in time.Duration) columns {
		return with(at(1, c), "until", number(int(r.Now().Add(in).Unix())))
	}
	const year = 365 * 24 * time.Hour
	kept := []columns{until(1, -6*year), with(at(1, 2), "until", text("1")), at(1, 3), until(4, year), with(at(1, 5), "until", client.Number("1e100"))}
	r.put(quorum, append(kept, until(6, -time.Hour), until(7, time.Hour), until(8, time.Hour))...)
	r.configure(&hengev1.AlterTableRequest{Expiry: &hengev1.Expiry{Column: "until"}})
	r.eventually(func() bool { return !r.describe("t").Expiry.Status.Building && r.get(quorum, at(1, 6)) == "" })

	r.put(quorum, until(8, year), with(at(1, 9), "until", client.Timestamp(r.Now().Add(time.Hour))))
	r.advance(2 * time.Hour)
	r.eventually(func() bool { return r.get(quorum, at(1, 7))+r.get(quorum, at(1, 9)) == "" })
	require.Equal(t, []string{"c=1", "c=2", "c=3", "c=4", "c=5", "c=8"}, r.query(&hengev1.QueryRequest{Columns: []string{"c"}}))

	// The row with the TTL shows when the timers have been looked at.
	r.configure(&hengev1.AlterTableRequest{DropExpiry: true})
	_, err := r.Put(t.Context(), &hengev1.PutRequest{Table: "t", Row: at(1, 10), Options: lasting(uint32(year/time.Second) + 9999)})
	require.NoError(t, err)
	r.advance(2 * year)
	r.awaitStoredRows(r.Catalog(), 6)
	require.Len(t, r.query(&hengev1.QueryRequest{}), 6)

	for cause, request := range map[string]*hengev1.AlterTableRequest{
		"needs an ordered table":           {Table: "loose", Expiry: &hengev1.Expiry{Column: "until"}},
		"be neither static nor in the key": {Table: "t", Expiry: &hengev1.Expiry{Column: "c"}},
		"both set and dropped":             {Table: "t", Expiry: &hengev1.Expiry{Column: "until"}, DropExpiry: true},
	} {
		_, err := r.AlterTable(t.Context(), request)
		refused(t, err, fault.InvalidRequest, cause)
	}
}

func TestTimersAndStreamsFollowSplits(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1, Router: func(config *router.Config) {
		config.PlanInterval, config.RangeLoad = 50*time.Millisecond, 10
	}})
	r.configure(&hengev1.AlterTableRequest{Stream: &hengev1.Stream{}})
	db, rows := r.Client(), 0
	for ; len(r.status().Ranges) < 4; rows++ {
		_, err := db.Put(t.Context(), &hengev1.PutRequest{Table: "t", Row: at(rows, 0), Options: lasting(600)})
		require.NoError(t, err)
	}
	r.advance(time.Hour)
	var changes []string
	r.eventually(func() bool {
		changes, _, _ = r.tryTail(oldest)
		return len(changes) >= 2*rows
	})
	require.Len(t, changes, 2*rows)
	for p := range rows {
		born := slices.Index(changes, fmt.Sprintf("{} {c=0 p=%d}", p))
		require.True(t, born >= 0 && born < slices.Index(changes, fmt.Sprintf("{c=0 p=%d} {} expired", p)))
	}
}

func TestALeaderThatMissedTheEndOfExpiryDeletesNothing(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1})
	r.configure(&hengev1.AlterTableRequest{Expiry: &hengev1.Expiry{Column: "until"}})
	r.eventually(func() bool { return !r.describe("t").Expiry.Status.Building })
	r.put(quorum, with(at(1, 1), "until", client.Timestamp(r.Now().Add(time.Hour))))
	// This row shows when the timers have been looked at.
	_, err := r.Put(t.Context(), &hengev1.PutRequest{Table: "t", Row: at(1, 2), Options: lasting(4000)})
	require.NoError(t, err)
	r.settled(1, 0, 0)

	r.Nodes[0].Stop()
	r.configure(&hengev1.AlterTableRequest{DropExpiry: true})
	altered := r.Catalog()
	r.StopEtcd()
	defer r.StartEtcd()
	require.NoError(t, r.Nodes[0].Start())
	r.settled(1, 0, 0)
	r.advance(2 * time.Hour)
	r.awaitStoredRows(altered, 1)
	require.Equal(t, []string{"c=1"}, r.query(&hengev1.QueryRequest{Columns: []string{"c"}}))
}

// awaitStoredRows waits until a node holds no more rows of "t" than that, expired ones included.
func (r *ring) awaitStoredRows(snapshot *catalog.Snapshot, most int) {
	r.eventually(func() bool {
		stored, err := r.Nodes[1].StoredAsOf(r.t.Context(), snapshot, "t")
		return err == nil && len(stored) <= most
	})
}

func TestExpiryKeepsLogEntriesSmallWhateverTheLocalIndexes(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1})
	for i := range 8 {
		r.index("t", &hengev1.Index{Name: fmt.Sprint("local", i), Kind: localIndex, SortKey: indexKeys("g text")})
	}
	const rows = 16
	for c := range rows {
		r.put(quorum, with(sized(1, c, 100*kib), "g", text("a")))
		_, err := r.Update(t.Context(), &hengev1.UpdateRequest{Table: "t", Key: at(1, c), Changes: []*hengev1.Change{client.Assign("n", number(1))}, Options: lasting(600)})
		require.NoError(t, err)
	}
	var large atomic.Int32
	r.Advance(time.Hour)
	r.Network.Intercept(func(m cluster.Message) {
		// One request may carry several entries to a replica that is behind.
		for _, message := range m.Request.GetRaft().GetMessages() {
			for _, entry := range message.Entries {
				if len(entry.Command) > 8<<20 {
					large.Add(1)
				}
			}
		}
		m.Deliver(m.Done)
	})
	r.eventually(func() bool {
		left, err := r.tryScan(&hengev1.ScanRequest{Table: "t", Index: "local0", Filter: client.Exists("n"), Columns: []string{"c"}})
		return err == nil && len(left) == 0
	})
	require.Zero(t, large.Load())
}

func TestTimersOfARangeThatDoesNotAnswerHoldUpNoOthers(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1, Router: func(config *router.Config) {
		config.PlanInterval, config.RangeLoad = 50*time.Millisecond, 10
	}})
	const rows = 600
	batch := batchOf(rows, func(p int) columns { return at(p, 0) })
	for _, write := range batch.Writes {
		write.GetPut().Options = lasting(600)
	}
	db := r.Client(client.WithRetryBudget(cluster.Patience))
	failures, err := db.BatchWrite(t.Context(), batch)
	require.NoError(t, err)
	require.Empty(t, failures)
	for p := 0; len(r.status().Ranges) < 2; p++ {
		_, _ = r.Get(t.Context(), &hengev1.GetRequest{Table: "t", Key: at(p, 0)})
	}
	var mu sync.Mutex
	passedOn := map[string]bool{}
	r.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetLead().GetExpire() == nil {
			m.Deliver(m.Done)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		for _, row := range m.Request.GetLead().GetExpire().Keys {
			passedOn[string(row)] = true
		}
		m.Done(nil, fault.New(fault.Overloaded, "held"))
	})
	r.advance(time.Hour)
	r.eventually(func() bool {
		mu.Lock()
		defer mu.Unlock()
		return len(r.stored(0, "t")) == len(passedOn)
	})
	r.Network.Heal()
	r.eventually(func() bool { return len(r.stored(0, "t")) == 0 })
}
