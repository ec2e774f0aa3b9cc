package cache

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/paging"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

const (
	one      = hengev1.Consistency_CONSISTENCY_ONE
	localOne = hengev1.Consistency_CONSISTENCY_LOCAL_ONE
	local    = hengev1.Consistency_CONSISTENCY_LOCAL_QUORUM
	quorum   = hengev1.Consistency_CONSISTENCY_QUORUM
	all      = hengev1.Consistency_CONSISTENCY_ALL

	staleness = 2 * time.Minute
)

var errUnknown = fault.New(fault.OutcomeUnknown, "lost")

func tableOf(mode hengev1.Mode, stale time.Duration) *schema.Table {
	kind := keys.TunableRows
	if mode == hengev1.Mode_MODE_ORDERED {
		kind = keys.OrderedRows
	}
	definition := &hengev1.Table{Mode: mode, Cache: &hengev1.Cache{StalenessMillis: uint32(stale.Milliseconds())}}
	return &schema.Table{Table: &clusterv1.Table{Id: keys.TableID(1, kind, 2), Version: 2, Definition: definition}}
}

func keyOf(table *schema.Table, p, c int) []byte {
	partition := keys.Partition(table.Id, []value.Value{value.NewDouble(float64(p))})
	return keys.AppendClustering(keys.Rows(partition), value.NewDouble(float64(c)), false)
}

func partitionOf(key []byte) *clusterv1.Span {
	head := key[:keys.Split(key)]
	return &clusterv1.Span{Start: head, End: keys.PartitionEnd(head)}
}

// pageOf returns a row of one cell, or none for "".
func pageOf(content string, expiry int64) *clusterv1.Page {
	if content == "" {
		return &clusterv1.Page{}
	}
	text, _ := value.NewText(content)
	cell := record.Cell{Column: []byte("v"), Value: text, Time: record.At(1), Expiry: expiry}
	return &clusterv1.Page{Rows: []*clusterv1.Entry{{Record: record.Record{Cells: []record.Cell{cell}}.Encode()}}}
}

func contentOf(page *clusterv1.Page) string {
	if len(page.GetRows()) == 0 {
		return ""
	}
	live, _ := record.Decode(page.Rows[0].Record)
	return live.Cells[0].Value.String()
}

func admitAll() error { return nil }

// bench is a cache before one row. A strong read sees that at once, and takes delay to answer.
type bench struct {
	*Cache
	t   *testing.T
	get Get

	mu               sync.Mutex
	content          string
	expiry           int64
	delay            time.Duration
	failure, refusal error
	asked            []hengev1.Consistency
	paid             atomic.Int32
}

// simulate runs a test on a clock that moves only when everything waits.
func simulate(t *testing.T, mode hengev1.Mode, test func(*testing.T, *bench)) {
	synctest.Test(t, func(t *testing.T) {
		table := tableOf(mode, staleness)
		b := &bench{Cache: New(environment.Silent(), MinBytes), t: t, get: Get{table, keyOf(table, 1, 1), one}, content: "old"}
		b.Track(table)
		test(t, b)
		time.Sleep(time.Hour)
		require.Zero(t, b.flights.Load())
	})
}

func (b *bench) source(ctx context.Context, level hengev1.Consistency) (*clusterv1.Page, error) {
	b.mu.Lock()
	b.asked = append(b.asked, level)
	page, delay, failure := pageOf(b.content, b.expiry), b.delay, b.failure
	b.mu.Unlock()
	if level == one || level == localOne {
		return page, nil
	}
	select {
	case <-time.After(delay):
	case <-ctx.Done():
	}
	return page, cmp.Or(ctx.Err(), failure)
}

func (b *bench) try(ctx context.Context) (string, error) {
	page, admitted, err := b.Read(ctx, b.get, func() error { return b.refusal }, b.source)
	if admitted {
		b.paid.Add(1)
	}
	return contentOf(page), err
}

func (b *bench) reads(want string) {
	b.t.Helper()
	got, err := b.try(b.t.Context())
	assert.NoError(b.t, err)
	assert.Equal(b.t, want, got)
}

// begin starts a get, and returns once that waits.
func (b *bench) begin(want string) {
	go b.reads(want)
	synctest.Wait()
}

// sent checks the reads of the cluster since it was last called.
func (b *bench) sent(want ...hengev1.Consistency) {
	b.t.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	require.Equal(b.t, want, b.asked)
	b.asked = nil
}

func (b *bench) set(content string, expiry int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.content, b.expiry = content, expiry
}

