package lease_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// outages runs a test with a metering service that keeps its memory through an outage, and with one that loses it.
func outages(t *testing.T, test func(t *testing.T, end func(*simulation))) {
	for _, restarts := range []bool{false, true} {
		t.Run(fmt.Sprint("restarts ", restarts), func(t *testing.T) {
			test(t, func(s *simulation) {
				if s.down = false; restarts {
					s.restart()
				}
			})
		})
	}
}

func TestAnOutageBringsNeitherABurstNorABlackout(t *testing.T) {
	outages(t, func(t *testing.T, end func(*simulation)) {
		simulate(t, 3, provisioned(1000), 3, func(t *testing.T, s *simulation) {
			s.spendBurst()
			s.offer(3000, 1000, 500)
			s.run(3 * time.Second)
			s.down = true
			near(t, 1000, s.run(time.Minute).admitted, 0.05, "during")
			end(s)
			for range 3 {
				near(t, 1000, s.run(time.Second).admitted, 0.1, "after")
			}
		})
	})
}

func TestAnOutageSpendsNoBurst(t *testing.T) {
	outages(t, func(t *testing.T, end func(*simulation)) {
		simulate(t, 1, provisioned(100), 3, func(t *testing.T, s *simulation) {
			s.offer(40, 20, 5)
			s.run(3 * time.Second)
			s.down = true
			require.Zero(t, s.run(10*time.Minute).throttled)
			end(s)
			s.run(time.Second)
			near(t, 30000, s.balance(), 0.05, "balance")
		})
	})
}

func TestAQuietGatewayIsNotStarvedByAnOutage(t *testing.T) {
	simulate(t, 3, provisioned(900), 3, func(t *testing.T, s *simulation) {
		s.spendBurst()
		s.offer(3000, 1, 1)
		s.run(3 * time.Second)
		s.down = true
		s.offer(3000, 0, 0)
		near(t, 900, s.run(20*time.Second).admitted, 0.1, "the busy gateway")
		s.offer(0, 3000, 0)
		s.run(5 * time.Second)
		near(t, 300, s.run(10*time.Second).admitted, 0.05, "the one that was quiet")
	})
}

func TestAnotherInstanceCarriesOnWithTheBalanceAndTheRate(t *testing.T) {
	simulate(t, 3, provisioned(100), 3, func(t *testing.T, s *simulation) {
		s.offer(3000, 1000, 1000)
		s.run(3 * time.Second)
		s.offer(50, 25, 25)
		s.run(time.Second)
		before := s.balance()
		s.restart()
		s.run(time.Second)
		near(t, before, s.balance(), 0.05, "balance")
	})
	simulate(t, 3, autoScaled(10, 100_000), 3, func(t *testing.T, s *simulation) {
		s.offer(700, 200, 100)
		s.run(20 * time.Second)
		before := s.pool.Rate()
		s.restart()
		require.Zero(t, s.run(5*time.Second).throttled)
		require.Equal(t, before, s.pool.Rate())
	})
}
