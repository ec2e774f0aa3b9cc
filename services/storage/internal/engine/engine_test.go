package engine

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/paging"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/value"
	_ "github.com/hengedb/henge/test/seeded"
)

func open(t *testing.T, disk vfs.FS) *Engine {
	e, err := Open(Config{Env: environment.Silent(), FS: disk, Dir: "db", CacheBytes: 1 << 20})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, e.Close()) })
	return e
}

func head(table uint64) []byte { return keys.Partition(table, []value.Value{value.NewBoolean(true)}) }

// element returns a write of one element of a collection.
func element(key []byte, n int, content []byte) Write {
	cell := record.Cell{Column: []byte{1}, Path: binary.BigEndian.AppendUint32(nil, uint32(n)), Time: record.At(1), Value: value.NewBlob(content)}
	return Write{Merges: []*clusterv1.Entry{{Key: key, Record: record.New(0, []record.Cell{cell}).Encode()}}}
}

func countElements(t assert.TestingT, e *Engine, key []byte) int {
	stored, err := e.Get(key)
	if !assert.NoError(t, err) || stored == nil {
		return 0
	}
	r, err := record.Decode(stored)
	assert.NoError(t, err)
	return len(r.Cells)
}

func TestAcknowledgedWritesSurvivePowerLoss(t *testing.T) {
	disk := vfs.NewCrashableMem()
	e, key := open(t, disk), keys.Rows(head(1))
	for n := range 20 {
		require.NoError(t, e.CommitAndWait(t.Context(), element(key, n, nil)))
		require.Equal(t, n+1, countElements(t, open(t, disk.CrashClone(vfs.CrashCloneCfg{})), key))
	}
}

func TestCollapsingLosesNoConcurrentWrite(t *testing.T) {
	e, key := open(t, vfs.NewMem()), keys.Rows(head(1))
	const writers, each = 8, 200
	var writing sync.WaitGroup
	for w := range writers {
		writing.Go(func() {
			for n := range each {
				assert.NoError(t, e.CommitAndWait(t.Context(), element(key, w*each+n, nil)))
				assert.NoError(t, collapse(e.db, &e.stripes, key))
			}
		})
	}
	writing.Wait()
	require.Equal(t, writers*each, countElements(t, e, key))
}

func TestReadingALongChainNominatesIt(t *testing.T) {
	for operands, want := range map[int]int{1: 0, longChain - 1: 0, longChain: 1, 1000: 1} {
		nominated := 0
		merging, err := newMerger(func([]byte) { nominated++ }, nil).Merge(nil, element(nil, 0, nil).Merges[0].Record)
		require.NoError(t, err)
		for n := 1; n < operands; n++ {
			require.NoError(t, merging.MergeOlder(element(nil, n, nil).Merges[0].Record))
		}
		stored, _, err := merging.Finish(true)
		require.NoError(t, err)
		merged, err := record.Decode(stored)
		require.NoError(t, err)
		require.Len(t, merged.Cells, operands)
		require.Equal(t, want, nominated)
	}
}

