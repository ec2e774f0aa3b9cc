package cache

import (
	"context"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/paging"
	"github.com/hengedb/henge/pkg/schema"
)

const partitions, rowsEach, briefly = 3, 3, 40 * time.Millisecond

// world is a tunable table whose rows only ever rise, written through the cache's gateway and past it.
type world struct {
	*Cache
	table *schema.Table

	mu     sync.Mutex
	random *rand.Rand
	rows   [partitions][rowsEach]struct {
		// latest is on some replica, and spread on a quorum. No get may return less than owed.
		latest, spread, owed int
	}
	hits atomic.Int64
}

func (w *world) choose(n int) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.random.IntN(n)
}

// pause takes whole milliseconds, so that many goroutines wake at once and really race.
func (w *world) pause() { time.Sleep(time.Duration(w.choose(4)) * time.Millisecond) }

// apply makes a write to some rows of a partition, and returns what makes gets owe it.
func (w *world) apply(p, from, to int, level hengev1.Consistency) (owe func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for c := from; c < to; c++ {
		if w.rows[p][c].latest++; level == quorum {
			w.rows[p][c].spread = w.rows[p][c].latest
		}
	}
	written := w.rows[p]
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		for c := from; c < to; c++ {
			w.rows[p][c].owed = max(w.rows[p][c].owed, written[c].latest)
		}
	}
}

// write keeps weak writes and unknown outcomes to a partition each, since they would hide other faults there.
func (w *world) write(p, c int) {
	span, from, to, level := paging.Row(keyOf(w.table, p, c)), c, c+1, quorum
	if w.choose(4) == 0 {
		span, from, to = partitionOf(span.Start), 0, rowsEach
	}
	switch special := w.choose(4) == 0; {
	case special && p == 0:
		time.AfterFunc(briefly, w.apply(p, from, to, level)) // It is another gateway's.
		return
	case special && p == 1:
		w.Wrote(span, level, errUnknown)
		w.pause()
		w.apply(p, from, to, level)()
		return
	case special:
		level = one
	}
	owe := w.apply(p, from, to, level)
	w.pause()
	w.Wrote(span, level, nil)
	owe()
}

func (w *world) read(t *testing.T, p, c int) {
	w.mu.Lock()
	owed := w.rows[p][c].owed
	w.mu.Unlock()
	page, admitted, err := w.Read(t.Context(), Get{w.table, keyOf(w.table, p, c), one}, admitAll, func(_ context.Context, level hengev1.Consistency) (*clusterv1.Page, error) {
		w.pause()
		defer w.pause()
		w.mu.Lock()
		defer w.mu.Unlock()
		if level == all {
			return pageOf(strconv.Itoa(w.rows[p][c].latest), 0), nil
		}
		return pageOf(strconv.Itoa(w.rows[p][c].spread), 0), nil
	})
	if !admitted {
		w.hits.Add(1)
	}
	got, _ := strconv.Atoi(contentOf(page))
	assert.NoError(t, err)
	assert.GreaterOrEqual(t, got, owed, "row %d of partition %d", c, p)
}

func TestNoGetMissesAWriteThatHasReturnedOrIsPastTheStaleness(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := &world{Cache: New(environment.Silent(), 64*MinBytes), table: tableOf(hengev1.Mode_MODE_TUNABLE, briefly), random: rand.New(rand.NewPCG(seed, 0))}
				w.Track(w.table)
				var working sync.WaitGroup
				for range 12 {
					working.Go(func() {
						for range 300 {
							w.pause()
							if p, c := w.choose(partitions), w.choose(rowsEach); w.choose(12) == 0 {
								w.write(p, c)
							} else {
								w.read(t, p, c)
							}
						}
					})
				}
				working.Wait()
				require.Positive(t, w.hits.Load())
			})
		})
	}
}
