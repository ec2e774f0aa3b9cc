package ring_test

import (
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

func (r *ring) tryTruncate() error {
	_, err := r.TruncateTable(r.t.Context(), &hengev1.TruncateTableRequest{Table: "t"})
	return err
}

func (r *ring) everything(level hengev1.Consistency) []string {
	return r.scan(&hengev1.ScanRequest{Table: "t", Consistency: level})
}

// indexedInBothModes gives a test a ring whose table "t" has the index by_g.
func indexedInBothModes(t *testing.T, options cluster.Options, test func(*testing.T, *ring)) {
	t.Parallel()
	t.Run("tunable", func(t *testing.T) { test(t, startLookups(t, options)) })
	t.Run("ordered", func(t *testing.T) {
		r := startOrdered(t, options)
		r.index("t", byGroup())
		test(t, r)
	})
}

func TestTruncateDropsEveryEarlierWriteAndKeepsEveryLaterOne(t *testing.T) {
	indexedInBothModes(t, cluster.Options{Gateways: 2, Routers: 2}, func(t *testing.T, r *ring) {
		// The phase is even while no truncation is under way.
		var phase, written atomic.Int64
		const last, writers, between = 6, 4, 20
		type write struct{ began, ended int64 }
		writes := make([]map[string]write, writers)
		failures := make([]error, writers)
		var stop atomic.Bool
		var writing sync.WaitGroup
		defer writing.Wait()
		defer stop.Store(true)
		for w := range writers {
			door := r.through(w % 2)
			writes[w] = map[string]write{}
			writing.Go(func() {
				for c := 0; !stop.Load(); c++ {
					began := phase.Load()
					err := door.tryPut(quorum, grouped(w, c, "a"))
					ended := phase.Load()
					if written.Add(1); err == nil {
						writes[w][fmt.Sprintf("c=%d g=a p=%d", c, w)] = write{began, ended}
					} else if began == ended && began%2 == 0 {
						failures[w] = err
					}
				}
			})
		}
		for {
			goal := written.Load() + between
			if r.eventually(func() bool { return written.Load() > goal }); phase.Load() == last {
				break
			}
			phase.Add(1)
			require.NoError(t, r.tryTruncate())
			phase.Add(1)
		}
		stop.Store(true)
		writing.Wait()

		rows := r.everything(all)
		require.NotEmpty(t, rows)
		for w, own := range writes {
			require.NoError(t, failures[w], "only a write that overlaps a truncation may fail")
			for row, made := range own {
				if made.began == last {
					require.Contains(t, rows, row)
				} else if made.ended < last-1 {
					require.NotContains(t, rows, row)
				}
			}
		}
		require.ElementsMatch(t, rows, r.lookUp(all, "a", 0))
	})
}

func TestNeitherHintsNorAStoppedNodeBringTruncatedRowsBack(t *testing.T) {
	indexedInBothModes(t, cluster.Options{}, func(t *testing.T, r *ring) {
		r.put(all, grouped(1, 1, "a"))
		r.Nodes[2].Stop()
		r.eventually(func() bool { return r.tryPut(quorum, grouped(1, 2, "a")) == nil })
		require.NoError(t, r.tryTruncate())
		r.put(quorum, grouped(1, 3, "a"))

		require.NoError(t, r.Nodes[2].Start())
		r.eventually(func() bool {
			stored, err := r.Nodes[2].Stored(t.Context(), "t")
			return err == nil && len(stored) == 1 && r.hints() == 0
		})
		require.Equal(t, []string{"c=3 g=a p=1"}, r.everything(all))
		require.Equal(t, []string{"c=3 g=a p=1"}, r.lookUp(all, "a", 0))
	})
}

func TestATruncatedWriteThatWasOnlyAHintIsDropped(t *testing.T) {
	r := start(t, cluster.Options{})
	r.only(0, func() {
		r.put(one, key(1))
		require.EqualValues(t, 2, r.hints())
		refused(t, r.tryTruncate(), fault.OutcomeUnknown, "may still serve its old rows")
	})
	r.eventually(func() bool { return r.hints() == 0 })
	require.Empty(t, r.everything(all))
	require.NoError(t, r.tryTruncate())
}

func TestTruncateEmptiesViewsAndStreamsAndKeepsSettings(t *testing.T) {
	r := startOrdered(t, cluster.Options{Gateways: 2})
	other, protect := r.through(1), true
	r.index("t", &hengev1.Index{Name: "v", Kind: view, PartitionKey: indexKeys("g text"), Where: client.Exists("n")}, &hengev1.Index{Name: "local", Kind: localIndex, SortKey: indexKeys("g text")})
	r.configure(&hengev1.AlterTableRequest{Stream: &hengev1.Stream{}, Expiry: &hengev1.Expiry{Column: "until"}, SetOptions: map[string]string{"a": "b"}, DeletionProtection: &protect})
	capacity := &hengev1.Capacity{Mode: &hengev1.Capacity_OnDemand{OnDemand: &hengev1.Rates{ReadUnits: 9000}}}
	_, err := hengev1.NewCapacityServiceClient(r.conn).SetCapacity(t.Context(), &hengev1.SetCapacityRequest{Table: "t", Capacity: capacity})
	require.NoError(t, err)
	row := func(c int) columns { return with(grouped(1, c, "a"), "n", number(c)) }
	other.put(quorum, row(1), row(2))
	_, cursor := other.tail(oldest)
	require.Len(t, other.scan(&hengev1.ScanRequest{Table: "v"}), 2)
	first, err := other.Query(t.Context(), &hengev1.QueryRequest{Table: "t", Key: columns{"p": number(1)}, PageSize: 1})
	require.NoError(t, err)

	refused(t, r.tryTruncate(), fault.Protected, "deletion protection")
	require.Len(t, r.everything(quorum), 2)
	protect = false
	r.configure(&hengev1.AlterTableRequest{DeletionProtection: &protect})
	require.NoError(t, r.tryIndex("t", byGroup()))
	require.NoError(t, r.tryTruncate())

	require.Empty(t, other.scan(&hengev1.ScanRequest{Table: "v"}))
	_, _, err = other.tryTail(after(cursor))
	refused(t, err, fault.CursorExpired, "")
	_, err = other.Query(t.Context(), &hengev1.QueryRequest{Table: "t", Key: columns{"p": number(1)}, PageToken: first.NextPageToken})
	refused(t, err, fault.InvalidPageToken, "")
	other.put(quorum, row(3))
	for _, request := range []*hengev1.ScanRequest{{Table: "t"}, {Table: "v"}, {Table: "t", Index: "local"}, {Table: "t", Index: "by_g"}} {
		require.Equal(t, []string{"c=3 g=a n=3 p=1"}, other.scan(request), "%v", request)
	}
	changes, _ := other.tail(oldest)
	require.Equal(t, []string{"{} {c=3 g=a n=3 p=1}"}, changes)
	described := r.describe("t")
	require.Equal(t, map[string]string{"a": "b"}, described.Options)
	require.EqualValues(t, 9000, described.Capacity.GetOnDemand().GetReadUnits())

	other.put(quorum, with(at(2, 1), "until", client.Number(strconv.FormatInt(r.Now().Unix()-1, 10))))
	r.eventually(func() bool { return len(r.everything(quorum)) == 1 })
}

func TestATransactionDoesNotCommitAcrossATruncation(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.put(quorum, at(1, 1))
	x := r.begin()
	require.NoError(t, x.write(deposit(1, 1, nil)))
	require.NoError(t, r.tryTruncate())
	require.Error(t, x.commit())
	require.Empty(t, r.everything(quorum))
}
