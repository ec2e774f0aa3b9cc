package cache

import (
	"context"
	"hash/maphash"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/limits"
)

const (
	// patience is how long gets wait for a strong read, from when it was sent. It goes on without them.
	patience = 500 * time.Millisecond
	// maxFlights bounds the strong reads under way, since they outlive their callers.
	maxFlights = 4096
)

// flight is a strong read under way.
type flight struct {
	origin
	done chan struct{}
	// These are set before done is closed, unless the read fails.
	row  *row
	page *clusterv1.Page
}

// shard lists the flights that may be joined, and whose rows will be kept. Its lock orders the keeping of a
// row among the writes to it.
type shard struct {
	mu     sync.Mutex
	listed map[string]*flight
}

func (c *Cache) shardOf(key string) *shard {
	return &c.shards[maphash.String(c.seed, key)%uint64(len(c.shards))]
}

// board returns a row that has just been kept, or else a flight to wait for, which it may have begun. It
// returns neither if waiting is of no use.
func (r *reading) board(ctx context.Context, source Source) (*row, *flight, error) {
	s := r.shardOf(r.key)
	s.mu.Lock()
	defer s.mu.Unlock()
	if kept := r.lookup(r.Get, r.key); kept != nil {
		return kept, nil, nil
	}
	if f := s.listed[r.key]; f != nil && r.serves(f.origin, r.Get) {
		if r.now()-f.sent >= patience {
			return nil, nil, nil
		}
		if r.fresh(f.origin, r.Get) {
			return nil, f, nil
		}
	}
	if err := r.pay(); err != nil {
		return nil, nil, err
	}
	if r.flights.Add(1) > maxFlights {
		r.flights.Add(-1)
		return nil, nil, nil
	}

	f := &flight{done: make(chan struct{})}
	var settled bool
	if f.origin, settled = r.originFor(r.Get); settled {
		if s.listed == nil {
			s.listed = map[string]*flight{}
		}
		s.listed[r.key] = f
	}
	go r.fly(context.WithoutCancel(ctx), r.key, f, source)
	return nil, f, nil
}

func (c *Cache) fly(ctx context.Context, key string, f *flight, source Source) {
	defer close(f.done)
	defer c.flights.Add(-1)
	ctx, cancel := context.WithTimeout(ctx, limits.RequestTime)
	defer cancel()
	if page, err := source(ctx, f.reach.level()); err == nil {
		if r, err := rowOf(f.origin, page); err == nil {
			f.row, f.page = r, page
		}
	}

	s := c.shardOf(key)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listed[key] != f {
		return
	}
	if delete(s.listed, key); f.row != nil {
		c.rows.Set(key, f.row)
	}
}

// await reports whether a flight has succeeded in time. It leaves the caller half its time for another read.
func (c *Cache) await(ctx context.Context, f *flight) bool {
	wait := f.sent + patience - c.now()
	if deadline, ok := ctx.Deadline(); ok {
		wait = min(wait, time.Until(deadline)/2)
	}
	timer := time.NewTimer(wait)
	defer timer.Stop()
	select {
	case <-f.done:
		return f.row != nil
	case <-timer.C:
	case <-ctx.Done():
	}
	return false
}
