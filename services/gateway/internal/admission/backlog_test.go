package admission

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/environment"
)

func TestOnlyABacklogThatStandsStillIsCutOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := NewBudget(environment.Silent(), limit)
		var cuts atomic.Int32
		small, full := b.NewBacklog(func() { cuts.Add(1) }), b.NewBacklog(func() { cuts.Add(10) })
		small.Add(large - 1)
		full.Add(limit / 2)
		time.Sleep(10 * stallTime)
		synctest.Wait()
		require.Zero(t, cuts.Load(), "there is room")

		full.Add(limit / 2)
		for range 10 {
			small.Add(-1)
			full.Sent(limit / 32)
			time.Sleep(stallTime / 2)
		}
		require.Zero(t, cuts.Load(), "the callers are taking their answers")
		time.Sleep(stallTime)
		require.EqualValues(t, 11, cuts.Load())

		small.Add(11 - large)
		full.Close()
		full.Add(-limit / 2)
		require.Zero(t, b.used.Load()|b.unsent.Load())
	})
}
