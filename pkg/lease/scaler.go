package lease

import (
	"math"
	"time"
)

const (
	// window is the time over which load is averaged.
	windowSteps = 4
	window      = windowSteps * Step
	// fading is how long after a load has gone a mean may still hold some of it, since reports lag.
	fading = window + Step
	// The rate stays as it is while the load is between these multiples of its target.
	lowLoad, highLoad = 0.75, 1.2
	// certainty is by how many standard deviations a load must be high, so that a few requests that happen to
	// come together raise nothing.
	certainty = 3
	// A lull among few requests says little, so a hold lasts for as long as this many would take, up to maxLull.
	lullRequests = 100
	maxLull      = time.Minute
	// maxDoublings bounds how much the hold is lengthened.
	maxDoublings = 3
)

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
	// cost is what a request has lately cost.
	cost float64
}

func (s *scaler) observe(recent tally) {
	if s.step.extend(period{tally: recent}); recent.requests > 0 && recent.used > 0 {
		count := float64(recent.requests)
		s.cost += (recent.used/count - s.cost) * count / (count + 10)
	}
}

// hold returns how long the load must stay low before the rate falls.
func (s *scaler) hold(r *reserve) time.Duration {
	lull := min(lullRequests*s.cost/(float64(r.rate)*r.terms.Target), maxLull.Seconds())
	return max(r.terms.Hold, fading, time.Duration(lull*float64(time.Second))) << s.doublings
}

// judge returns the demand that the rate should be fitted to, or no cause.
func (s *scaler) judge(r *reserve, step period) (demand float64, cause Cause) {
	second, target := r.worth(time.Second), r.terms.Target
	high := s.staysHigh(step, second*min(target*highLoad, (1+target)/2))
	low := s.staysLow(step, second*target*lowLoad, s.hold(r))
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
	if s.low += step.length; s.low >= fading {
		s.peak = max(s.peak, recent.mean())
	}
	return s.low >= hold
}

// changed doubles the hold if a fall has proved too hasty, and restores it if one has stood.
func (s *scaler) changed(now time.Duration, cause Cause, hold time.Duration) {
	switch stood := now-s.fell > 2*hold; {
	case s.fell > 0 && stood:
		s.doublings = 0
	case s.fell > 0 && cause != LowLoad:
		s.doublings = min(s.doublings+1, maxDoublings)
	}
	if s.high, s.low, s.peak, s.fell = (period{}), 0, 0, 0; cause == LowLoad {
		s.fell = now
	}
}
