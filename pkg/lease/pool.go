package lease

import (
	"math"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// statusMemory is about how far back Status looks.
const statusMemory = 2 * time.Second

// Pool is one limit, as the metering service that owns it keeps it. It is not safe for concurrent use.
type Pool struct {
	reserve
	issuer  uint64
	holders holders
	scaler  scaler

	consumed, throttled flow
}

// NewPool returns a full pool. The issuer is not 0, and differs for each run of a service.
func NewPool(now time.Duration, terms Terms, issuer uint64) *Pool {
	return &Pool{reserve: fullReserve(now, terms), issuer: issuer, scaler: scaler{at: now}}
}

// Change applies another version of the budget.
func (p *Pool) Change(now time.Duration, terms Terms) {
	if terms.Version != p.terms.Version {
		p.change(now, terms)
		p.scaler = scaler{at: now}
	}
}

// Rate is the units a second that the pool allows now.
func (p *Pool) Rate() int64 { return p.rate }

// Adopt carries on from the rate that auto scaling had reached elsewhere. It lowers no pool that is in use.
func (p *Pool) Adopt(now time.Duration, rate int64) {
	if rate < p.rate && p.Leased(now) {
		return
	}
	p.spend(now, 0)
	full := p.balance >= p.worth(p.terms.Burst)
	if p.setRate(now, rate); full {
		p.balance = p.worth(p.terms.Burst)
	}
}

// Renew charges a gateway's spending, and returns its new lease. That is empty for another version of the budget.
func (p *Pool) Renew(now time.Duration, gateway uint64, spending *clusterv1.Spending) *clusterv1.Lease {
	if spending.Version != p.terms.Version {
		return &clusterv1.Lease{}
	}
	recent, held := tally{spending.Used, spending.Throttled, spending.Requests}, spending.Held
	covers := time.Duration(spending.Micros) * time.Microsecond
	if late, foreign := covers > Term, held.GetIssuer() != 0 && held.GetIssuer() != p.issuer; late || foreign {
		p.takeOver(now, held)
	} else {
		p.spend(now, spending.Used)
	}
	if covers > Term {
		part := Interval.Seconds() / covers.Seconds()
		recent = tally{recent.used * part, recent.throttled * part, uint64(float64(recent.requests) * part)}
	}
	p.consumed.add(now, recent.used, statusMemory)
	p.throttled.add(now, recent.throttled, statusMemory)

	p.holders.expire(now)
	h := p.holders.report(now, gateway, recent)
	h.share = p.holders.shareOf(now, h, float64(p.rate))
	h.balance = p.balance - p.holders.unreported(now, h, float64(p.rate))

	// What was refused before the gateway heard of a rise does not call for another.
	if held.GetRate() < p.rate {
		recent.throttled = 0
	}
	p.scaler.observe(recent)
	return &clusterv1.Lease{Issuer: p.issuer, Balance: h.balance, Rate: p.rate, Share: h.share}
}

// takeOver goes by a gateway's own account of a time that the pool did not see. Of a debt it believes only
// the gateway's part, so that an outage is not followed by a blackout.
func (p *Pool) takeOver(now time.Duration, held *clusterv1.Lease) {
	p.Adopt(now, max(p.rate, held.GetRate()))
	p.balance = min(p.balance, max(held.GetBalance(), held.GetBalance()*held.GetShare()))
}

// Leased reports whether any gateway holds a lease.
func (p *Pool) Leased(now time.Duration) bool {
	p.holders.expire(now)
	return len(p.holders) > 0
}

// Status says how the pool stands, apart from its scalings.
func (p *Pool) Status(now time.Duration) *hengev1.PoolStatus {
	p.holders.expire(now)
	current := p.reserve
	current.spend(now, 0)
	return &hengev1.PoolStatus{
		Rate: p.rate, Balance: tenths(current.balance), Gateways: uint32(len(p.holders)),
		Consumed: tenths(p.consumed.rate(now, statusMemory)), Throttled: tenths(p.throttled.rate(now, statusMemory)),
	}
}

func tenths(x float64) float64 { return math.Round(x*10) / 10 }

// flow is a rate in which older amounts count exponentially less.
type flow struct {
	perSecond float64
	at        time.Duration
}

func (f *flow) rate(now, memory time.Duration) float64 {
	return max(f.perSecond, 0) * math.Exp(-float64(now-f.at)/float64(memory))
}

func (f *flow) add(now time.Duration, units float64, memory time.Duration) {
	f.perSecond, f.at = f.rate(now, memory)+units/memory.Seconds(), now
}
