package consensus

import (
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/raft/v3"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/quorum"
	"github.com/hengedb/henge/services/storage/internal/activity"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

const (
	electionTicks = 10
	// maxMailbox bounds the Raft messages that wait for a group whose disk is stuck.
	maxMailbox = 4096
)

// ErrNotLeader refuses a request that was not begun. It goes with a Redirect.
var ErrNotLeader = fault.New(fault.Unavailable, "this replica does not lead its range; retry")

// Group is this node's replica of one range.
type Group struct {
	host *Host
	id   groupID
	// self is this replica's id.
	self uint64

	// These may be used from any goroutine.
	Activity                          *activity.Log
	shape                             atomic.Pointer[Shape]
	notes                             atomic.Pointer[clusterv1.Notes]
	logged, applied                   atomic.Uint64
	appliedTime                       atomic.Int64
	quiet, tickPosted, leading, ended atomic.Bool
	incoming                          incoming
	checkpoints                       checkpoints
	// admitting is shared by tunable writes, and held alone to change the shape or end the group.
	admitting sync.RWMutex

	mu      sync.Mutex
	mailbox []func()
	running bool

	// The rest belongs to the actor.
	raw     *raft.RawNode
	log     *log
	stopped bool
	// vote, role and lead are as of the last Ready.
	vote *clusterv1.Vote
	role raft.StateType
	lead uint64
	// stranger is the last replica heard from that is newer than the descriptor. It may be the leader.
	stranger *clusterv1.Replica
	state    *clusterv1.GroupState
	// generationSeen is when this replica learned of the current generation.
	generationSeen time.Time
	// reshapedAt is a log index by which the descriptor was as it is.
	reshapedAt uint64
	// term is set while this replica leads, and has applied all that came before.
	term *Term
	// lastRound numbers the rounds that confirm leadership.
	lastRound uint64

	appends  appends
	outgoing outgoing
	pace     pace
	staged   *staged
	traces   traces
}

func openGroup(h *Host, id groupID) (*Group, error) {
	g := &Group{host: h, id: id, generationSeen: time.Now(), Activity: activity.New(h.PurgeDelay)}
	g.checkpoints.views, g.pace.declined = map[uint64]*engine.View{}, map[uint64]bool{}
	if err := g.load(); err != nil {
		return nil, err
	}
	var err error
	g.raw, err = raft.NewRawNode(&raft.Config{
		ID: g.self, Storage: raftStorage{g.log, g}, Applied: g.state.Index,
		ElectionTick: electionTicks, HeartbeatTick: 1, PreVote: true, CheckQuorum: true,
		// A replica that is leaving can be elected with its own removal in its log.
		StepDownOnRemoval: true,
		// A command was evaluated against its proposer's state, so no other leader may take it.
		DisableProposalForwarding: true,
		AsyncStorageWrites:        true,
		MaxSizePerMsg:             maxCommandBytes, MaxCommittedSizePerReady: 4 * maxCommandBytes,
		MaxInflightMsgs: 256, MaxInflightBytes: 4 * maxCommandBytes,
		Logger: raftLogger{h.Env.Log.With(slog.Uint64("keyspace", id.keyspace), slog.Uint64("range", id.id))},
	})
	return g, err
}

// Keyspace returns the id of the range's keyspace.
func (g *Group) Keyspace() uint64 { return g.id.keyspace }

// Leading reports whether this replica has a Term.
func (g *Group) Leading() bool { return g.leading.Load() }

// Applied returns the last log index that this replica has applied: 0 until it has had a snapshot, if it
// was not there when the range began.
func (g *Group) Applied() uint64 { return g.applied.Load() }

// AppliedAll is Applied, and reports whether that includes every entry that this replica had acknowledged
// before the call.
func (g *Group) AppliedAll() (applied uint64, all bool) {
	logged := g.logged.Load()
	applied = g.Applied()
	return applied, applied >= logged
}

// AppliedTime returns the range's time as of the last entry that this replica has applied.
func (g *Group) AppliedTime() int64 { return g.appliedTime.Load() }

// Do runs a task on the actor, after those posted before it. It does not block.
func (g *Group) Do(task func()) {
	g.mu.Lock()
	g.mailbox = append(g.mailbox, task)
	idle := !g.running
	g.running = true
	g.mu.Unlock()
	if idle {
		g.host.Workers.Go(g.run)
	}
}

// offer is Do for a task that may be dropped.
func (g *Group) offer(task func()) {
	g.mu.Lock()
	full := len(g.mailbox) >= maxMailbox
	g.mu.Unlock()
	if !full {
		g.Do(task)
	}
}

func (g *Group) run() {
	var tasks []func()
	for {
		g.mu.Lock()
		tasks, g.mailbox = g.mailbox, tasks[:0]
		g.running = len(tasks) > 0
		g.mu.Unlock()
		if len(tasks) == 0 {
			return
		}
		for _, task := range tasks {
			g.guard(task)
		}
		clear(tasks)
		g.guard(g.flush)
	}
}

// guard stops the group, and not the process, if a corrupt file keeps it from going on.
func (g *Group) guard(task func()) {
	defer func() {
		if !g.host.Engine.Damaged() {
			return
		}
		if failure := recover(); failure != nil {
			if err, ok := failure.(error); ok {
				failure = engine.WithoutKeys(err)
			}
			g.host.Env.Log.Error("a replica has stopped, since its files are damaged", "keyspace", g.id.keyspace, "range", g.id.id, "error", failure)
			g.halt()
		}
	}()
	task()
}

func (g *Group) halt() {
	g.endTerm()
	g.stopped = true
}

// wait runs a task on the actor, and returns once it has.
func (g *Group) wait(task func()) {
	done := make(chan struct{})
	g.Do(func() {
		defer close(done)
		task()
	})
	<-done
}

// stop returns once the group will touch the disk no more. Later tasks still run, and find no Term.
func (g *Group) stop() {
	g.wait(g.halt)
	g.admitting.Lock()
	g.ended.Store(true)
	g.admitting.Unlock()
	g.incoming.close()
	g.checkpoints.close()
}

// Leader returns what leads the range here, or why nothing does. Only the actor may call it.
func (g *Group) Leader() (Leader, *clusterv1.Redirect, error) {
	if g.term != nil && !g.term.reshaping && g.majorityAlive() {
		return g.term.leader, nil, nil
	}
	redirect := &clusterv1.Redirect{Range: g.Range(), Leader: g.nodeOf(g.lead)}
	if g.majorityAlive() || g.role == raft.StateFollower && g.lead != raft.None {
		return nil, redirect, ErrNotLeader
	}
	return nil, redirect, g.Shape().majority.Unavailable(g.alive())
}

func (g *Group) alive() quorum.Set {
	return quorum.Where(g.Range(), func(replica *clusterv1.Replica) bool { return g.host.alive(replica.NodeId) })
}

// roomy returns the replicas that are alive and have disk space.
func (g *Group) roomy() quorum.Set {
	full := quorum.Where(g.Range(), func(replica *clusterv1.Replica) bool { return g.host.Full(replica.NodeId) })
	return g.alive() &^ full
}

func (g *Group) majorityAlive() bool { return g.Shape().majority.Met(g.alive()) }

// nodeOf returns the node of a replica, or 0.
func (g *Group) nodeOf(id uint64) uint64 {
	if replica := descriptor.ByID(g.Range(), id); replica != nil || g.stranger.GetId() != id {
		return replica.GetNodeId()
	}
	return g.stranger.GetNodeId()
}

// must stops the process when a replica can no longer keep its word to the others.
func (g *Group) must(err error) {
	if err != nil {
		panic(fmt.Errorf("range %d of keyspace %d: %w", g.id.id, g.id.keyspace, err))
	}
}
