package lease

import (
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

// Due begins a renewal if it is time for one, and Finish must then follow. The caller names the budget and
// direction. It need not ask again about a bucket that is not active, until that wakes it.
func (b *Bucket) Due(now time.Duration) (_ *clusterv1.Spending, active bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.active && !b.renewing && now-b.used > linger {
		// Anything unsent is from an outage, and the balance still shows it.
		b.active, b.current, b.unsent = false, false, tally{}
	}
	period := Interval
	if b.unsent == (tally{}) {
		period = Term / 2
	}
	if !b.active || b.renewing || !b.urgent && now-b.sent < period {
		return nil, b.active
	}

	b.spend(now, 0)
	b.renewing, b.urgent, b.sent, b.inFlight = true, false, now, b.unsent
	held := &clusterv1.Lease{Issuer: b.issuer, Balance: b.balance, Share: b.shareAt(now)}
	if b.current {
		held.Rate = b.rate
	}
	return &clusterv1.Spending{
		Version: b.terms.Version, Used: b.unsent.used, Throttled: b.unsent.throttled, Requests: b.unsent.requests,
		Micros: uint64(max(now-b.since, 0).Microseconds()), Held: held,
	}, true
}

// Finish takes the answer to a spending. Without a lease the bucket goes on as it was, and reports the same
// again with whatever follows. It reports whether another renewal is already urgent.
func (b *Bucket) Finish(now time.Duration, spending *clusterv1.Spending, lease *clusterv1.Lease) (wake bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.renewing = false; lease.GetShare() <= 0 || spending.Version != b.terms.Version {
		return b.urgent
	}
	b.unsent = tally{b.unsent.used - b.inFlight.used, b.unsent.throttled - b.inFlight.throttled, b.unsent.requests - b.inFlight.requests}
	b.issuer, b.share, b.granted, b.since, b.current = lease.Issuer, lease.Share, now, b.sent, true
	b.setRate(now, lease.Rate)
	b.balance = lease.Balance
	b.spend(now, b.unsent.used/b.share)

	// A pool that is nearly empty has nothing more to give, however soon it is asked.
	if b.alarm = 0; lease.Balance > b.worth(2*Interval) {
		b.alarm = lease.Balance / 2
	}
	b.urgent = b.alarm > 0 && b.balance <= b.alarm
	return b.urgent
}
