package lease

import (
	"slices"
	"time"
)

const (
	// demandMemory is about how far back a gateway's demand is measured.
	demandMemory = 500 * time.Millisecond
	// headroom lets a gateway's load vary between renewals.
	headroom = 1.25
	// floor is the part of an even share that a gateway gets without asking.
	floor = 0.1
)

// holder is a gateway, with the lease that it was last given.
type holder struct {
	gateway        uint64
	renewed        time.Duration
	used, demand   flow
	balance, share float64
}

type holders []*holder

func (hs *holders) expire(now time.Duration) {
	*hs = slices.DeleteFunc(*hs, func(h *holder) bool { return now-h.renewed > Term })
}

func (hs *holders) report(now time.Duration, gateway uint64, recent tally) *holder {
	i := slices.IndexFunc(*hs, func(h *holder) bool { return h.gateway == gateway })
	if i < 0 {
		i, *hs = len(*hs), append(*hs, &holder{gateway: gateway})
	}
	h := (*hs)[i]
	h.renewed = now
	h.used.add(now, recent.used, demandMemory)
	h.demand.add(now, recent.used+recent.throttled, demandMemory)
	return h
}

// shareOf is max-min fair: those who want less than an even share get what they want, and the others
// split the rest. What nobody wants is split among all.
func (hs holders) shareOf(now time.Duration, of *holder, rate float64) float64 {
	count := float64(len(hs))
	want := func(h *holder) float64 { return max(h.demand.rate(now, demandMemory)*headroom/rate, floor/count) }
	wants := make([]float64, 0, 16)
	for _, h := range hs {
		wants = append(wants, want(h))
	}
	slices.Sort(wants)
	left := 1.0
	for i, wanted := range wants {
		if even := left / (count - float64(i)); wanted >= even {
			return min(want(of), even)
		}
		left -= wanted
	}
	return min(want(of)+left/count, 1)
}

// unreported estimates what the other gateways have spent since they renewed. Without it, one that always
// renews just before the others would be given their units again.
func (hs holders) unreported(now time.Duration, except *holder, rate float64) (units float64) {
	for _, h := range hs {
		if h != except {
			// One that has been silent for longer had nothing to report.
			age := min(now-h.renewed, Interval).Seconds()
			allowed := max(h.balance+rate*age, 0) * h.share
			units += min(h.used.rate(now, demandMemory)*age, allowed)
		}
	}
	return units
}
