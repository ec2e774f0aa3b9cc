package lease

import (
	"math"
	"time"
)

// maxRise bounds one step, since a client that retries at once makes demand look far larger than it is.
const maxRise = 4

// Cause is why a rate changed.
type Cause string

// The causes.
const (
	Throttling Cause = "throttling"
	HighLoad   Cause = "high_load"
	LowLoad    Cause = "low_load"
)

// Decision is a change of rate, for a demand in units a second.
type Decision struct {
	From, To int64
	Demand   float64
	Cause    Cause
}

// Scale is called every Step, and reports whether it changed the rate.
func (p *Pool) Scale(now time.Duration) (Decision, bool) {
	if p.terms.Min == p.terms.Max {
		return Decision{}, false
	}
	s := &p.scaler
	step := period{s.step.tally, now - s.at}
	if step.length > Term {
		// A time in which nobody watched the load does not show that it was low.
		*s = scaler{at: now}
		return Decision{}, false
	}
	s.at, s.step = now, period{}
	copy(s.steps[:], s.steps[1:])
	s.steps[windowSteps-1] = step

	current := p.reserve
	current.spend(now, 0)
	demand, cause := s.judge(&current, step)
	wanted := int64(math.Ceil(min(demand/p.terms.Target, float64(maxRise*p.rate))))
	d := Decision{From: p.rate, To: max(p.terms.Min, min(wanted, p.terms.Max)), Demand: tenths(demand), Cause: cause}
	if cause == "" || d.To == d.From || (d.To < d.From) != (cause == LowLoad) {
		return Decision{}, false
	}
	p.setRate(now, d.To)
	s.changed(now, cause, s.hold(&current))
	return d, true
}
