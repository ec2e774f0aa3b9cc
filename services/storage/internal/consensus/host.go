// Package consensus runs a Raft group for each range that a node holds. It replicates commands that
// a leader has already evaluated, and knows nothing of what they mean.
//
// Each group is an actor: tasks posted to it run one at a time, so its state, and its Term's, needs
// no lock. All groups share the node's commit loop and its links.
package consensus

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/metric"
	"golang.org/x/time/rate"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/workers"
	"github.com/hengedb/henge/services/storage/internal/engine"
	"github.com/hengedb/henge/services/storage/internal/peers"
)

// Config sets up a Host.
type Config struct {
	Env     environment.Env
	Engine  *engine.Engine
	Ring    *peers.Ring
	Workers *workers.Pool
	Tick    time.Duration
	// LogBytes is how much log a group keeps for a replica that is down.
	LogBytes int
	// Generation is how long a generation of request ids lasts at least.
	Generation time.Duration
	// PurgeDelay is how long a tombstone is kept at least.
	PurgeDelay time.Duration
	// Transfers limits the bytes that the node sends to replicas that are being filled.
	Transfers *rate.Limiter
	// Lead is called on a group's actor when a Term begins.
	Lead func(*Term) (Leader, error)
}

// Host is safe for concurrent use.
type Host struct {
	Config
	// began is the origin of the monotonic times in this package.
	began time.Time
	// ctx ends when the host closes, and background counts what runs under it.
	ctx        context.Context
	cancel     context.CancelFunc
	background sync.WaitGroup
	// snapshotSlots bounds the snapshots being sent.
	snapshotSlots chan struct{}

	// reconciling is held to start and stop groups, and guards swept.
	reconciling sync.Mutex
	swept       map[uint64][]tokens
	// revision is that of the catalog whose ranges have groups. It is 0 after a descriptor has changed.
	revision atomic.Uint64
	// indexing is held to replace the index, and to change a group's tokens. Actors take it.
	indexing sync.Mutex
	groups   atomic.Pointer[index]
	// peers is replaced, and never changed in place.
	peers atomic.Pointer[map[uint64]*peer]
	// unfit is set while the disk is full or damaged, or a sync has taken longer than an election would.
	unfit atomic.Bool
	// yielding is set while it hands over its leads for that. A full node waits to hear from its peers first:
	// disks often fill together, and one with no space at all could not finish its election.
	yielding atomic.Bool
	// ticksInTouch counts up to Rejoined.
	ticksInTouch atomic.Int32

	terms, snapshots metric.Int64Counter
}

// New returns a host with no groups.
func New(config Config) *Host {
	h := &Host{
		Config: config, began: time.Now(), snapshotSlots: make(chan struct{}, concurrentSnapshots), swept: map[uint64][]tokens{},
		terms:     config.Env.Counter("henge.storage.terms_led", "Times that the node began to lead a range."),
		snapshots: config.Env.Counter("henge.storage.snapshots_installed", "Ranges replaced by a snapshot from their leader."),
	}
	h.ctx, h.cancel = context.WithCancel(context.Background())
	h.groups.Store(&index{})
	h.peers.Store(&map[uint64]*peer{})
	config.Env.Gauge("henge.storage.leaders", "Ranges that the node leads.", func() int64 { leaders, _ := h.Count(); return int64(leaders) })
	config.Env.Gauge("henge.storage.active_replicas", "Replicas whose group is not quiet.", func() int64 { _, active := h.Count(); return int64(active) })
	return h
}

// Receive takes a message from another node. It does not block.
func (h *Host) Receive(message *clusterv1.Raft) {
	if from := (*h.peers.Load())[message.From]; from != nil && !message.Indirect {
		from.heard(message.Clock-h.elapsed(), message.Unfit, message.Full)
	}
	h.relay(message)
	if g := h.find(message.Group); g != nil {
		g.offer(func() { g.receive(message) })
	}
}

// Run keeps time for the groups that are not quiet, until ctx ends.
func (h *Host) Run(ctx context.Context) {
	ticker := time.NewTicker(h.Tick)
	defer ticker.Stop()
	for tick, fullTicks := 0, 0; ; tick++ {
		if fullTicks++; !h.Engine.Full() {
			fullTicks = 0
		}
		yielding := h.Engine.Stalled(electionTicks*h.Tick) || h.Engine.Damaged() || fullTicks > deadTicks
		h.unfit.Store(yielding || fullTicks > 0)
		changed := h.yielding.Swap(yielding) != yielding
		changed = h.watchPeers(tick) || changed
		h.noteRejoining(tick)
		for _, g := range h.Groups() {
			if changed {
				g.Do(g.notePeers)
			}
			// A group that is behind gets one tick, not all that it missed.
			if !g.quiet.Load() && !g.tickPosted.Swap(true) {
				g.Do(g.tick)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// Count returns how many groups this node leads, and how many are not quiet.
func (h *Host) Count() (leaders, active int) {
	for _, g := range h.Groups() {
		if g.leading.Load() {
			leaders++
		}
		if !g.quiet.Load() {
			active++
		}
	}
	return leaders, active
}

// Close stops every group. What they had not answered fails.
func (h *Host) Close() {
	h.reconciling.Lock()
	defer h.reconciling.Unlock()
	h.cancel()
	// A group may split before it stops.
	for stopped := (*index)(nil); stopped != h.groups.Load(); {
		stopped = h.groups.Load()
		for _, g := range *stopped {
			g.stop()
		}
	}
	h.background.Wait()
}

// elapsed is monotonic, in microseconds.
func (h *Host) elapsed() int64 { return time.Since(h.began).Microseconds() }