func TestStalenessCountsFromBeforeTheRead(t *testing.T) {
	simulate(t, hengev1.Mode_MODE_ORDERED, func(t *testing.T, b *bench) {
		b.delay, b.content = 100*time.Millisecond, ""
		b.reads("")
		b.set("new", 0)
		time.Sleep(staleness - b.delay - 1)
		b.reads("")
		b.sent(quorum)
		time.Sleep(time.Nanosecond)
		b.reads("new")
		require.EqualValues(t, 2, b.paid.Load())
	})
}

func TestAReadOlderThanTheStalenessIsNotJoined(t *testing.T) {
	simulate(t, hengev1.Mode_MODE_ORDERED, func(_ *testing.T, b *bench) {
		b.delay, b.get.Table = 100*time.Millisecond, tableOf(hengev1.Mode_MODE_ORDERED, time.Millisecond)
		b.begin("old")
		b.set("new", 0)
		time.Sleep(time.Millisecond)
		b.reads("new")
	})
}

func TestAnExpiredCellIsNeitherKeptNorJoined(t *testing.T) {
	simulate(t, hengev1.Mode_MODE_ORDERED, func(_ *testing.T, b *bench) {
		b.set("old", time.Now().Add(time.Second).UnixMicro())
		b.reads("old")
		time.Sleep(time.Second - time.Microsecond)
		b.reads("old")
		b.sent(quorum)
		time.Sleep(time.Microsecond)

		b.delay = 100 * time.Millisecond
		b.set("brief", time.Now().Add(time.Millisecond).UnixMicro())
		b.begin("brief")
		time.Sleep(time.Millisecond)
		b.set("", 0)
		b.reads("")
	})
}

func TestJoinedMissesOutliveTheFirstCallerAndCostNothing(t *testing.T) {
	simulate(t, hengev1.Mode_MODE_ORDERED, func(t *testing.T, b *bench) {
		b.delay = 100 * time.Millisecond
		first, cancel := context.WithCancel(t.Context())
		go func() {
			_, err := b.try(first)
			assert.Error(t, err)
		}()
		synctest.Wait()
		b.refusal = errors.New("throttled")
		for range 20 {
			b.begin("old")
		}
		cancel()
		time.Sleep(b.delay)
		synctest.Wait()
		b.reads("old")
		b.sent(quorum)
		require.EqualValues(t, 1, b.paid.Load())

		time.Sleep(staleness)
		_, err := b.try(t.Context())
		require.ErrorIs(t, err, b.refusal)
		b.sent()
	})
}

func TestAStrongReadThatFailsOrIsSlowCostsNoAvailability(t *testing.T) {
	simulate(t, hengev1.Mode_MODE_ORDERED, func(t *testing.T, b *bench) {
		began := time.Now()
		b.failure = fault.New(fault.NotEnoughReplicas, "down")
		b.reads("old")
		b.sent(quorum, one)
		require.Zero(t, time.Since(began))

		b.failure, b.delay = nil, 5*time.Second
		hurried, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		_, err := b.try(hurried)
		require.NoError(t, err)
		b.reads("old")
		b.reads("old")
		require.Equal(t, patience, time.Since(began))
		b.sent(quorum, one, one, one)
		require.EqualValues(t, 4, b.paid.Load())

		time.Sleep(b.delay)
		b.reads("old")
		b.sent()
	})
}

func TestStrongReadsUnderWayAreBounded(t *testing.T) {
	simulate(t, hengev1.Mode_MODE_ORDERED, func(t *testing.T, b *bench) {
		b.delay = time.Hour
		gone, cancel := context.WithCancel(t.Context())
		cancel()
		for p := range maxFlights + 10 {
			_, _, _ = b.Read(gone, Get{b.get.Table, keyOf(b.get.Table, p, 0), one}, admitAll, b.source)
		}
		require.EqualValues(t, maxFlights, b.flights.Load())
		b.reads("old")
	})
}

func TestAReadFromBeforeAWriteIsNeitherJoinedNorKept(t *testing.T) {
	for _, spanOf := range []func([]byte) *clusterv1.Span{paging.Row, partitionOf} {
		simulate(t, hengev1.Mode_MODE_ORDERED, func(_ *testing.T, b *bench) {
			b.delay = 100 * time.Millisecond
			b.begin("old")
			b.delay = 0
			b.set("new", 0)
			b.Wrote(spanOf(b.get.Key), quorum, nil)
			b.reads("new")
			time.Sleep(time.Second)
			b.reads("new")
			b.sent(quorum, quorum)
		})
	}
}

