package ring_test

import (
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/repair"
	"github.com/hengedb/henge/services/router"
	"github.com/hengedb/henge/services/storage"
	"github.com/hengedb/henge/test/cluster"
)

const backfilledRows = "henge.storage.backfilled_rows"

// keysUnder returns a stopped node's keys that begin with a tag.
func keysUnder(t *testing.T, db *pebble.DB, tag byte) (found [][]byte) {
	iter, err := db.NewIter(&pebble.IterOptions{LowerBound: []byte{tag}, UpperBound: []byte{tag + 1}})
	require.NoError(t, err)
	for iter.First(); iter.Valid(); iter.Next() {
		found = append(found, slices.Clone(iter.Key()))
	}
	require.NoError(t, iter.Close())
	return found
}

// entriesOn restarts a node, to count the entries that it stores.
func (r *ring) entriesOn(node int) (count int) {
	r.Nodes[node].Offline(func(db *pebble.DB) { count = len(keysUnder(r.t, db, 'i')) })
	return count
}

// repairAll repairs everything, and tries again while a node that has restarted is still taken for down.
func (r *ring) repairAll() (response *hengev1.RepairResponse) {
	request := &hengev1.RepairRequest{}
	r.eventually(func() bool {
		var err error
		if response, err = r.repairOnce(request); err == nil {
			request.ResumeToken = response.ResumeToken
		}
		return err == nil && request.ResumeToken == ""
	})
	return response
}

func TestEachNodeBuildsAnIndexWhileWritesGoOn(t *testing.T) {
	const rows, bad = 200, 7
	var slow atomic.Bool
	r := start(t, cluster.Options{
		Ranges: 4, Tick: quickTick, HintBytes: noHints,
		Router: func(config *router.Config) { config.PlanInterval = 4 * quickPlans },
		Storage: func(config *storage.Config) {
			if config.BuildBytes = 64 << 10; slow.Load() {
				config.BuildBytes = 1
			}
		},
	})
	for p := range rows {
		r.put(all, with(at(p, 0), "g", []*hengev1.Value{number(p), text("0")}[min(p/bad, 1)]))
	}
	// One node is down, and another gets past a single row.
	slow.Store(true)
	r.Nodes[1].Stop()
	require.NoError(t, r.Nodes[1].Start())
	r.Nodes[2].Stop()
	require.NoError(t, r.tryIndex("t", byGroup()))
	c := r.Client()
	stop := r.during(func(round int) {
		_, err := c.Put(t.Context(), &hengev1.PutRequest{Table: "t", Row: grouped(bad+round%50, 0, fmt.Sprint(round%3))})
		assert.NoError(t, err)
	})
	r.eventually(func() bool {
		return r.Count("storage-1", backfilledRows) == rows && r.describe("t").Indexes[0].Status.RowsRead == rows
	})
	require.Less(t, r.describe("t").Indexes[0].Status.Progress, 0.5)
	_, err := r.Query(t.Context(), inGroup("0"))
	refused(t, err, fault.IndexBuilding, "by_g")
	stop()

	slow.Store(false)
	r.Nodes[1].Stop()
	require.NoError(t, r.Nodes[1].Start())
	r.index("t")
	require.True(t, proto.Equal(&hengev1.IndexStatus{Progress: 1, RowsRead: rows, RowsSkipped: bad}, r.describe("t").Indexes[0].Status))
	require.EqualValues(t, rows, r.Count("storage-2", backfilledRows), "it went on from its cursor")
	r.requireIndexed(quorum, 0, "0", "1", "2")

	// Until the third has caught up, the others answer for it.
	slow.Store(true)
	require.NoError(t, r.Nodes[2].Start())
	r.eventually(func() bool {
		request := inGroup("0")
		request.Consistency = all
		_, err := r.Query(t.Context(), request)
		return err != nil && strings.Contains(err.Error(), "have built the index")
	})
	r.without(func() {
		require.Equal(t, r.scan(&hengev1.ScanRequest{Table: "t", Filter: client.Equal("g", text("1"))}), r.lookUp(one, "1", 0))
	}, 0)
	r.requireIndexed(quorum, 0, "0", "1", "2")
	slow.Store(false)
	cluster.LosePower(r.Nodes[2])
	require.NoError(t, r.Nodes[2].Start())
	r.eventually(func() bool {
		request := inGroup("0")
		request.Consistency = all
		_, err := r.Query(t.Context(), request)
		return err == nil
	})
	r.requireIndexed(all, 0, "0", "1", "2")
	r.only(2, func() { r.requireIndexed(one, 0, "0", "1", "2") })
}

func TestDroppingDeletesEntriesOnANodeThatWasDown(t *testing.T) {
	r := startLookups(t, cluster.Options{Ranges: 1})
	r.index("t", &hengev1.Index{Name: "by_c", PartitionKey: indexKeys("c")})
	r.put(all, grouped(1, 1, "a"), grouped(2, 1, "a"))
	require.Equal(t, 4, r.entriesOn(2))
	r.Nodes[2].Stop()
	_, err := r.DropIndex(t.Context(), &hengev1.DropIndexRequest{Table: "t", Index: "by_g"})
	require.NoError(t, err)
	require.NoError(t, r.Nodes[2].Start())
	r.eventually(func() bool { return r.entriesOn(2) == 2 })

	_, err = r.DropTable(t.Context(), &hengev1.DropTableRequest{Table: "t"})
	require.NoError(t, err)
	r.eventually(func() bool { return r.entriesOn(0) == 0 })
	r.Nodes[0].Offline(func(db *pebble.DB) { require.Empty(t, keysUnder(t, db, 'b')) })
}

