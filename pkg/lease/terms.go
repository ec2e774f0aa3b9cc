// Package lease is the arithmetic of throttling: the Pool that a metering service keeps for each limit,
// and the Bucket through which a gateway spends its share of that. It does no I/O and reads no clock.
// Times are durations since any fixed moment, and amounts are units.
//
// Nothing is reserved. What gateways spend beyond the balance becomes debt, so the long-run rate is exact.
package lease

import (
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/capacity"
)

const (
	// Interval is how often a gateway renews a lease that it is spending.
	Interval = 100 * time.Millisecond
	// Pause is the least time between renewals, however low a lease runs.
	Pause = 10 * time.Millisecond
	// Term is how long a lease counts without being renewed.
	Term = 2 * time.Second
	// Step is how often a pool is scaled.
	Step = 500 * time.Millisecond

	// maxDebt bounds, in time at the pool's rate, how long one huge request can shut others out.
	maxDebt = 300 * time.Second
)

// Terms are what one version of a budget allows in one direction.
type Terms struct {
	capacity.Limit
	Version uint64
	// Target is the utilization that auto scaling aims for, and Hold how long it waits before a fall.
	Target float64
	Hold   time.Duration
}

// TermsOf returns false if the budget, which may be nil, sets no limit in the direction.
func TermsOf(budget *clusterv1.Budget, d capacity.Direction) (Terms, bool) {
	limit, scaled := capacity.LimitOf(budget.GetCapacity(), d), budget.GetCapacity().GetAutoScaled()
	return Terms{
		Limit: limit, Version: budget.GetVersion(),
		Target: float64(scaled.GetTargetPercent()) / 100, Hold: time.Duration(scaled.GetScaleDownAfterSeconds()) * time.Second,
	}, limit.Max > 0
}

// reserve is a balance that fills at a rate. A gateway's and the metering service's follow the same rules.
type reserve struct {
	terms   Terms
	rate    int64
	balance float64
	at      time.Duration
	// waived is the part of the present debt that maxDebt has let off.
	waived float64
}

func fullReserve(now time.Duration, terms Terms) reserve {
	r := reserve{terms: terms, rate: terms.Min, at: now}
	r.balance = r.worth(terms.Burst)
	return r
}

// worth returns what the rate comes to in a time.
func (r *reserve) worth(d time.Duration) float64 { return float64(r.rate) * d.Seconds() }

// spend brings the balance up to now. It is bounded only after the subtraction, since what was spent
// meanwhile made room for what came in.
func (r *reserve) spend(now time.Duration, units float64) {
	if now > r.at {
		r.balance, r.at = r.balance+r.worth(now-r.at), now
	}
	// A refund goes against what was waived first, or a huge claim that came to nothing would fill the pool.
	if units < 0 {
		unpaid := min(-units, r.waived)
		units, r.waived = units+unpaid, r.waived-unpaid
	}
	owed := min(r.balance-units, r.worth(r.terms.Burst))
	r.balance = max(owed, -r.worth(maxDebt))
	if r.waived += r.balance - owed; r.balance > 0 {
		r.waived = 0
	}
}

func (r *reserve) setRate(now time.Duration, rate int64) {
	r.spend(now, 0)
	r.rate = max(r.terms.Min, min(rate, r.terms.Max))
	r.spend(now, 0)
}

// change forgives debt, so that new terms are felt at once. It refills only a table that gains a burst.
func (r *reserve) change(now time.Duration, terms Terms) {
	r.spend(now, 0)
	gainsBurst := terms.Burst > r.terms.Burst
	r.terms, r.balance = terms, max(r.balance, 0)
	if r.setRate(now, r.rate); gainsBurst {
		r.balance = r.worth(terms.Burst)
	}
}