func TestOnlyStaticColumnsMakeAWriteCostItsNeighbours(t *testing.T) {
	simulate(t, hengev1.Mode_MODE_ORDERED, func(_ *testing.T, b *bench) {
		neighbour := paging.Row(keyOf(b.get.Table, 1, 2))
		b.reads("old")
		b.set("new", 0)
		b.Wrote(neighbour, quorum, nil)
		b.reads("old")

		altered := tableOf(hengev1.Mode_MODE_ORDERED, staleness)
		altered.HasStatics, altered.Definition.Cache = true, nil
		b.Track(altered)
		b.Wrote(neighbour, quorum, nil)
		b.reads("new")
	})
}

func TestNothingIsKeptWhileAWriteMayYetLand(t *testing.T) {
	simulate(t, hengev1.Mode_MODE_ORDERED, func(_ *testing.T, b *bench) {
		b.reads("old")
		b.Wrote(paging.Row(b.get.Key), quorum, errUnknown)
		time.Sleep(landingTime - 1)
		b.reads("old")
		b.set("new", 0)
		time.Sleep(time.Nanosecond)
		b.reads("new")
		b.reads("new")
		b.sent(quorum, quorum, quorum)
	})
}

func TestATunableRowIsReadFromEnoughReplicasToMeetItsWrite(t *testing.T) {
	for _, c := range []struct{ write, get, want, later hengev1.Consistency }{
		{one, one, all, quorum}, {localOne, localOne, all, local}, {quorum, one, quorum, quorum}, {quorum, localOne, quorum, local},
		{local, one, all, quorum}, {local, localOne, local, local}, {all, localOne, local, local},
	} {
		simulate(t, hengev1.Mode_MODE_TUNABLE, func(_ *testing.T, b *bench) {
			b.get.Level = c.get
			b.Wrote(paging.Row(b.get.Key), c.write, nil)
			b.reads("old")
			b.reads("old")
			time.Sleep(staleness)
			b.reads("old")
			b.sent(c.want, c.later)
		})
	}
}

func TestARowServesOnlyItsVersionAndReach(t *testing.T) {
	simulate(t, hengev1.Mode_MODE_TUNABLE, func(_ *testing.T, b *bench) {
		for _, b.get.Level = range []hengev1.Consistency{localOne, one, localOne} {
			b.reads("old")
		}
		b.sent(local, quorum)
		b.get.Table.Version++
		b.reads("old")
		b.sent(local)
	})
}

func TestASampledSpanSaysHitOrMiss(t *testing.T) {
	simulate(t, hengev1.Mode_MODE_ORDERED, func(t *testing.T, b *bench) {
		recorder := tracetest.NewSpanRecorder()
		b.env.Tracer = sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder)).Tracer("")
		ctx, _ := b.env.StartTrace(t.Context(), "get")
		for i, want := range []string{"miss", "hit"} {
			_, err := b.try(ctx)
			require.NoError(t, err)
			require.Equal(t, want, recorder.Ended()[i].Attributes()[0].Value.AsString())
		}
	})
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestAScanOfColdKeysKeepsTheBoundAndTheHotKeys(t *testing.T) {
	const size, hot = 4 << 20, 500
	for _, content := range []string{"", strings.Repeat("x", 1100)} {
		synctest.Test(t, func(t *testing.T) {
			before, table, page := liveHeap(), tableOf(hengev1.Mode_MODE_ORDERED, staleness), pageOf(content, 0)
			c := New(environment.Silent(), size)
			missed := func(from, to int) (count int) {
				for p := from; p < to; p++ {
					_, admitted, _ := c.Read(t.Context(), Get{table, keyOf(table, p, 0), one}, admitAll,
						func(context.Context, hengev1.Consistency) (*clusterv1.Page, error) { return page, nil })
					if admitted {
						count++
					}
				}
				return count
			}
			// The hot keys are used between stretches of cold ones that would each flush a cache that went by recency.
			stretch, lost := 2*size/(rowOverhead+len(content)), 0
			for round := range 4 {
				lost = missed(0, hot)
				for range 4 {
					missed(0, hot)
				}
				missed(hot+round*stretch, hot+(round+1)*stretch)
			}
			require.Less(t, lost, hot/10)
			require.InDelta(t, 0.75*size, liveHeap()-before, 0.25*size)
			runtime.KeepAlive(c)
		})
	}
}

func BenchmarkHit(b *testing.B) {
	c, table := New(environment.Silent(), MinBytes), tableOf(hengev1.Mode_MODE_ORDERED, time.Hour)
	get := Get{table, keyOf(table, 1, 1), one}
	source := func(context.Context, hengev1.Consistency) (*clusterv1.Page, error) { return pageOf("x", 0), nil }
	b.ReportAllocs()
	for b.Loop() {
		_, _, _ = c.Read(b.Context(), get, admitAll, source)
	}
}