func TestFetchReturnsItsSpanAndEveryPrefixOfItsStart(t *testing.T) {
	e, table := open(t, vfs.NewMem()), uint64(0)
	suffixes := rapid.SliceOfN(rapid.ByteRange(0, 2), 0, 4)
	rapid.Check(t, func(rt *rapid.T) {
		table++
		drawKey := func() []byte { return append(keys.Rows(head(table)), suffixes.Draw(rt, "suffix")...) }
		stored := [][]byte{head(table)}
		for range rapid.IntRange(0, 40).Draw(rt, "keys") {
			stored = append(stored, drawKey())
		}
		slices.SortFunc(stored, bytes.Compare)
		stored = slices.CompactFunc(stored, bytes.Equal)
		var write Write
		for _, key := range stored {
			write.Merges = append(write.Merges, &clusterv1.Entry{Key: key, Record: record.Record{RangesDeleted: 1}.Encode()})
		}
		require.NoError(rt, e.CommitAndWait(t.Context(), write))
		if table%4 == 0 {
			require.NoError(rt, e.db.Flush())
		}

		for range 20 {
			span := &clusterv1.Span{Start: drawKey(), End: drawKey(), Reverse: rapid.Bool().Draw(rt, "reverse")}
			if bytes.Compare(span.Start, span.End) >= 0 {
				span.End = keys.PartitionEnd(head(table))
			}
			limit := rapid.IntRange(1, 6).Draw(rt, "limit")
			fetched, err := e.Fetch(t.Context(), span, &clusterv1.Work{Entries: uint32(limit), Bytes: 1 << 20})
			require.NoError(rt, err)

			inSpan := slices.DeleteFunc(slices.Clone(stored), func(key []byte) bool {
				return bytes.Compare(key, span.Start) < 0 || bytes.Compare(key, span.End) >= 0
			})
			first, stop := span.Start, []byte(nil)
			if len(inSpan) > limit && span.Reverse {
				inSpan = inSpan[len(inSpan)-limit:]
				first, stop = inSpan[0], inSpan[0]
			} else if len(inSpan) > limit {
				inSpan, stop = inSpan[:limit], inSpan[limit]
			}
			want := slices.DeleteFunc(slices.Clone(stored), func(key []byte) bool { return len(key) >= len(first) || !bytes.HasPrefix(first, key) })
			var got [][]byte
			for _, entry := range fetched.Entries {
				got = append(got, entry.Key)
			}
			require.Equal(rt, append(want, inSpan...), got)
			require.Equal(rt, stop, fetched.Stop)
		}
	})
}

func TestDropTablesLeavesTheOthers(t *testing.T) {
	e := open(t, vfs.NewMem())
	for table := range uint64(4) {
		require.NoError(t, e.CommitAndWait(t.Context(), element(head(254+table), 0, nil)))
	}
	// This keeps the range deletions in the files, where a seek for one partition meets them.
	snapshot := e.db.NewSnapshot()
	defer snapshot.Close()
	require.NoError(t, e.Drop(keys.DataTag, func(table uint64) bool { return table == 255 || table == 257 }))
	for table, want := range map[uint64]int{254: 1, 255: 0, 256: 1, 257: 0} {
		require.NoError(t, e.db.Flush())
		span := &clusterv1.Span{Start: keys.Rows(head(table)), End: keys.PartitionEnd(head(table))}
		fetched, err := e.Fetch(t.Context(), span, &clusterv1.Work{Entries: 1, Bytes: 1})
		require.NoError(t, err)
		require.Len(t, fetched.Entries, want, table)
	}
}

func TestAMalformedRecordIsNeverStored(t *testing.T) {
	e := open(t, vfs.NewMem())
	err := e.CommitAndWait(t.Context(), Write{Merges: []*clusterv1.Entry{{Key: head(1), Record: []byte{0xff}}}})
	require.True(t, fault.Is(err, fault.Corrupt))
	require.Zero(t, countElements(t, e, head(1)))
}

func TestAStalledDiskRefusesWritesInBoundedMemory(t *testing.T) {
	var disk sync.RWMutex
	e := open(t, errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(errorfs.Op) error {
		disk.RLock()
		defer disk.RUnlock()
		return nil
	})))
	disk.Lock()
	var synced sync.WaitGroup
	var err error
	accepted, write := 0, element(head(1), 0, make([]byte, 1<<20))
	for ; err == nil; accepted++ {
		synced.Add(1)
		err = e.Commit(t.Context(), write, func(error) { synced.Done() })
	}
	synced.Done()
	disk.Unlock()
	synced.Wait()
	require.True(t, fault.Is(err, fault.Overloaded))
	require.LessOrEqual(t, accepted, 1+maxQueuedBytes>>20)
	require.NoError(t, e.CommitAndWait(t.Context(), write))
}

