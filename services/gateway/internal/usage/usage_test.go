package usage

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/balancer"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

var oneWrite = sums{cost: capacity.Cost{Write: capacity.Unit}, requests: 1}

// alone returns a recorder that knows of no metering service.
func alone(t testing.TB, now func() time.Time) *Recorder {
	env := environment.Silent()
	env.Now = now
	r, err := New(env, balancer.New(catalog.Meters, link.NewInProcess(), ""))
	require.NoError(t, err)
	return r
}

func tableNumbered(id int) *schema.Table {
	return &schema.Table{Table: &clusterv1.Table{Id: uint64(id), Definition: &hengev1.Table{Keyspace: "main", Name: fmt.Sprint("t", id)}}}
}

func textOf(text string) value.Value {
	v, _ := value.NewText(text)
	return v
}

func partitionNamed(name any) []byte {
	return keys.Partition(1, []value.Value{textOf(fmt.Sprint(name))})
}

func TestALongOutageTakesBoundedMemoryAndLosesNothing(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	r, tables, want := alone(t, func() time.Time { return now }), make([]*schema.Table, 2500), map[string]int64{}
	for i := range tables {
		tables[i] = tableNumbered(i)
	}
	var first *clusterv1.UsageReport
	// Minutes, then hours, then days: each outgrows the backlog.
	for _, step := range []time.Duration{time.Minute, time.Hour, 24 * time.Hour} {
		for range 25 {
			now = now.Add(step)
			for i, table := range tables {
				r.Record(Charge{Table: table, Principal: "ada", Cost: capacity.Cost{Read: capacity.Halves(i)}})
				want[table.Definition.Name] += int64(i)
			}
			r.collect()
			require.Error(t, r.outbox.drain(t.Context()))
			require.LessOrEqual(t, len(r.outbox.backlog.entries), backlogEntries)
			if first == nil {
				first = r.outbox.unacknowledged[0]
			}
			require.Len(t, r.outbox.unacknowledged, 1)
			require.Same(t, first, r.outbox.unacknowledged[0])
		}
	}
	got := map[string]int64{}
	for _, entry := range append(r.outbox.backlog.take(backlogEntries), first.Entries...) {
		got[entry.Account.Table] += entry.ReadHalves
	}
	require.Equal(t, want, got)
}

func TestAStopWithoutMeteringLeavesEveryReportInOrderHoweverLongThatTakes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, began := alone(t, time.Now), time.Now()
		for i := range 3 * reportEntries {
			r.Record(Charge{Table: tableNumbered(i)})
		}
		var numbers []int64
		tables := map[string]bool{}
		r.Flush(t.Context(), func(_ context.Context, report *clusterv1.UsageReport) error {
			if time.Since(began) < time.Duration(len(numbers))*time.Minute {
				return context.DeadlineExceeded
			}
			numbers = append(numbers, report.Sequence)
			for _, entry := range report.Entries {
				tables[entry.Account.Table] = true
			}
			return nil
		})
		require.Equal(t, []int64{1, 2, 3}, numbers)
		require.Len(t, tables, 3*reportEntries)
		require.Equal(t, 2*time.Minute, time.Since(began))
	})
}

func TestFoldingSparesTheLatestMinutes(t *testing.T) {
	var b backlog
	const now = 40*day + 30*minute
	for at := int64(0); at <= now; at += minute {
		b.add(entryKey{table: "t", minute: at}, oneWrite)
	}
	require.True(t, b.fold(now))
	require.Len(t, b.entries, 40*24+31)
	require.EqualValues(t, 60, b.entries[entryKey{table: "t", minute: hour}].requests)
	require.False(t, b.fold(now))
}

