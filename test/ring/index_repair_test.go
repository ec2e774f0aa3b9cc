package ring_test

import (
	"bytes"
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
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/index"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/repair"
	"github.com/hengedb/henge/test/cluster"
)

const entriesChecked, entriesMended = "henge.repair.entries_checked", "henge.repair.entries_mended"

func (r *ring) indexEveryWay() {
	r.index("t", byGroup(), &hengev1.Index{Name: "local", Kind: localIndex, SortKey: indexKeys("g text")},
		&hengev1.Index{Name: "grouped", Kind: view, PartitionKey: indexKeys("g text"), Where: client.Exists("g")})
}

func (r *ring) repairWhole(table string) *hengev1.RepairResponse {
	r.t.Helper()
	for request := (&hengev1.RepairRequest{Table: table}); ; {
		response, err := r.repairOnce(request)
		require.NoError(r.t, err)
		if request.ResumeToken = response.ResumeToken; request.ResumeToken == "" {
			return response
		}
	}
}

func scrubbing(config *repair.Config) { eagerly(config); config.ScrubInterval = time.Millisecond }

// damageIndexes leaves each index of "t" with a missing entry, a wrong one, and two without a row, of which
// one has expired.
func (r *ring) damageIndexes() {
	r.put(quorum, grouped(101, 0, "missing"), grouped(102, 0, "wrong"), grouped(103, 0, "orphan"), grouped(104, 0, "expired"))
	table, rows := r.Table("t"), r.Rows("t")
	r.delete(quorum, at(103, 0))
	r.delete(quorum, at(104, 0))
	for _, ix := range table.Indexes {
		r.entriesOf(ix) // This waits for the deletes to arrive.
		for key, row := range rows {
			entries, err := index.Entries(ix, []byte(key), row)
			require.NoError(r.t, err)
			update := &clusterv1.Update{Key: entries[0].Key}
			switch table.Row([]byte(key), row).Get("g").String() {
			case "missing":
			case "wrong":
				entries[0].Cells[0].Expiry = r.Now().Add(time.Hour).UnixMicro()
				update.Record = entries[0].Encode()
			case "expired":
				entries[0].Cells[0].Expiry = 1
				fallthrough
			case "orphan":
				update.Record = entries[0].Encode()
			default:
				continue
			}
			// It comes from a log that no range has.
			deliver := &clusterv1.Deliver{Index: ix.Id, Source: 7, SourceLast: 7, Updates: []*clusterv1.Update{update}}
			require.EqualValues(r.t, 1, r.Lead(&clusterv1.Lead{Key: update.Key, Kind: &clusterv1.Lead_Deliver{Deliver: deliver}}).Aligned.Mended)
		}
	}
}

func (r *ring) entriesOf(ix *schema.Index) []string {
	if ix.View() {
		return r.scan(&hengev1.ScanRequest{Table: ix.Name()})
	}
	return r.scan(&hengev1.ScanRequest{Table: "t", Index: ix.Name()})
}

func TestRepairMendsMissingWrongAndOrphanEntries(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 3})
	r.writeEach(0, 300, func(c int) *hengev1.Write { return putOf(grouped(c%5, c, fmt.Sprint(c%7))) })
	r.indexEveryWay()
	r.addIdleRepairer(0)
	agree := func(want bool) {
		t.Helper()
		rows := slices.Sorted(slices.Values(r.scan(&hengev1.ScanRequest{Table: "t"})))
		for _, ix := range r.Table("t").Indexes {
			require.Equal(t, want, slices.Equal(rows, slices.Sorted(slices.Values(r.entriesOf(ix)))), ix.Name())
		}
	}

	r.damageIndexes()
	agree(false)
	require.Zero(t, r.repairWhole("loose").EntriesChecked)
	require.EqualValues(t, 3*4, r.repairWhole("t").EntriesMended)
	agree(true)
	again := r.repairWhole("")
	require.Equal(t, []uint64{3 * 302, 0}, []uint64{again.EntriesChecked, again.EntriesMended})

	// An ordinary pass leaves indexes alone, and a scrub needs no command.
	r.KillRepairer(0)
	r.damageIndexes()
	r.AddRepairer(eagerly)
	r.awaitMore(rowsCompared, 1)
	r.awaitMore(repairPasses, 6)
	require.EqualValues(t, 3*4, r.Count("repair", entriesMended))
	r.KillRepairer(1)
	r.AddRepairer(scrubbing)
	r.eventually(func() bool { return r.Count("repair", entriesMended) == 2*3*4 })
	agree(true)

	sizes, err := r.metered().StoredBytes(t.Context(), &hengev1.StoredBytesRequest{Table: "t"})
	require.NoError(t, err)
	require.Greater(t, sizes.Tables[0].IndexBytes, sizes.Tables[0].Bytes)
}

