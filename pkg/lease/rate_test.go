package lease_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/lease"
)

func TestUnevenGatewaysAdmitTheProvisionedRate(t *testing.T) {
	for _, c := range []struct {
		loads, fair []float64
	}{
		{[]float64{3000, 300, 50}, []float64{650, 300, 50}},
		{[]float64{5000, 1500, 500}, []float64{333, 333, 333}},
		{[]float64{800, 200, 50}, []float64{750, 200, 50}},
	} {
		t.Run(fmt.Sprint(c.loads), func(t *testing.T) {
			simulate(t, 5, provisioned(1000), 3, func(t *testing.T, s *simulation) {
				s.spendBurst()
				s.offer(c.loads...)
				s.run(time.Second)
				o := s.run(30 * time.Second)
				near(t, 1000, o.admitted, 0.01, "admitted")
				for i, fair := range c.fair {
					near(t, fair, o.byGateway[i], 0.12, "at one gateway")
				}
				require.Less(t, o.renewals, 3*30*11)
			})
		})
	}
}

// A pool knows nothing of keys, so the worst that a hot one can do is to come through one gateway.
func TestOneGatewayMayUseTheWholeRate(t *testing.T) {
	simulate(t, 5, provisioned(1000), 3, func(t *testing.T, s *simulation) {
		s.spendBurst()
		s.offer(2000, 2000, 2000)
		s.run(3 * time.Second)
		s.offer(2000, 1, 0)
		near(t, 1000, s.run(30 * time.Second).byGateway[0], 0.03, "admitted")
	})
}

func TestTheRateHoldsInHardConditions(t *testing.T) {
	t.Run("load that moves every second", func(t *testing.T) {
		simulate(t, 3, provisioned(1000), 3, func(t *testing.T, s *simulation) {
			s.spendBurst()
			var admitted float64
			for i := range 30 {
				loads := make([]float64, 3)
				loads[i%3] = 3000
				s.offer(loads...)
				admitted += s.run(time.Second).admitted / 30
			}
			near(t, 1000, admitted, 0.03, "admitted")
		})
	})
	t.Run("a distant metering service", func(t *testing.T) {
		simulate(t, 3, provisioned(1000), 3, func(t *testing.T, s *simulation) {
			s.spendBurst()
			s.delay = 200 * time.Millisecond
			s.offer(3000, 1000, 100)
			s.run(3 * time.Second)
			near(t, 1000, s.run(30*time.Second).admitted, 0.03, "admitted")
		})
	})
	t.Run("requests of very different sizes", func(t *testing.T) {
		simulate(t, 3, provisioned(1000), 3, func(t *testing.T, s *simulation) {
			s.spendBurst()
			s.cost = func() float64 { return []float64{0.5, 1, 4, 256}[s.random.IntN(4)] }
			s.offer(100, 30, 5)
			s.run(3 * time.Second)
			near(t, 1000, s.run(30*time.Second).admitted, 0.03, "admitted")
		})
	})
	t.Run("fewer units than gateways", func(t *testing.T) {
		simulate(t, 3, provisioned(2), 5, func(t *testing.T, s *simulation) {
			s.spendBurst()
			s.offer(20, 20, 20, 20, 20)
			s.run(10 * time.Second)
			o := s.run(2 * time.Minute)
			near(t, 2, o.admitted, 0.05, "admitted")
			for _, admitted := range o.byGateway {
				require.Greater(t, admitted, 0.2, "no gateway starves")
			}
		})
	})
	t.Run("a ceiling", func(t *testing.T) {
		simulate(t, 3, ceiling(1000), 3, func(t *testing.T, s *simulation) {
			s.offer(600, 150, 50)
			require.Zero(t, s.run(30*time.Second).throttled, "under the ceiling")
			s.offer(3000, 300, 50)
			s.run(2 * time.Second)
			near(t, 1000, s.run(30*time.Second).admitted, 0.01, "admitted")
		})
	})
}

func TestBurstIsThreeHundredSecondsWorth(t *testing.T) {
	simulate(t, 5, provisioned(5), 3, func(t *testing.T, s *simulation) {
		for range 2 {
			s.offer(1000, 300, 100)
			o := s.run(900 * time.Millisecond)
			require.Zero(t, o.throttled)
			near(t, 1500+5*5, o.admitted*0.9+s.run(4*time.Second).admitted*4, 0.05, "admitted in all")
			s.offer(0, 0, 0)
			s.run(6 * time.Minute)
		}
	})
}

func TestASmallShareDoesNotInflateTheWait(t *testing.T) {
	simulate(t, 3, provisioned(10), 2, func(t *testing.T, s *simulation) {
		quiet := s.gateways[1]
		s.spendBurst()
		s.offer(100, 0)
		s.request(quiet, 1)
		s.run(5 * time.Second)
		quiet.bucket.Take(s.now, 10)
		refusal, _ := quiet.bucket.Check(s.now, 1)
		require.Positive(t, refusal.Wait)
		require.Less(t, refusal.Wait, 1500*time.Millisecond)
	})
}

func TestAnIdleGatewayRenewsNothing(t *testing.T) {
	simulate(t, 1, provisioned(1000), 1, func(t *testing.T, s *simulation) {
		require.Zero(t, s.run(time.Minute).renewals)
		s.offer(100)
		s.run(time.Second)
		s.offer(0)
		require.Less(t, s.run(11*time.Second).renewals, 12)
		require.Zero(t, s.run(time.Minute).renewals)
		require.False(t, s.pool.Leased(s.now))
	})
}

func TestAChangeIsFeltAtOnce(t *testing.T) {
	simulate(t, 3, provisioned(10), 3, func(t *testing.T, s *simulation) {
		s.cost = func() float64 { return 1e6 }
		s.offer(100, 0, 0)
		s.run(time.Second)
		near(t, -3000, s.balance(), 0.01, "the most debt")

		s.cost = func() float64 { return 1 }
		s.offer(3000, 1000, 500)
		for _, terms := range []lease.Terms{provisioned(1000), provisioned(200), ceiling(2000), ceiling(100)} {
			s.change(terms)
			s.run(500 * time.Millisecond)
			near(t, float64(terms.Max), s.run(2*time.Second).admitted, 0.15, "admitted")
		}
		s.change(provisioned(100))
		require.Zero(t, s.run(time.Second).throttled, "a table that gains a burst starts with it")

		s.down = true
		s.change(ceiling(500))
		s.run(time.Second)
		near(t, 500, s.run(10*time.Second).admitted, 0.1, "admitted with metering down")
	})
}
