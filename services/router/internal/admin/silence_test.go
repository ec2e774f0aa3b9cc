package admin

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestASilentEtcdIsWaitedForOnceAndUsedAsSoonAsItIsBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		resumed := make(chan struct{})
		sync := func(ctx context.Context) error {
			select {
			case <-resumed:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		var s silence
		began := time.Now() // The bubble's clock, which only waiting moves.
		for range 101 {
			require.False(t, s.ask(t.Context(), sync))
		}
		require.Equal(t, syncPatience+100*probeGrace, time.Since(began))

		close(resumed)
		require.True(t, s.ask(t.Context(), sync))
	})
}
