package admission

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// line simulates a server that works through a queue in order, a millisecond at a time.
type line struct {
	queue
	now     time.Duration
	waiting []time.Duration
	// These are of the last run.
	served, refused int
	longest         time.Duration
}

// run has so many requests arrive, and at most so many served, in each millisecond.
func (l *line) run(length time.Duration, arriving, serving int) {
	l.served, l.refused, l.longest = 0, 0, 0
	for end := l.now + length; l.now < end; l.now += time.Millisecond {
		for range arriving {
			if l.enter(l.now) {
				l.waiting = append(l.waiting, l.now)
			} else {
				l.refused++
			}
		}
		count := min(serving, len(l.waiting))
		for _, entered := range l.waiting[:count] {
			l.leave(entered, l.now)
			l.served, l.longest = l.served+1, max(l.longest, l.now-entered)
		}
		l.waiting = slices.Delete(l.waiting, 0, count)
	}
}

func TestOverloadIsShedAndTheRestServedInTime(t *testing.T) {
	var l line
	l.run(15*time.Second, 5, 1)
	require.Less(t, l.longest, 8*time.Second, "those that came before the shedding began")
	l.run(10*time.Second, 5, 1)
	require.Equal(t, 10_000, l.served)
	require.InDelta(t, queueTime, l.longest, float64(queueTime/10))

	l.run(5*time.Second, 5, 10)
	l.run(time.Millisecond, 5000, 10)
	require.Zero(t, l.refused, "a burst after the overload has passed")
}

func TestAPauseOrABurstIsNotOverload(t *testing.T) {
	var l line
	l.run(time.Second, 1, 10)
	l.run(2*time.Second, 1, 0)
	require.Zero(t, l.refused)
	l.run(2*time.Second, 1, 10)
	require.Zero(t, l.refused)
	l.run(time.Millisecond, 12_000, 10)
	l.run(2*time.Second, 1, 10)
	require.Zero(t, l.refused)
}

func TestOverloadDoesNotOutliveItsCause(t *testing.T) {
	var l line
	l.run(5*time.Second, 50, 10)
	require.Positive(t, l.refused)
	for range 12 {
		l.run(time.Millisecond, 5000, 10)
		require.NotZero(t, l.served)
		l.run(time.Second, 5, 10)
	}
	l.run(time.Millisecond, 5000, 10)
	require.Zero(t, l.refused, "bursts that are served in time")

	l.run(5*time.Second, 50, 10)
	l.run(time.Second, 0, 10)
	l.now += time.Hour
	l.run(time.Millisecond, 5000, 10)
	require.Zero(t, l.refused, "a burst after a silence")
}

func TestAFewSlowRequestsAreNotOverload(t *testing.T) {
	var q queue
	for now := time.Duration(0); now < time.Minute; now += 3 * queueTime / 2 {
		require.True(t, q.enter(now))
		q.leave(now, now+3*queueTime/2)
	}
	require.Zero(t, q.room.Load())
}

func TestAMinorityOfStuckRequestsIsNotOverload(t *testing.T) {
	var q queue
	const stuck = 5 * time.Second
	for now := time.Duration(0); now < 3*stuck; now += time.Millisecond {
		for range 3 {
			require.True(t, q.enter(now))
		}
		q.leave(now, now)
		if q.leave(now, now); now >= stuck {
			q.leave(now-stuck, now)
		}
	}
}

func TestOverloadLeavesRoomForDistantReplicas(t *testing.T) {
	const distance, perMillisecond = 200 * time.Millisecond, 20
	var q queue
	var waiting []time.Duration
	served := 0
	for now := time.Duration(0); now < 20*time.Second; now += time.Millisecond {
		arriving := 1
		if now > time.Second {
			arriving = 5 * perMillisecond
		}
		for range arriving {
			if q.enter(now) {
				waiting = append(waiting, now)
			}
		}
		for i := 0; i < perMillisecond && len(waiting) > 0 && now-waiting[0] >= distance; i++ {
			q.leave(waiting[0], now)
			if waiting = waiting[1:]; now >= 15*time.Second {
				served++
			}
		}
	}
	require.Equal(t, 5000*perMillisecond, served)
}

func TestOverloadLeavesRoomForAsManyReadsAsThereAreSlots(t *testing.T) {
	for readsInEight, want := range map[int]int64{8: readSlots, 4: 2 * readSlots, 1: ampleRoom, 0: ampleRoom} {
		var q queue
		for now := time.Duration(0); now < 5*time.Second; now += time.Millisecond {
			q.refuse()
			for i := range 8 {
				if q.join(); i < readsInEight {
					q.leaveRead(now-time.Millisecond, now)
				} else {
					q.leave(now-time.Millisecond, now)
				}
			}
		}
		require.Equal(t, want, q.room.Load(), readsInEight)
	}
}
