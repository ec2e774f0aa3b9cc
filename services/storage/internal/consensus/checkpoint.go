package consensus

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

const (
	// A view keeps memory and files from being freed, so few are kept, and not for long.
	maxCheckpoints = 4
	checkpointTime = 10 * time.Second
)

var errNoCheckpoint = fault.New(fault.Unavailable, "the replica has not reached the checkpoint, or no longer has it; log another")

// checkpoints holds views of the database by the log index at which they were taken.
type checkpoints struct {
	mu    sync.Mutex
	views map[uint64]*engine.View
}

// Checkpoint logs an entry at which every replica keeps a view of itself, and passes on its index.
func (t *Term) Checkpoint(done func(index uint64, err error)) {
	index := t.lastIndex + 1
	if !t.reshaping {
		t.openCommand()
		t.commands[len(t.commands)-1].Checkpoint = true
	}
	t.Propose(nil, func(err error) { done(index, err) })
}

func (g *Group) keepCheckpoint(index uint64) {
	c := &g.checkpoints
	c.mu.Lock()
	defer c.mu.Unlock()
	// A pass that fails leaves its views behind, and those must not keep out the next pass's.
	if len(c.views) >= maxCheckpoints {
		oldest := slices.Min(slices.Collect(maps.Keys(c.views)))
		c.views[oldest].Close()
		delete(c.views, oldest)
	}
	if view, err := g.host.Engine.View(); err == nil {
		c.views[index] = view
		time.AfterFunc(checkpointTime, func() {
			if view := c.take(index); view != nil {
				view.Close()
			}
		})
	}
}

func (c *checkpoints) take(index uint64) *engine.View {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer delete(c.views, index)
	return c.views[index]
}

func (c *checkpoints) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, view := range c.views {
		view.Close()
	}
	clear(c.views)
}

// TakeCheckpoint returns the view from a checkpoint, once, waiting a while for the log to get there.
// The caller must close it.
func (g *Group) TakeCheckpoint(ctx context.Context, index uint64) (*engine.View, error) {
	for began := time.Now(); g.Applied() < index && ctx.Err() == nil && time.Since(began) < electionTicks*g.host.Tick; {
		time.Sleep(time.Millisecond)
	}
	if view := g.checkpoints.take(index); view != nil {
		return view, nil
	}
	return nil, errNoCheckpoint
}