func TestRepairMendsNoEntryUnderWritesAndSchemaChanges(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 3})
	r.indexEveryWay()
	r.AddRepairer(scrubbing)
	var done atomic.Bool
	var writing sync.WaitGroup
	defer writing.Wait()
	defer done.Store(true)
	for seed := range uint64(4) {
		writing.Go(func() {
			for random := rand.New(rand.NewPCG(seed, 0)); !done.Load(); {
				p, c := random.IntN(8), random.IntN(4)
				var err error
				if random.IntN(4) == 0 {
					_, err = r.Delete(t.Context(), &hengev1.DeleteRequest{Table: "t", Key: at(p, c)})
				} else {
					err = r.tryPut(quorum, with(grouped(p, c, fmt.Sprint(random.IntN(5))), "n", number(random.IntN(99))))
				}
				assert.NoError(t, err)
			}
		})
	}
	for range 3 {
		r.index("t", &hengev1.Index{Name: "brief", PartitionKey: indexKeys("n number")})
		require.Zero(t, r.repairWhole("t").EntriesMended)
		_, err := r.DropIndex(t.Context(), &hengev1.DropIndexRequest{Table: "t", Index: "brief"})
		require.NoError(t, err)
		r.awaitMore(entriesChecked, 200)
	}
	require.Zero(t, r.Count("repair", entriesMended))
}

func TestCheckpointsThatNobodyTookFailNoRepair(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1})
	r.put(quorum, at(1, 1))
	r.addIdleRepairer(0)
	for range 10 {
		r.Lead(&clusterv1.Lead{Key: keys.TokenStart(r.Table("t").Id, 0), Kind: &clusterv1.Lead_Checkpoint{Checkpoint: &clusterv1.Checkpoint{}}})
	}
	require.EqualValues(t, 1, r.repairWhole("t").RangesDone)
}

func TestAnIndexOrTableThatGoesWhileItIsVerifiedFailsNoRepair(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1})
	r.put(quorum, grouped(1, 1, "a"))
	r.indexEveryWay()
	r.addIdleRepairer(0)
	changes := make(chan func() error, 3)
	for _, name := range []string{"local", "by_g"} {
		changes <- func() error {
			_, err := r.DropIndex(t.Context(), &hengev1.DropIndexRequest{Table: "t", Index: name})
			return err
		}
	}
	changes <- func() error {
		_, err := r.DropTable(t.Context(), &hengev1.DropTableRequest{Table: "t"})
		return err
	}
	r.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetLead().GetAlign() == nil || len(changes) == 0 {
			m.Deliver(m.Done)
			return
		}
		change := <-changes
		go func() {
			assert.NoError(t, change())
			m.Deliver(m.Done)
		}()
	})
	require.Zero(t, r.repairWhole("").EntriesMended)
	require.Empty(t, changes)
}

func TestAnotherRepairerGoesOnWithAnIndexFromItsCursor(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1})
	r.writeEach(0, 50, func(c int) *hengev1.Write { return putOf(grouped(1, c, "a")) })
	r.index("t", byGroup())
	var held atomic.Bool
	held.Store(true)
	r.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetUpkeep().GetListEntries() != nil && held.Load() {
			context.AfterFunc(t.Context(), func() { m.Done(nil, cluster.ErrLost) })
		} else {
			m.Deliver(m.Done)
		}
	})
	// Each step outlasts the time between two bookmarks.
	configure := func(config *repair.Config) { config.Interval = time.Microsecond }
	r.AddRepairer(configure)
	entries := keys.Table(r.Table("t").Indexes[0].Id)
	r.eventually(func() bool {
		return slices.ContainsFunc(r.Kept("/henge/repair/"), func(saved []byte) bool {
			var state clusterv1.Pass
			return proto.Unmarshal(saved, &state) == nil && bytes.HasPrefix(state.IndexCursor, entries)
		})
	})
	r.KillRepairer(0)
	held.Store(false)
	require.NoError(t, r.StartRepairer(0))
	r.eventually(func() bool { return allRepaired(r.status()) })
	require.EqualValues(t, 50, r.Count("repair", entriesChecked))
}