func TestAnUnreadableFileFailsTheReadRatherThanHideItsRows(t *testing.T) {
	var broken atomic.Bool
	e := open(t, errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
		if broken.Load() && op.Kind == errorfs.OpFileReadAt {
			return pebble.ErrCorruption
		}
		return nil
	})))
	require.NoError(t, e.CommitAndWait(t.Context(), element(head(1), 0, nil)))
	require.NoError(t, e.db.Flush())
	broken.Store(true)
	for _, reverse := range []bool{false, true} {
		span := &clusterv1.Span{Start: keys.Rows(head(1)), End: keys.PartitionEnd(head(1)), Reverse: reverse}
		_, err := e.Fetch(t.Context(), span, &clusterv1.Work{Entries: 1, Bytes: 1})
		require.True(t, fault.Is(err, fault.Corrupt), err)
	}
}

func TestAReadCanWaitUntilWhatItSawIsSynced(t *testing.T) {
	var syncs sync.RWMutex
	e := open(t, errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpFileSyncData {
			syncs.RLock()
			defer syncs.RUnlock()
		}
		return nil
	})))
	write := element(head(1), 0, nil)
	syncs.Lock()
	require.NoError(t, e.Commit(t.Context(), write, func(error) {}))
	require.Eventually(t, func() bool { return countElements(t, e, head(1)) == 1 }, time.Minute, time.Millisecond)

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	waited, passed := e.AwaitSynced(ended, write.Merges), e.AwaitSynced(ended, element(head(2), 0, nil).Merges)
	syncs.Unlock()
	require.ErrorIs(t, waited, context.Canceled)
	require.NoError(t, passed, "other keys do not wait")
	require.NoError(t, e.AwaitSynced(t.Context(), write.Merges))
}

func TestAnOrderedFetchStopsAmongDeletedRows(t *testing.T) {
	e, table := open(t, vfs.NewMem()), keys.TableID(1, keys.OrderedRows, 0)
	rapid.Check(t, func(rt *rapid.T) {
		table++
		var live [][]byte
		require.NoError(rt, e.ApplyUnsynced(func(b *Batch) {
			for n, kept := range rapid.SliceOfN(rapid.IntRange(0, 5), 0, 200).Draw(rt, "rows") {
				key := append(keys.Rows(head(table)), byte(n))
				b.Mutate(&clusterv1.Mutation{Key: key})
				if b.Set(key, []byte{0}); kept == 0 {
					live = append(live, key)
				} else {
					b.Mutate(&clusterv1.Mutation{Key: key})
				}
			}
		}))
		if table%4 == 0 {
			require.NoError(rt, e.db.Flush())
		}

		span := &clusterv1.Span{Start: keys.Rows(head(table)), End: keys.PartitionEnd(head(table)), Reverse: rapid.Bool().Draw(rt, "reverse")}
		limit := &clusterv1.Work{Entries: rapid.Uint32Range(1, 9).Draw(rt, "entries"), Bytes: 1 << 20, Deleted: rapid.Uint32Range(1, 9).Draw(rt, "deleted")}
		var got [][]byte
		for more := true; more; {
			view, err := e.View()
			require.NoError(rt, err)
			fetched, err := view.Fetch(t.Context(), span, limit)
			stats := view.iter.Stats()
			view.Close()
			require.NoError(rt, err)
			steps := stats.ForwardStepCount[pebble.InternalIterCall] + stats.ReverseStepCount[pebble.InternalIterCall]
			require.LessOrEqual(rt, steps, 3*int(limit.Entries+limit.Deleted+2), "a key has three versions")
			for _, entry := range fetched.Entries {
				got = append(got, entry.Key)
			}
			span, more = paging.Resume(span, fetched.Stop), fetched.Stop != nil
		}
		slices.SortFunc(got, bytes.Compare)
		require.Equal(rt, live, got)
	})
}
