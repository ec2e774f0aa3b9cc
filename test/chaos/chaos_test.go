package chaos_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/chaos"
)

var (
	// Of the two seeds that run by default, one has long logs and hints, and the other neither. One is encrypted.
	first     = flag.Uint64("chaos.first", 2, "the first seed")
	seeds     = flag.Uint64("chaos.seeds", 2, "how many seeds to run")
	duration  = flag.Duration("chaos.duration", 0, "begin seeds for this long, in place of -chaos.seeds")
	parallel  = flag.Int("chaos.parallel", 2, "how many seeds run at once")
	encrypted = flag.Bool("chaos.encrypted", false, "encrypt the even seeds too")
	out       = flag.String("chaos.out", "../../build/chaos", "where a seed that fails is saved")
)

func TestChaos(t *testing.T) {
	var (
		began   = time.Now()
		taken   atomic.Uint64
		running sync.WaitGroup

		mu     sync.Mutex
		total  chaos.Counts
		failed []uint64
	)
	next := func() (seed uint64, more bool) {
		before := taken.Add(1) - 1
		if *duration > 0 {
			return *first + before, time.Since(began) < *duration
		}
		return *first + before, before < *seeds
	}
	dir := func(seed uint64) string {
		path, err := filepath.Abs(filepath.Join(*out, fmt.Sprintf("seed-%d", seed)))
		require.NoError(t, err)
		return path
	}

	for range *parallel {
		running.Go(func() {
			for seed, more := next(); more; seed, more = next() {
				var counts chaos.Counts
				passed := t.Run(fmt.Sprintf("seed-%d", seed), func(t *testing.T) { counts = chaos.Run(t, seed, *encrypted, dir(seed)) })
				mu.Lock()
				if passed {
					total.Add(counts)
				} else {
					failed = append(failed, seed)
				}
				mu.Unlock()
			}
		})
	}
	running.Wait()

	t.Logf("%d seeds passed and %d failed in %v\n\n%v", total.Seeds, len(failed), time.Since(began).Round(time.Second), total)
	for _, seed := range slices.Sorted(slices.Values(failed)) {
		t.Errorf("seed %d failed. Its history is in %s. To run it again: make chaos FIRST=%d SEEDS=1 ENCRYPTED=%t", seed, dir(seed), seed, *encrypted)
	}
}
