package batching_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/batching"
)

func TestBatchesKeepOrderAndFitTheLimit(t *testing.T) {
	q := batching.NewQueue[int]()
	for _, size := range []int{4, 5, 2, 30, 1} {
		require.True(t, q.Push(size, size))
	}
	q.Close()
	require.False(t, q.Push(1, 1))

	for _, want := range [][]int{{4, 5}, {2}, {30}, {1}, {}} {
		batch, _ := q.Take(10)
		require.Equal(t, want, batch)
	}
}
