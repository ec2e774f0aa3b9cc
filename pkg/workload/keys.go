package workload

import (
	"math/bits"
	"math/rand/v2"
	"sync"
	"sync/atomic"
)

// Distribution is how keys are chosen.
type Distribution string

// The distributions.
const (
	Uniform Distribution = "uniform"
	// Zipfian makes a few of the first Records keys hot, scattered among the rest.
	Zipfian Distribution = "zipfian"
	// Latest is Zipfian by age: the newest key is the hottest.
	Latest Distribution = "latest"
	// Single always chooses the first key.
	Single Distribution = "single"
)

// scatter is a prime above any number of records, so multiplying by it permutes them.
const scatter = 11400714819323198549

// keys chooses among the keys that exist, and hands out new ones.
type keys struct {
	distribution Distribution
	ranks        zipfian
	// Every key below present has been loaded, or inserted and acknowledged.
	present atomic.Uint64

	mu   sync.Mutex
	next uint64
	// early holds the keys above present whose inserts have been acknowledged.
	early map[uint64]bool
	// failed holds the keys to hand out again, so that no gap lasts.
	failed []uint64
}

func newKeys(distribution Distribution, records uint64) *keys {
	k := &keys{distribution: distribution, ranks: newZipfian(records), next: records, early: map[uint64]bool{}}
	k.present.Store(records)
	return k
}

func (k *keys) choose(random *rand.Rand) uint64 {
	switch k.distribution {
	case Zipfian:
		high, low := bits.Mul64(k.ranks.draw(random), scatter)
		return bits.Rem64(high, low, k.ranks.count)
	case Latest:
		return k.present.Load() - 1 - k.ranks.draw(random)
	case Single:
		return 0
	default:
		return random.Uint64N(k.present.Load())
	}
}

func (k *keys) beginInsert() uint64 {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.failed) > 0 {
		key := k.failed[0]
		k.failed = k.failed[1:]
		return key
	}
	k.next++
	return k.next - 1
}

func (k *keys) endInsert(key uint64, acknowledged bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !acknowledged {
		k.failed = append(k.failed, key)
		return
	}
	k.early[key] = true
	for k.early[k.present.Load()] {
		delete(k.early, k.present.Load())
		k.present.Add(1)
	}
}
