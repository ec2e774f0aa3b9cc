package cache

import (
	"hash/maphash"
	"maps"
	"sync/atomic"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/schema"
)

const (
	// landingTime is how long a write of unknown outcome is expected to be on its way, at most.
	landingTime = limits.RequestTime + 5*time.Second
	// spreadingTime is the same for a tunable write, to the replicas that its level did not wait for.
	spreadingTime = time.Minute
)

// reach is how many replicas of a tunable table a strong read asks. On an ordered one, all are linearizable.
type reach uint8

const (
	localQuorum reach = iota
	wholeQuorum
	everyReplica
)

func (r reach) level() hengev1.Consistency {
	return [...]hengev1.Consistency{hengev1.Consistency_CONSISTENCY_LOCAL_QUORUM, hengev1.Consistency_CONSISTENCY_QUORUM, hengev1.Consistency_CONSISTENCY_ALL}[r]
}

func leastReach(get Get) reach {
	if get.Level == hengev1.Consistency_CONSISTENCY_LOCAL_ONE && !get.Table.Ordered() {
		return localQuorum
	}
	return wholeQuorum
}

// stripe remembers writes to the partitions that hash to it. Sharing one only costs them reads.
type stripe struct {
	// generation counts the writes that may have changed several rows.
	generation atomic.Uint64
	// Until these times a write may yet land, and may be missed by a read of each lesser reach.
	landing  atomic.Int64
	missedBy [everyReplica]atomic.Int64
}

func (c *Cache) stripeOf(key []byte) *stripe {
	partition, _ := keys.PartitionOf(key)
	return &c.stripes[maphash.Bytes(c.seed, partition)%uint64(len(c.stripes))]
}

// originFor says how a get's row is to be read now, and whether the answer may serve others.
func (c *Cache) originFor(get Get) (o origin, settled bool) {
	// The generation is read first and written last, so one that is current comes with its write's marks.
	s := c.stripeOf(get.Key)
	o = origin{version: get.Table.Version, generation: s.generation.Load(), sent: c.now(), reach: leastReach(get)}
	for o.reach < everyReplica && int64(o.sent) < s.missedBy[o.reach].Load() {
		o.reach++
	}
	return o, int64(o.sent) >= s.landing.Load()
}

// Track must be given each definition before a request uses it. A table that has had a cache stays tracked,
// since a write and a get may go by different definitions.
func (c *Cache) Track(table *schema.Table) {
	c.tracking.Lock()
	defer c.tracking.Unlock()
	tracked := *c.tracked.Load()
	if statics, known := tracked[table.Id]; known && !statics && table.HasStatics || !known && table.Definition.Cache != nil {
		next := maps.Clone(tracked)
		next[table.Id] = table.HasStatics
		c.tracked.Store(&next)
	}
}

// Wrote must be told of a write to a span of one partition, however it has ended, before its caller is.
func (c *Cache) Wrote(span *clusterv1.Span, level hengev1.Consistency, failure error) {
	table, _, _ := keys.Locate(span.Start)
	statics, tracked := (*c.tracked.Load())[table]
	if !tracked {
		return
	}
	s := c.stripeOf(span.Start)
	s.mark(c.now(), keys.KindOf(span.Start) == keys.TunableRows, level, fault.Is(failure, fault.OutcomeUnknown, fault.Timeout, fault.Internal))
	// Static cells show in every row of their partition.
	if statics || !keys.IsNext(span.Start, span.End) {
		s.generation.Add(1)
		return
	}
	key := string(span.Start)
	shard := c.shardOf(key)
	shard.mu.Lock()
	defer shard.mu.Unlock()
	delete(shard.listed, key)
	c.rows.Invalidate(key)
}

// mark notes which strong reads could miss a write. The gateway does not know how a keyspace is replicated,
// so it takes each to be in several datacenters, with any number of replicas.
func (s *stripe) mark(now time.Duration, tunable bool, level hengev1.Consistency, unknown bool) {
	// At ANY, a hint may be the only copy.
	if unknown || tunable && level == hengev1.Consistency_CONSISTENCY_ANY {
		s.landing.Store(int64(now + landingTime))
	}
	if !tunable {
		return
	}
	for r := range everyReplica {
		if unknown || !r.meets(level) {
			s.missedBy[r].Store(int64(now + spreadingTime))
		}
	}
}

// meets reports whether a read must ask a replica that has acknowledged a write at that level.
func (r reach) meets(write hengev1.Consistency) bool {
	switch write {
	case hengev1.Consistency_CONSISTENCY_ALL, hengev1.Consistency_CONSISTENCY_EACH_QUORUM:
		return true
	case hengev1.Consistency_CONSISTENCY_QUORUM, hengev1.Consistency_CONSISTENCY_SERIAL:
		return r == wholeQuorum
	case hengev1.Consistency_CONSISTENCY_LOCAL_QUORUM:
		return r == localQuorum
	default:
		return false
	}
}
