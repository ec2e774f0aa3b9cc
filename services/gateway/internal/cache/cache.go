// Package cache keeps the rows that eventual gets have read, for the tables that ask for it. A row is filled
// by a strong read, lasts for its table's staleness, and goes when a write through this gateway returns.
package cache

import (
	"bytes"
	"context"
	"hash/maphash"
	"sync"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"
	"go.opentelemetry.io/otel/metric"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
)

const (
	// MinBytes is the smallest cache.
	MinBytes = 1 << 20
	// rowOverhead is what a row takes besides its key and record, here and in otter.
	rowOverhead = 256
	// There is a stripe, which takes stripeBytes, for each bytesPerStripe of the cache.
	bytesPerStripe, stripeBytes, maxStripes = 4 << 10, 32, 1 << 20
)

// Cache is safe for concurrent use.
type Cache struct {
	env environment.Env
	// Times are durations since began, which go by the monotonic clock.
	began time.Time
	rows  *otter.Cache[string, *row]

	seed    maphash.Seed
	stripes []stripe
	shards  [64]shard
	flights atomic.Int64

	// tracked says, of each table that has been seen with a cache, whether it has had static columns.
	tracked  atomic.Pointer[map[uint64]bool]
	tracking sync.Mutex

	hits, misses, joined, bypassed metric.Int64Counter
}

// Get asks for one whole row, at ONE or LOCAL_ONE, of a table that has a cache.
type Get struct {
	Table *schema.Table
	Key   []byte
	Level hengev1.Consistency
}

// origin is the circumstances of a strong read, which decide whom its answer serves.
type origin struct {
	// version is the table's, and generation the stripe's.
	version, generation uint64
	sent                time.Duration
	reach               reach
}

// row is immutable.
type row struct {
	origin
	// record is nil if there is no such row.
	record []byte
	// expiry is that of the first cell to expire, in microseconds since 1970, or 0.
	expiry int64
}

// New returns a cache that takes at most that many bytes, which are MinBytes or more.
func New(env environment.Env, size int64) *Cache {
	c := &Cache{
		env: env, began: time.Now(), seed: maphash.MakeSeed(), stripes: make([]stripe, min(size/bytesPerStripe, maxStripes)),
		hits:     env.Counter("henge.gateway.cache.hits", "Gets that were answered from the read cache."),
		misses:   env.Counter("henge.gateway.cache.misses", "Gets for which the read cache made a strong read."),
		joined:   env.Counter("henge.gateway.cache.joined", "Gets that waited for another's strong read."),
		bypassed: env.Counter("henge.gateway.cache.bypassed", "Gets that were read uncached, since a strong read failed or was slow."),
	}
	c.tracked.Store(&map[uint64]bool{})
	evictions := env.Counter("henge.gateway.cache.evictions", "Rows that the read cache gave up for lack of room.")
	c.rows = otter.Must(&otter.Options[string, *row]{
		MaximumWeight: uint64(size) - uint64(len(c.stripes)*stripeBytes),
		// An allocation is rounded up by about an eighth at most.
		Weigher: func(key string, r *row) uint32 { return uint32(rowOverhead + len(key) + len(key)/8 + cap(r.record)) },
		// Whoever adds a row makes room for it, so that eviction cannot fall behind.
		Executor: func(work func()) { work() },
		OnDeletion: func(deleted otter.DeletionEvent[string, *row]) {
			if deleted.WasEvicted() {
				evictions.Add(context.Background(), 1)
			}
		},
	})
	env.Gauge("henge.gateway.cache.bytes", "Memory that the read cache's rows take.", func() int64 { return int64(c.rows.WeightedSize()) })
	return c
}

func (c *Cache) now() time.Duration { return time.Since(c.began) }

// lookup returns the row that answers a get, if one is kept.
func (c *Cache) lookup(get Get, key string) *row {
	if r, ok := c.rows.GetIfPresent(key); ok && c.serves(r.origin, get) && c.fresh(r.origin, get) && !c.expired(r) {
		return r
	}
	return nil
}

func (c *Cache) serves(o origin, get Get) bool {
	return o.version == get.Table.Version && o.reach >= leastReach(get) && o.generation == c.stripeOf(get.Key).generation.Load()
}

func (c *Cache) fresh(o origin, get Get) bool {
	return c.now()-o.sent < time.Duration(get.Table.Definition.Cache.GetStalenessMillis())*time.Millisecond
}

func (c *Cache) expired(r *row) bool { return r.expiry != 0 && r.expiry <= c.env.Now().UnixMicro() }

// rowOf copies, since a page may share the memory of a whole batch of answers.
func rowOf(o origin, page *clusterv1.Page) (*row, error) {
	r := &row{origin: o}
	if len(page.GetRows()) == 0 {
		return r, nil
	}
	r.record = bytes.Clone(page.Rows[0].Record)
	live, err := record.Decode(r.record)
	r.expiry = live.NextExpiry(0)
	return r, err
}

func (r *row) page(key []byte) *clusterv1.Page {
	if r.record == nil {
		return nil
	}
	return &clusterv1.Page{Rows: []*clusterv1.Entry{{Key: key, Record: r.record}}}
}
