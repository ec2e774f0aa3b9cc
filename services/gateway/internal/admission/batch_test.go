package admission

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/environment"
)

func TestBatchesShareTheirHelpers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const batches, count = 100, 50
		b := NewBudget(environment.Silent(), limit)
		var reads [batches][count]int
		var begun atomic.Int64
		var running sync.WaitGroup
		answer := make(chan struct{})
		for i := range batches {
			running.Go(func() {
				(&Ticket{budget: b}).Batch(t.Context(), count, BatchWidth, func(index int, ticket *Ticket) bool {
					begun.Add(1)
					ticket.Grow(1)
					<-answer
					reads[i][index]++
					return true
				})
			})
			if synctest.Wait(); i == 0 {
				require.EqualValues(t, BatchWidth, begun.Load())
			}
		}
		require.EqualValues(t, batches+readSlots, begun.Load())
		close(answer)
		running.Wait()
		for _, batch := range reads {
			for _, times := range batch {
				require.Equal(t, 1, times)
			}
		}
		require.Zero(t, b.used.Load())
		require.True(t, b.helpers.TryAcquire(readSlots))
	})
}

func TestABatchStopsWhenToldToOrItsCallEnds(t *testing.T) {
	call := admit(t, NewBudget(environment.Silent(), limit), 0)
	var made []int
	read := func(index int, _ *Ticket) bool {
		made = append(made, index)
		return index < 2
	}
	call.Batch(t.Context(), 10, 1, read)
	require.Equal(t, []int{0, 1, 2}, made)

	ended, end := context.WithCancel(t.Context())
	end()
	made = nil
	call.Batch(ended, 10, 1, read)
	require.Equal(t, []int{0}, made, "it fails with the cause")
}
