package lease_test

import (
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/lease"
)

const tick = time.Millisecond

func provisioned(rate int64) lease.Terms {
	return lease.Terms{Version: 1, Limit: capacity.Limit{Min: rate, Max: rate, Burst: capacity.ProvisionedBurst}}
}

func ceiling(rate int64) lease.Terms {
	return lease.Terms{Version: 1, Limit: capacity.Limit{Min: rate, Max: rate, Burst: capacity.CeilingBurst}}
}

func autoScaled(least, most int64) lease.Terms {
	return lease.Terms{Version: 1, Limit: capacity.Limit{Min: least, Max: most, Burst: capacity.ProvisionedBurst}, Target: 0.7, Hold: time.Minute}
}

// simulation is one pool and its gateways, with random arrivals and delays.
type simulation struct {
	random   *rand.Rand
	now      time.Duration
	terms    lease.Terms
	issuer   uint64
	pool     *lease.Pool
	gateways []*gateway

	// down makes renewals fail, and delay is the longest that a message takes each way.
	down  bool
	delay time.Duration
	// cost is that of each request, and retries how often one that is refused is at once tried again.
	cost      func() float64
	retries   int
	decisions []lease.Decision
	// throttledAt is when a request was last refused.
	throttledAt time.Duration
}

type gateway struct {
	bucket *lease.Bucket
	count  atomic.Uint32
	// load is in requests a second, and arrival is when the next comes.
	load    float64
	arrival time.Duration
	// The gateway looks for a renewal at next or, if it is woken, once it has rested.
	next, rested time.Duration
	woken        bool
	// spending is on its way to the pool until arrives, and then lease is on its way back.
	spending *clusterv1.Spending
	lease    *clusterv1.Lease
	arrives  time.Duration
}

// outcome is in units a second.
type outcome struct {
	admitted, throttled float64
	byGateway           []float64
	renewals            int
}

// simulate runs a test once for each of some seeds.
func simulate(t *testing.T, seeds uint64, terms lease.Terms, gateways int, test func(*testing.T, *simulation)) {
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &simulation{random: rand.New(rand.NewPCG(seed, 0)), terms: terms, delay: 5 * time.Millisecond, cost: func() float64 { return 1 }}
			s.restart()
			for range gateways {
				g := &gateway{}
				g.bucket = lease.NewBucket(0, terms, &g.count)
				s.gateways = append(s.gateways, g)
			}
			test(t, s)
		})
	}
}

// restart replaces the metering service with one that remembers nothing.
func (s *simulation) restart() {
	s.issuer++
	s.pool = lease.NewPool(s.now, s.terms, s.issuer)
}

func (s *simulation) change(terms lease.Terms) {
	terms.Version = s.terms.Version + 1
	s.terms = terms
	s.pool.Change(s.now, terms)
	for _, g := range s.gateways {
		g.bucket.Change(s.now, terms)
		g.woken = true
	}
}

// spendBurst empties the pool, by a gateway that comes back from an outage with nothing left.
func (s *simulation) spendBurst() {
	s.pool.Renew(s.now, 1000, &clusterv1.Spending{Version: s.terms.Version, Micros: uint64(time.Hour.Microseconds())})
}

// offer sets the requests a second at each gateway.
func (s *simulation) offer(loads ...float64) {
	for i, g := range s.gateways {
		// Gateways do not start in step.
		g.load, g.arrival = loads[i], s.now+time.Duration(s.random.Int64N(int64(lease.Interval)))
	}
}

func (s *simulation) run(length time.Duration) (o outcome) {
	o.byGateway = make([]float64, len(s.gateways))
	for end := s.now + length; s.now < end; {
		s.now += tick
		for i, g := range s.gateways {
			for ; g.load > 0 && g.arrival <= s.now; g.arrival += time.Duration(s.random.ExpFloat64() / g.load * float64(time.Second)) {
				if cost := s.cost(); s.request(g, cost) {
					o.admitted += cost / length.Seconds()
					o.byGateway[i] += cost / length.Seconds()
				} else {
					o.throttled += cost / length.Seconds()
				}
			}
			if s.renew(uint64(i), g) {
				o.renewals++
			}
		}
		if s.now%lease.Step == 0 && !s.down {
			if decision, changed := s.pool.Scale(s.now); changed {
				s.decisions = append(s.decisions, decision)
			}
		}
	}
	return o
}

func (s *simulation) request(g *gateway, cost float64) (admitted bool) {
	for range 1 + s.retries {
		refusal, wake := g.bucket.Check(s.now, cost)
		if refusal.Wait == 0 {
			g.woken = g.bucket.Take(s.now, cost) || g.woken
			return true
		}
		g.woken, s.throttledAt = g.woken || wake, s.now
	}
	return false
}

// renew moves a gateway's renewal along, and reports whether one began.
func (s *simulation) renew(id uint64, g *gateway) (began bool) {
	switch {
	case g.spending == nil || s.now < g.arrives:
	case g.lease == nil && !s.down:
		g.lease, g.arrives = s.pool.Renew(s.now, id, g.spending), s.later()
	default:
		if g.lease != nil {
			g.count.Store(uint32(len(s.gateways)))
		}
		g.woken = g.bucket.Finish(s.now, g.spending, g.lease) || g.woken
		g.spending, g.lease = nil, nil
	}
	if s.now < g.next && (!g.woken || s.now < g.rested) {
		return false
	}
	g.woken, g.next = false, s.now+lease.Interval
	spending, _ := g.bucket.Due(s.now)
	if spending != nil {
		g.spending, g.arrives, g.rested = spending, s.later(), s.now+lease.Pause
	}
	return spending != nil
}

func (s *simulation) later() time.Duration {
	return s.now + time.Duration(s.random.Int64N(int64(s.delay)))
}

func (s *simulation) balance() float64 { return s.pool.Status(s.now).Balance }

// near requires a figure to be within a fraction of what it should be.
func near(t *testing.T, want, got, fraction float64, what string) {
	t.Helper()
	t.Logf("%s: %.2f", what, got)
	require.InEpsilon(t, want, got, fraction, what)
}
