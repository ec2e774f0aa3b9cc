package engine

import (
	"context"
	"log/slog"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"go.opentelemetry.io/otel/metric"

	"github.com/hengedb/henge/pkg/batching"
	"github.com/hengedb/henge/pkg/environment"
)

const maxNominated = 256

// collapser rewrites a much-updated key as one value, so that reads stop merging its history.
type collapser struct {
	log       *slog.Logger
	collapsed metric.Int64Counter
	queue     *batching.Queue[string]

	mu        sync.Mutex
	nominated map[string]bool
}

func newCollapser(env environment.Env) *collapser {
	return &collapser{
		log:       env.Log,
		collapsed: env.Counter("henge.storage.collapsed_rows", "Much-updated rows rewritten as one value."),
		queue:     batching.NewQueue[string](),
		nominated: map[string]bool{},
	}
}

// nominate may ignore the key: the next read of it will ask again.
func (c *collapser) nominate(key []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.nominated) < maxNominated && !c.nominated[string(key)] {
		c.nominated[string(key)] = true
		c.queue.Push(string(key), 0)
	}
}

func (c *collapser) run(db *pebble.DB, locks *stripes) {
	for {
		nominees, _ := c.queue.Take(0)
		if len(nominees) == 0 {
			return
		}
		for _, key := range nominees {
			if err := collapse(db, locks, []byte(key)); err != nil {
				c.log.Error("rewriting a row failed", "error", WithoutKeys(err))
			}
			c.collapsed.Add(context.Background(), 1)
			c.mu.Lock()
			delete(c.nominated, key)
			c.mu.Unlock()
		}
	}
}

// collapse needs no sync: if the rewrite is lost, the operands are still there.
func collapse(db *pebble.DB, locks *stripes, key []byte) error {
	return locks.exclusive(key, func() error {
		merged, err := get(db, key)
		if merged == nil || err != nil {
			return err
		}
		return db.Set(key, merged, pebble.NoSync)
	})
}
