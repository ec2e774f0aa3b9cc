package lease

import (
	"sync"
	"sync/atomic"
	"time"
)

// linger is how long after its last use a lease is still renewed.
const linger = 10 * time.Second

// Bucket is a gateway's part of a pool. It is safe for concurrent use.
//
// Its balance is an estimate of the whole pool's, on the assumption that the other gateways spend as this
// one does: with a quarter share, a unit takes four.
type Bucket struct {
	// gateways is how many the gateway last heard of.
	gateways *atomic.Uint32

	mu sync.Mutex
	reserve
	issuer uint64
	share  float64
	// alarm, if it is above 0, is the balance at which the lease is renewed early.
	alarm float64
	// unsent dates from since, and inFlight is the part of it that a renewal is carrying.
	unsent, inFlight           tally
	since, sent, granted, used time.Duration
	// active is set while the lease is being renewed, and current once it has been since that began.
	active, current  bool
	urgent, renewing bool
}

type tally struct {
	used, throttled float64
	requests        uint64
}

// NewBucket returns one that has no lease yet, and takes the pool to be full.
func NewBucket(now time.Duration, terms Terms, gateways *atomic.Uint32) *Bucket {
	return &Bucket{gateways: gateways, reserve: fullReserve(now, terms)}
}

// Change applies another version of the budget. What was spent under the old one is not reported.
func (b *Bucket) Change(now time.Duration, terms Terms) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if terms.Version != b.terms.Version {
		b.change(now, terms)
		b.unsent, b.inFlight, b.since, b.alarm, b.urgent = tally{}, tally{}, now, 0, true
	}
}

func (b *Bucket) leased(now time.Duration) bool { return b.issuer != 0 && now-b.granted <= Term }

// shareAt is at least an even share once the lease has lapsed, or a gateway that was quiet when an outage
// began would be starved all through it.
func (b *Bucket) shareAt(now time.Duration) float64 {
	if b.leased(now) {
		return b.share
	}
	return max(b.share, 1/float64(max(b.gateways.Load(), 1)))
}

// Refusal says why a claim cannot be admitted. The zero Refusal admits it.
type Refusal struct {
	// Wait is how long the bucket will be empty.
	Wait time.Duration
	Rate int64
}

// Check refuses a claim, and counts it as throttled, if the bucket is empty. Any balance at all admits
// any claim. Like Take, it reports whether a renewal has become urgent.
func (b *Bucket) Check(now time.Duration, units float64) (_ Refusal, wake bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.spend(now, 0); b.balance > 0 {
		return Refusal{}, false
	}
	b.unsent.throttled += units
	return Refusal{Wait: b.wait(now), Rate: b.rate}, b.touch(now)
}

// wait allows for the next renewal, which may show that the other gateways have spent less than was assumed.
func (b *Bucket) wait(now time.Duration) time.Duration {
	repay := func(balance float64) time.Duration { return 1 + time.Duration(-balance/b.worth(time.Nanosecond)) }
	if !b.leased(now) {
		return repay(b.balance)
	}
	assumed := b.unsent.used/b.share - b.unsent.used
	return min(repay(b.balance), max(repay(min(b.balance+assumed, 0)), Interval))
}

// Take spends an admitted claim.
func (b *Bucket) Take(now time.Duration, units float64) (wake bool) { return b.take(now, units, 1) }

// Settle spends what a request cost beyond its claim, which may be negative.
func (b *Bucket) Settle(now time.Duration, units float64) (wake bool) { return b.take(now, units, 0) }

func (b *Bucket) take(now time.Duration, units float64, requests uint64) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spend(now, 0)
	b.spend(now, units/b.shareAt(now))
	b.unsent.used += units
	b.unsent.requests += requests
	return b.touch(now)
}

func (b *Bucket) touch(now time.Duration) (wake bool) {
	b.used = now
	if !b.active {
		b.active, b.since = true, now
	} else if b.alarm <= 0 || b.balance > b.alarm {
		return false
	}
	b.alarm, b.urgent = 0, true
	return true
}
