package faults

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/hengedb/henge/test/cluster"
)

// silentTicks is how long a real link hears nothing before it goes down, and fails what it carries.
const silentTicks = 20

// weather carries every packet according to the rules in force, and keeps the contract of a link:
// a sender gets one answer, by its deadline, and is never told "refused" of a request that arrives.
type weather struct {
	network *cluster.Network
	tick    time.Duration
	// late counts the packets that are held or delayed.
	late sync.WaitGroup

	mu     sync.Mutex
	rules  []*rule
	random *rand.Rand
}

func newWeather(network *cluster.Network, tick time.Duration, random *rand.Rand) *weather {
	w := &weather{network: network, tick: tick, random: random}
	network.Intercept(w.send)
	return w
}

// end waits for the late packets, once no rule is left.
func (w *weather) end() {
	w.network.Heal()
	w.late.Wait()
}

func (w *weather) add(r rule) (remove func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.rules = append(w.rules, &r)
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.rules = slices.DeleteFunc(w.rules, func(other *rule) bool { return other == &r })
	}
}

// judge counts a packet that will be late before it lets go of the rules, so that end misses none.
func (w *weather) judge(p packet) (f fate) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, r := range w.rules {
		f = f.and((*r)(p, w.random))
	}
	if f != (fate{}) {
		w.late.Add(1)
	}
	return f
}

// carry calls disturbed, unless the packet arrives at once, and then arrive, unless it is dropped.
func (w *weather) carry(p packet, disturbed func(), arrive func(fate)) {
	f := w.judge(p)
	if f == (fate{}) {
		arrive(f)
		return
	}
	disturbed()
	switch {
	case f.drop:
		w.late.Done()
	case f.held != nil:
		context.AfterFunc(f.held, func() {
			defer w.late.Done()
			w.carry(p, disturbed, arrive)
		})
	default:
		time.AfterFunc(f.delay, func() {
			defer w.late.Done()
			arrive(f)
		})
	}
}

func (w *weather) send(m cluster.Message) {
	e := &exchange{Message: m, weather: w}
	if deadline, ok := m.Deadline(); ok {
		e.allowed = max(time.Until(deadline), w.tick)
	}
	w.carry(packet{from: m.From, to: m.To, request: m.Request}, e.disturbed, e.deliver)
}
