package admission

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestArrivalsWaitForRoomAndTheExcessIsRefused(t *testing.T) {
	a := NewArrivals()
	stalled, cutOff := context.WithCancel(t.Context())
	release, err := a.Reserve(stalled, arrivalBytes)
	require.NoError(t, err)

	outcomes := make(chan error)
	for range maxAwaitingRoom + 1 {
		go func() {
			release, err := a.Reserve(t.Context(), 1)
			if err == nil {
				release()
			}
			outcomes <- err
		}()
	}
	require.ErrorIs(t, <-outcomes, ErrOverloaded)

	cutOff()
	for range maxAwaitingRoom {
		require.NoError(t, <-outcomes)
	}
	release() // Its call has ended, so this must not free the room again.
	require.Eventually(t, func() bool { return a.room.TryAcquire(arrivalBytes) }, time.Minute, time.Millisecond)
	require.False(t, a.room.TryAcquire(1))
}
