// Package consensus runs a Raft group for each range that a node holds. It replicates commands that
// a leader has already evaluated, and knows nothing of what they mean.
//
// Each group is an actor: tasks posted to it run one at a time, so its state, and its Term's, needs
// no lock. All groups share the node's commit loop and its links.
package consensus

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/metric"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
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

	// changing is held to replace the maps, which are never changed in place.
	changing sync.Mutex
	groups   atomic.Pointer[map[groupID]*Group]
	peers    atomic.Pointer[map[uint64]*peer]
	// revision is that of the catalog whose ranges have groups.
	revision atomic.Uint64
	// stalled is set while a sync has taken longer than an election would.
	stalled atomic.Bool

	terms, snapshots metric.Int64Counter
}

type groupID struct {
	keyspace, id uint64
}

// New returns a host with no groups.
func New(config Config) *Host {
	h := &Host{
		Config: config, began: time.Now(), snapshotSlots: make(chan struct{}, concurrentSnapshots),
		terms:     config.Env.Counter("henge.storage.terms_led", "Times that the node began to lead a range."),
		snapshots: config.Env.Counter("henge.storage.snapshots_installed", "Ranges replaced by a snapshot from their leader."),
	}
	h.ctx, h.cancel = context.WithCancel(context.Background())
	h.groups.Store(&map[groupID]*Group{})
	h.peers.Store(&map[uint64]*peer{})
	config.Env.Gauge("henge.storage.leaders", "Ranges that the node leads.", func() int64 { leaders, _ := h.Count(); return int64(leaders) })
	config.Env.Gauge("henge.storage.active_replicas", "Replicas whose group is not quiet.", func() int64 { _, active := h.Count(); return int64(active) })
	return h
}

// Reconcile starts a group for each range that the catalog gives the node, and stops and deletes
// those of dropped keyspaces.
func (h *Host) Reconcile() error {
	if h.revision.Load() >= h.Ring.Catalog.Current().Revision() {
		return nil
	}
	h.changing.Lock()
	defer h.changing.Unlock()
	snapshot := h.Ring.Catalog.Current()
	if h.ctx.Err() != nil || h.revision.Load() >= snapshot.Revision() {
		return nil
	}

	groups := maps.Clone(*h.groups.Load())
	maps.DeleteFunc(groups, func(id groupID, g *Group) bool {
		if snapshot.KeyspaceDropped(id.keyspace) {
			g.stop()
		}
		return snapshot.KeyspaceDropped(id.keyspace)
	})
	h.meet(h.Ring.Neighbours(snapshot))
	for _, keyspace := range snapshot.Keyspaces {
		for _, held := range keyspace.Ranges {
			if id := (groupID{keyspace.Id, held.Id}); groups[id] == nil && catalog.Holds(held, h.Ring.Self) {
				g, err := openGroup(h, id, held)
				if err != nil {
					return fmt.Errorf("open range %d of keyspace %s: %w", held.Id, keyspace.Name, err)
				}
				groups[id] = g
			}
		}
	}
	h.groups.Store(&groups)
	h.revision.Store(snapshot.Revision())
	return h.Engine.Drop(engine.RaftTag, snapshot.KeyspaceDropped)
}

// Group returns this node's replica of the range that holds a key, or nil.
func (h *Host) Group(key []byte) *Group {
	keyspace, held := h.Ring.Catalog.Current().RangeOf(key)
	return h.find(groupID{keyspace, held.GetId()})
}

func (h *Host) find(id groupID) *Group { return (*h.groups.Load())[id] }

// Receive takes a message from another node. It does not block.
func (h *Host) Receive(message *clusterv1.Raft) {
	if from := (*h.peers.Load())[message.From]; from != nil {
		from.heard(message.Clock-h.elapsed(), message.Stalled)
	}
	if g := h.find(groupID{message.Group.GetKeyspace(), message.Group.GetRange()}); g != nil {
		g.offer(func() { g.receive(message) })
	}
}

// Run keeps time for the groups that are not quiet, until ctx ends.
func (h *Host) Run(ctx context.Context) {
	ticker := time.NewTicker(h.Tick)
	defer ticker.Stop()
	for tick := 0; ; tick++ {
		h.stalled.Store(h.Engine.Stalled(electionTicks * h.Tick))
		changed := h.watchPeers(tick)
		for _, g := range *h.groups.Load() {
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
	for _, g := range *h.groups.Load() {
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
	h.changing.Lock()
	defer h.changing.Unlock()
	h.cancel()
	for _, g := range *h.groups.Load() {
		g.stop()
	}
	h.background.Wait()
}

// elapsed is monotonic, in microseconds.
func (h *Host) elapsed() int64 { return time.Since(h.began).Microseconds() }
