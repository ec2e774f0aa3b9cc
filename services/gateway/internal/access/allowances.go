package access

import (
	"hash/maphash"
	"time"
)

// allowances lets each of its subjects fail a burst of times, and then once in each interval. Its memory is fixed,
// so a few subjects share a place.
type allowances struct {
	burst    int
	interval time.Duration
	seed     maphash.Seed
	began    time.Time
	// forgiven is when each place's failures will all be, since began.
	forgiven [1 << 14]time.Duration
}

func newAllowances(burst int, interval time.Duration) *allowances {
	return &allowances{burst: burst, interval: interval, seed: maphash.MakeSeed(), began: time.Now()}
}

type allowance struct {
	*allowances
	place uint64
}

func (a *allowances) of(subject attempt) allowance {
	return allowance{a, maphash.Comparable(a.seed, subject) % uint64(len(a.forgiven))}
}

func (a allowance) spent() bool {
	return a.forgiven[a.place]-time.Since(a.began) > time.Duration(a.burst-1)*a.interval
}

func count(failures int, all ...allowance) {
	for _, a := range all {
		now := time.Since(a.began)
		a.forgiven[a.place] = min(max(a.forgiven[a.place], now)+time.Duration(failures)*a.interval, now+time.Duration(a.burst)*a.interval)
	}
}
