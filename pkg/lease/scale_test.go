package lease_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/lease"
)

// offerUnevenly spreads a load over three gateways.
func (s *simulation) offerUnevenly(load float64) { s.offer(load*0.7, load*0.2, load*0.1) }

// turns counts how often a rise followed a fall, or a fall a rise.
func turns(decisions []lease.Decision) (count int) {
	for i := 1; i < len(decisions); i++ {
		if (decisions[i].Cause == lease.LowLoad) != (decisions[i-1].Cause == lease.LowLoad) {
			count++
		}
	}
	return count
}

// fitting is the highest rate that may stay under a load: its peak over 2 s, which is within four standard
// deviations of its mean, is then three quarters of the target.
func fitting(load float64) float64 { return (load + 4*math.Sqrt(load/2)) / 0.7 / 0.75 }

func TestThrottlingEndsSoonAfterATenfoldJump(t *testing.T) {
	for _, load := range []float64{20, 100, 500} {
		for _, retries := range []int{0, 20} {
			t.Run(fmt.Sprint(load, " a second, retried ", retries, " times"), func(t *testing.T) {
				simulate(t, 8, autoScaled(int64(load/0.7), 1_000_000), 3, func(t *testing.T, s *simulation) {
					s.retries = retries
					s.offerUnevenly(load)
					s.run(3*time.Second + time.Duration(s.random.Int64N(int64(lease.Step))))
					s.spendBurst()
					jumped := s.now
					s.offerUnevenly(10 * load)
					s.run(15 * time.Second)
					t.Logf("throttled for %v: %v", s.throttledAt-jumped, s.decisions)
					require.Greater(t, s.throttledAt, jumped)
					require.Less(t, s.throttledAt-jumped, 3*time.Second)
					require.Less(t, float64(s.pool.Rate()), 4*10*load)
					require.Zero(t, s.run(65*time.Second).throttled)
					require.Less(t, float64(s.pool.Rate()), fitting(10*load), "what retries inflated has come down")

					s.decisions = nil
					s.offerUnevenly(load)
					require.Zero(t, s.run(55*time.Second).throttled)
					require.Empty(t, s.decisions, "nothing falls during the hold")
					require.Zero(t, s.run(2*time.Minute).throttled)
					require.Zero(t, turns(s.decisions))
					require.LessOrEqual(t, len(s.decisions), 2, "a hold that began just before the load fell takes a second step")
					require.Less(t, float64(s.pool.Rate()), fitting(load))
				})
			})
		}
	}
}

func TestARateRisesBeforeTheBurstIsSpent(t *testing.T) {
	for _, c := range []struct{ requests, cost float64 }{{300, 1}, {1, 100}} {
		simulate(t, 3, autoScaled(50, 10_000), 3, func(t *testing.T, s *simulation) {
			s.cost = func() float64 { return c.cost }
			s.offerUnevenly(c.requests)
			require.Zero(t, s.run(2*time.Minute).throttled)
			near(t, 0.7, c.requests*c.cost/float64(s.pool.Rate()), 0.3, "utilization")
		})
	}
}

func TestARateStaysWithinItsBounds(t *testing.T) {
	simulate(t, 1, autoScaled(10, 500), 3, func(t *testing.T, s *simulation) {
		s.spendBurst()
		s.offerUnevenly(2000)
		s.run(5 * time.Second)
		near(t, 500, s.run(10*time.Second).admitted, 0.03, "admitted")
		s.offerUnevenly(0)
		s.run(65 * time.Second)
		require.EqualValues(t, 10, s.pool.Rate(), "an idle table falls too")
		s.change(autoScaled(50, 500))
		require.EqualValues(t, 50, s.pool.Rate())
	})
}

func TestOneHugeRequestIsPaidOffByScaling(t *testing.T) {
	simulate(t, 1, autoScaled(5, 10_000), 1, func(t *testing.T, s *simulation) {
		s.offer(1)
		require.True(t, s.request(s.gateways[0], 3000))
		s.run(time.Minute)
		require.Less(t, s.throttledAt, 8*time.Second)
	})
}

func TestASteadyNoisyLoadDoesNotFlap(t *testing.T) {
	for _, load := range []float64{0.1, 0.5, 3, 20, 200} {
		for _, hold := range []time.Duration{time.Second, 5 * time.Second, time.Minute} {
			t.Run(fmt.Sprint(load, " a second, held ", hold), func(t *testing.T) {
				terms := autoScaled(1, 100_000)
				terms.Hold = hold
				simulate(t, 2, terms, 3, func(t *testing.T, s *simulation) {
					s.cost = func() float64 { return float64(1 + s.random.IntN(8)) }
					s.offerUnevenly(load)
					s.run(5 * time.Minute)
					s.decisions = nil
					require.Zero(t, s.run(15*time.Minute).throttled)
					t.Log(s.decisions)
					require.LessOrEqual(t, turns(s.decisions), 1)
				})
			})
		}
	}
}

func TestALoadThatComesAndGoesLengthensTheHold(t *testing.T) {
	terms := autoScaled(10, 10_000)
	terms.Hold = 10 * time.Second
	simulate(t, 3, terms, 3, func(t *testing.T, s *simulation) {
		cycle := func() {
			s.offerUnevenly(300)
			s.run(10 * time.Second)
			s.offerUnevenly(20)
			s.run(25 * time.Second)
		}
		for range 3 {
			cycle()
		}
		require.Positive(t, turns(s.decisions))
		s.decisions = nil
		for range 10 {
			cycle()
		}
		require.Zero(t, turns(s.decisions))

		s.run(3 * time.Minute)
		require.Less(t, s.pool.Rate(), int64(60), "it falls in the end")
		s.decisions = nil
		cycle()
		require.Equal(t, 1, turns(s.decisions), "a fall that stood restores the hold")
	})
}
