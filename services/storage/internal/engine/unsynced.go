package engine

import (
	"context"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

// unsynced is the batch that Pebble may already show to readers, but has not yet synced.
type unsynced struct {
	// merged has a bit set for each key that the batch merges into, and by chance for a few others.
	merged [64]uint64
	synced chan struct{}
	began  time.Time
}

func (u *unsynced) bit(key []byte) (word *uint64, bit uint64) {
	hash := xxhash.Sum64(key)
	return &u.merged[hash>>6%64], 1 << (hash % 64)
}

func (u *unsynced) add(key []byte) {
	word, bit := u.bit(key)
	*word |= bit
}

// Stalled reports whether a sync has been going on for longer than patience.
func (e *Engine) Stalled(patience time.Duration) bool {
	u := e.commits.unsynced.Load()
	return u != nil && time.Since(u.began) > patience
}

// AwaitSynced returns once entries that have been fetched would survive a loss of power. Until then
// two replicas could agree on a write, and both forget it.
func (e *Engine) AwaitSynced(ctx context.Context, entries []*clusterv1.Entry) error {
	u := e.commits.unsynced.Load()
	for i := 0; u != nil && i < len(entries); i++ {
		if word, bit := u.bit(entries[i].Key); *word&bit != 0 {
			select {
			case <-u.synced:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	return nil
}