func TestRepairAddsMissingEntriesAndSweepsStaleOnes(t *testing.T) {
	const rows, lost, moved = 90, 5, 20
	r := startLookups(t, cluster.Options{Ranges: 4, Log: io.Discard})
	r.addIdleRepairer(128 << 10)
	for p := range rows {
		r.put(all, grouped(p, 0, "a"))
	}
	r.Nodes[0].Offline(func(db *pebble.DB) {
		for _, key := range keysUnder(t, db, 'i')[:lost] {
			require.NoError(t, db.Delete(key, pebble.Sync))
		}
	})
	mended := r.repairAll()
	require.Equal(t, []uint64{3 * rows, lost}, []uint64{mended.EntriesChecked, mended.EntriesMended})
	r.only(0, func() { require.Len(t, r.lookUp(one, "a", 0), rows) })

	for p := range moved {
		r.put(all, grouped(p, 0, fmt.Sprint(p)), grouped(p, 0, "b"))
	}
	require.EqualValues(t, 3*2*moved, r.repairAll().EntriesMended)
	require.Equal(t, []int64{lost, 3 * 2 * moved}, []int64{r.Count("repair", "henge.repair.entries_mended"), r.Count("repair", "henge.repair.entries_swept")})
	require.Equal(t, rows, r.entriesOn(1))
}

func TestIndexesFollowMovesAndSplits(t *testing.T) {
	const rows = 120
	r := start(t, cluster.Options{Ranges: 1, Tick: quickTick, HintBytes: noHints, Router: func(config *router.Config) {
		config.PlanInterval, config.RangeBytes = quickPlans, 50<<10
	}})
	r.index("t", byGroup())
	r.addIdleRepairer(0)
	padding := rand.NewChaCha8([32]byte{})
	for p := range rows {
		noise := make([]byte, kib)
		_, _ = padding.Read(noise)
		r.put(all, with(grouped(p, 0, "a"), "padding", client.Blob(noise)))
	}
	c := r.Client()
	stop := r.during(func(int) {
		request, found := inGroup("a"), 0
		request.Columns, request.PageSize = []string{"p"}, 50
		for _, err := range c.Query(t.Context(), request) {
			assert.NoError(t, err)
			found++
		}
		assert.Equal(t, rows, found)
	})
	r.addNodes(1)
	r.awaitSteady(func(status *hengev1.StatusResponse) bool {
		return len(status.Ranges) >= 3 && len(status.Nodes) == 4 && status.Nodes[3].Replicas > 0
	})
	require.NoError(t, r.decommission("storage-1"))
	r.awaitSteady(nodesListed(3))
	stop()
	r.Nodes[0].Stop()
	r.without(func() { require.Len(t, r.lookUp(one, "a", 0), rows) }, 1, 2)
}

func TestEntriesOfRangesThatHaveLeftANodeAreSwept(t *testing.T) {
	const rows = 100
	r := startLookups(t, cluster.Options{Ranges: 4})
	r.addIdleRepairer(0)
	for p := range rows {
		r.put(all, grouped(p, 0, fmt.Sprint(p)))
	}
	require.NoError(t, r.alterKeyspace(1, nil))
	r.awaitReplicas(1)
	r.eventually(func() bool {
		r.repairAll()
		return r.entriesOn(0)+r.entriesOn(1)+r.entriesOn(2) == rows
	})
}

// Scrubs and queries sweep all the while, and so race with the writes that bring terms back.
func TestLookupsAgreeWithAModel(t *testing.T) {
	const partitions, rows, groups = 4, 4, 3
	r := startLookups(t, cluster.Options{Ranges: 2, HintBytes: noHints, Log: io.Discard})
	r.AddRepairer(func(config *repair.Config) {
		eagerly(config)
		config.ScrubInterval = time.Millisecond
	})
	random, model := rand.New(rand.NewPCG(6, 0)), map[[2]int]string{}
	for range 400 {
		p, c, group := random.IntN(partitions), random.IntN(rows), fmt.Sprint(random.IntN(groups))
		r.without(func() {
			switch random.IntN(10) {
			case 0:
				r.deleteScope(hengev1.Scope_SCOPE_PARTITION, p, nil)
				maps.DeleteFunc(model, func(key [2]int, _ string) bool { return key[0] == p })
			case 1:
				r.deleteScope(hengev1.Scope_SCOPE_RANGE, p, &hengev1.KeyRange{Lower: &hengev1.Bound{Value: number(c)}})
				maps.DeleteFunc(model, func(key [2]int, _ string) bool { return key[0] == p && key[1] >= c })
			case 2:
				require.NoError(t, r.change(at(p, c), client.Remove("g")))
				delete(model, [2]int{p, c})
			case 3, 4:
				require.NoError(t, r.change(at(p, c), client.Assign("g", text(group))))
				model[[2]int{p, c}] = group
			case 5, 6:
				r.put(quorum, grouped(p, c, group))
				model[[2]int{p, c}] = group
			default:
				var want []string
				for key, has := range model {
					if has == group {
						want = append(want, fmt.Sprintf("c=%d g=%s p=%d", key[1], group, key[0]))
					}
				}
				require.ElementsMatch(t, want, r.lookUp(quorum, group, random.Uint32N(4)))
			}
		}, random.IntN(3))
	}
	r.awaitMore(repairPasses, 4)
	require.Zero(t, r.Count("repair", "henge.repair.entries_mended"))
	require.Positive(t, r.Count("storage", sweptEntries))
}
