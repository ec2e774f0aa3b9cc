package lease

import (
	"math"
	"time"
)

const (
	// maxRise bounds one step, since a client that retries at once makes demand look far larger than it is.
	maxRise = 4
	// window is the time over which load is averaged.
	windowSteps = 4
	window      = windowSteps * Step
	// The rate stays as it is while the load is between these multiples of its target.
	lowLoad, highLoad = 0.75, 1.2
	// certainty is by how many standard deviations a load must be high, so that a few requests that happen to
	// come together raise nothing.
	certainty = 3
	// maxDoublings bounds how much the hold is lengthened.
	maxDoublings = 3
)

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

// period is the load over some time.
type period struct {
	tally
	length time.Duration
}

func (p *period) extend(by period) {
	p.used, p.throttled, p.requests, p.length = p.used+by.used, p.throttled+by.throttled, p.requests+by.requests, p.length+by.length
}

func (p *period) mean() float64 { return max(p.used, 0) / max(p.length, Step).Seconds() }

// scaler is what auto scaling remembers.
type scaler struct {
	// step is the load since at, and steps that of the last few.
	at    time.Duration
	step  period
	steps [windowSteps]period
	// high is the time since the load became high.
	high period
	// low is how long the load has been low, and peak its highest mean in that time.
	low  time.Duration
	peak float64
	// fell is when the rate last changed, if that was a fall, and otherwise 0.
	fell      time.Duration
	doublings int
}

func (s *scaler) observe(recent tally) { s.step.extend(period{tally: recent}) }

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
	s.changed(now, cause, p.terms.Hold)
	return d, true
}

// judge returns the demand that the rate should be fitted to, or no cause.
func (s *scaler) judge(r *reserve, step period) (demand float64, cause Cause) {
	second, target := r.worth(time.Second), r.terms.Target
	high := s.staysHigh(step, second*min(target*highLoad, (1+target)/2))
	low := s.staysLow(step, second*target*lowLoad, r.terms.Hold<<s.doublings)
	switch {
	case step.throttled > 0 && r.balance < second, r.balance < -second:
		// Debt throttles whatever the load, so it counts as demand.
		s.low, s.peak = 0, 0
		return step.mean() + step.throttled/max(step.length, Step).Seconds() + max(-r.balance, 0)/window.Seconds(), Throttling
	case high:
		return s.high.mean(), HighLoad
	case low:
		return s.peak, LowLoad
	default:
		return 0, ""
	}
}

// staysHigh needs one window of heavy traffic to be sure, and longer of light traffic.
func (s *scaler) staysHigh(step period, threshold float64) bool {
	if s.high.extend(step); s.high.mean() <= threshold {
		s.high = period{}
	}
	return s.high.length >= window && s.high.requests > 0 && s.high.mean()*(1-certainty/math.Sqrt(float64(s.high.requests))) > threshold
}

func (s *scaler) staysLow(step period, threshold float64, hold time.Duration) bool {
	var recent period
	for _, earlier := range s.steps {
		recent.extend(earlier)
	}
	if recent.mean() >= threshold {
		s.low, s.peak = 0, 0
		return false
	}
	// The first means still hold some of the load that has gone.
	if s.low += step.length; s.low >= window {
		s.peak = max(s.peak, recent.mean())
	}
	return s.low >= max(hold, window)
}

// changed doubles the hold if a fall has proved too hasty, and restores it if one has stood.
func (s *scaler) changed(now time.Duration, cause Cause, hold time.Duration) {
	switch stood := now-s.fell > 2*(max(hold, window)<<s.doublings); {
	case s.fell > 0 && stood:
		s.doublings = 0
	case s.fell > 0 && cause != LowLoad:
		s.doublings = min(s.doublings+1, maxDoublings)
	}
	if s.high, s.low, s.peak, s.fell = (period{}), 0, 0, 0; cause == LowLoad {
		s.fell = now
	}
}
