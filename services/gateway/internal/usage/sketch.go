package usage

import (
	"cmp"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/keys"
)

const setWidth, maxSets = 8, 32

// sketch finds a table's heaviest partitions. A token picks one of its sets, and each set runs
// Space-Saving: a new key takes the lightest counter, and inherits its weight. So a key with over an
// eighth of its set's traffic is always there. Sets are small enough to search, which needs no heap.
type sketch struct {
	// sets has a power of two.
	sets  []set
	total sums
}

type set struct {
	tokens [setWidth]int64
	// weights include what was inherited. A counter that is not in use has none.
	weights  [setWidth]capacity.Halves
	counters [setWidth]counter
}

// counter holds only what its own key has done since it took it, so it never overstates.
type counter struct {
	cost      capacity.Cost
	throttled int64
	key       shortKey
}

// weigh counts a throttled request as one unit, so that a key which gets nothing through still shows.
func weigh(cost capacity.Cost, throttled int64) capacity.Halves {
	return cost.Read + cost.Write + capacity.Halves(throttled)*capacity.Unit
}

func newSketch() *sketch { return &sketch{sets: make([]set, 1)} }

func (s *sketch) setOf(token int64) *set { return &s.sets[token&int64(len(s.sets)-1)] }

// add reports whether it took a set's last free counter, or another key's.
func (s *sketch) add(partition []byte, more sums) (full bool) {
	_, token, _ := keys.Locate(partition)
	in := s.setOf(token)
	i := slices.Index(in.tokens[:], token)
	if i < 0 || in.weights[i] == 0 {
		i = in.lightest()
		full = in.weights[i] > 0 || i == setWidth-1
		in.tokens[i], in.counters[i].cost, in.counters[i].throttled = token, capacity.Cost{}, 0
		in.counters[i].key.set(keys.PartitionKey(partition))
	}
	c := &in.counters[i]
	c.cost, c.throttled = c.cost.Plus(more.cost), c.throttled+more.throttled
	in.weights[i] += weigh(more.cost, more.throttled)
	return full
}

func (s *set) lightest() (i int) {
	for j, least := 1, s.weights[0]; j < setWidth; j++ {
		if s.weights[j] < least {
			i, least = j, s.weights[j]
		}
	}
	return i
}

// grow splits each set in two.
func (s *sketch) grow() {
	old := s.sets
	s.sets = make([]set, 2*len(old))
	for n := range old {
		for i, token := range old[n].tokens {
			if weight := old[n].weights[i]; weight > 0 {
				to := s.setOf(token)
				free := to.lightest()
				to.tokens[free], to.weights[free], to.counters[free] = token, weight, old[n].counters[i]
			}
		}
	}
}

// hottest returns the heaviest keys, in order.
func (s *sketch) hottest(most int) (hottest []*clusterv1.KeyHeat) {
	type entry struct {
		token int64
		*counter
	}
	var entries []entry
	for n := range s.sets {
		for i, token := range s.sets[n].tokens {
			if s.sets[n].weights[i] > 0 {
				entries = append(entries, entry{token, &s.sets[n].counters[i]})
			}
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(weigh(b.cost, b.throttled), weigh(a.cost, a.throttled)) })
	for _, e := range entries[:min(most, len(entries))] {
		hottest = append(hottest, &clusterv1.KeyHeat{Token: e.token, Key: e.key.String(), ReadHalves: int64(e.cost.Read), WriteHalves: int64(e.cost.Write), Throttled: e.throttled})
	}
	return hottest
}