func TestTheSketchFindsTheHeadOfAZipfianStream(t *testing.T) {
	for seed := range uint64(5) {
		var h heat
		zipf, counts := rand.NewZipf(rand.New(rand.NewPCG(seed, 0)), 1.01, 1, 1_000_000), map[string]int64{}
		for range 20_000 {
			name := fmt.Sprint(seed, "-", zipf.Uint64())
			counts[name]++
			h.add(1, partitionNamed(name), oneWrite)
		}
		found := map[string]int64{}
		for _, key := range h.tables[1].hottest(toldKeys) {
			found[key.Key] = key.WriteHalves / 2
			require.LessOrEqual(t, found[key.Key], counts[key.Key], "it never overstates")
		}
		head := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return int(counts[b] - counts[a]) })[:10]
		for _, name := range head {
			require.InEpsilon(t, counts[name], found[name], 0.05, name)
		}
	}
}

func TestTheSketchInventsNoHotKeyAndMissesNoLateOne(t *testing.T) {
	var h heat
	random := rand.New(rand.NewPCG(1, 0))
	for i := range 50_000 {
		h.add(1, partitionNamed(random.IntN(100_000)), oneWrite)
		if i >= 40_000 && i%10 == 0 {
			h.add(1, partitionNamed("refused"), sums{throttled: 1})
		}
		if i%5000 == 4999 {
			h.add(1, partitionNamed("large"), sums{cost: capacity.Cost{Read: 400 * capacity.Unit}})
		}
	}
	hottest := h.tables[1].hottest(3)
	require.Equal(t, []string{"large", "refused"}, []string{hottest[0].Key, hottest[1].Key})
	require.InEpsilon(t, 1000, hottest[1].Throttled, 0.02)
	require.Less(t, hottest[2].WriteHalves, int64(10))
}

func TestHeatIsBoundedWhateverTheKeysAndTables(t *testing.T) {
	partitions := make([][]byte, 150)
	for i := range partitions {
		partitions[i] = partitionNamed(fmt.Sprint(i, strings.Repeat("x", 8000)))
	}
	held := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	var h heat
	before := held()
	for table := range uint64(5000) {
		for _, partition := range partitions {
			h.add(table, partition, oneWrite)
		}
	}
	taken := held() - before
	t.Logf("%d bytes", taken)
	require.Less(t, taken, int64(12<<20))
	require.Len(t, h.tables, heatTables)
	runtime.KeepAlive(partitions)
}

func TestKeysAreCutShort(t *testing.T) {
	seven, _ := value.NewInteger(value.Int, 7)
	show := func(values ...value.Value) string {
		var k shortKey
		k.set(value.NewTuple(values...))
		require.True(t, utf8.ValidString(k.String()))
		return k.String()
	}
	require.Equal(t, "eu, 7", show(textOf("eu"), seven))
	require.Equal(t, "a"+strings.Repeat("é", 49)+"…", show(textOf("a"+strings.Repeat("é", 4000)), seven))
	require.Equal(t, strings.Repeat("x", 98)+"…", show(textOf(strings.Repeat("x", 98)), seven))
	require.Equal(t, "7…", show(seven, value.NewList(textOf(strings.Repeat("x", 200)))))
	require.Equal(t, strings.Repeat("A", shortKeyBytes)+"…", show(value.NewBlob(make([]byte, 90))))
}

// charges returns that many, each of a key of its own.
func charges(count int) []Charge {
	all, table := make([]Charge, count), tableNumbered(1)
	for i := range all {
		all[i] = Charge{Table: table, Principal: "anonymous", Partition: partitionNamed(fmt.Sprint("user", i)), Cost: oneWrite.cost}
	}
	return all
}

func TestRecordDoesNotAllocate(t *testing.T) {
	r, all := alone(t, func() time.Time { return time.Unix(0, 0) }), charges(1000)
	require.Zero(t, testing.AllocsPerRun(2, func() {
		for _, charge := range all {
			r.Record(charge)
		}
	}))
}

func BenchmarkRecord(b *testing.B) {
	for _, count := range []int{1, 1 << 14} {
		b.Run(fmt.Sprint(count, " keys"), func(b *testing.B) {
			r, all := alone(b, time.Now), charges(count)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				r.Record(all[i&(count-1)])
			}
		})
	}
}
