// Package activity holds what gateway and metering share to tell what a cluster has served, second by second.
package activity

import (
	"math/bits"
	"sync/atomic"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

const (
	// Each doubling of a latency has so many buckets, which puts the middle of one within a sixteenth of all in it.
	stepBits, steps = 3, 8
	longestMicros   = 1<<26 - 1
	buckets         = (26 - stepBits + 1) * steps
)

func bucketOf(took time.Duration) int {
	micros := uint64(min(max(took.Microseconds(), 0), longestMicros))
	shift := max(bits.Len64(micros)-stepBits-1, 0)
	return shift*steps + int(micros>>shift)
}

// middleOf is in microseconds.
func middleOf(bucket uint32) uint32 {
	shift := max(bucket/steps, 1) - 1
	return (bucket-shift*steps)<<shift + 1<<shift/2
}

// Counter counts a gateway's requests. The zero Counter is ready, and safe for concurrent use.
type Counter struct {
	latencies         [buckets]atomic.Uint64
	untimed, failures atomic.Uint64
}

// Count takes a request that has ended.
func (c *Counter) Count(took time.Duration, timed, failed bool) {
	if timed {
		c.latencies[bucketOf(took)].Add(1)
	} else {
		c.untimed.Add(1)
	}
	if failed {
		c.failures.Add(1)
	}
}

// MoveTo gives a second the requests since the last call.
func (c *Counter) MoveTo(second *clusterv1.Second) {
	second.Failures, second.Requests, second.Latencies = c.failures.Swap(0), c.untimed.Swap(0), map[uint32]uint64{}
	for bucket := range c.latencies {
		if count := c.latencies[bucket].Swap(0); count > 0 {
			second.Requests, second.Latencies[uint32(bucket)] = second.Requests+count, count
		}
	}
}
