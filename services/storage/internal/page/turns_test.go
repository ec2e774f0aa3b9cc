package page

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/fault"
)

func TestLargeViewsTakeTurns(t *testing.T) {
	one := &turns{slots: make(chan struct{}, 1)}
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	served := func() (bool, error) { return true, nil }

	_, err := one.run(t.Context(), maxWaitingBytes, func() (bool, error) {
		_, err := one.run(t.Context(), largeView, served)
		require.True(t, fault.Is(err, fault.Overloaded), err)
		return one.run(t.Context(), largeView-1, served)
	})
	require.NoError(t, err, "a small view needs no turn")

	for _, size := range []int64{1, largeView} {
		_, err = one.run(gone, size, served)
		require.True(t, fault.Is(err, fault.Timeout), err)
	}
	require.Zero(t, one.waiting.Load())
	require.Empty(t, one.slots)
}
