package consensus

import (
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/raft/v3"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/quorum"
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
	descriptor                 atomic.Pointer[clusterv1.Range]
	appliedTime                atomic.Int64
	quiet, tickPosted, leading atomic.Bool
	incoming                   incoming

	mu      sync.Mutex
	mailbox []func()
	running bool

	// The rest belongs to the actor.
	raw     *raft.RawNode
	log     *log
	stopped bool
	// vote, role and lead are as of the last Ready.
	vote  *clusterv1.Vote
	role  raft.StateType
	lead  uint64
	state *clusterv1.GroupState
	// generationSeen is when this replica learned of the current generation.
	generationSeen time.Time
	// term is set while this replica leads, and has applied all that came before.
	term *Term
	// lastRound numbers the rounds that confirm leadership.
	lastRound uint64

	appends  appends
	outgoing outgoing
	pace     pace
	staged   *staged
}

func openGroup(h *Host, id groupID, initial *clusterv1.Range) (*Group, error) {
	g := &Group{host: h, id: id, generationSeen: time.Now()}
	if err := g.load(initial); err != nil {
		return nil, err
	}
	for _, replica := range g.Range().Replicas {
		if replica.NodeId == h.Ring.Self {
			g.self = replica.Id
		}
	}
	var err error
	g.raw, err = raft.NewRawNode(&raft.Config{
		ID: g.self, Storage: raftStorage{g.log, g}, Applied: g.state.Index,
		ElectionTick: electionTicks, HeartbeatTick: 1, PreVote: true, CheckQuorum: true,
		// A command was evaluated against its proposer's state, so no other leader may take it.
		DisableProposalForwarding: true,
		AsyncStorageWrites:        true,
		MaxSizePerMsg:             maxCommandBytes, MaxCommittedSizePerReady: 4 * maxCommandBytes,
		MaxInflightMsgs: 256, MaxInflightBytes: 4 * maxCommandBytes,
		Logger: raftLogger{h.Env.Log.With(slog.Uint64("keyspace", id.keyspace), slog.Uint64("range", id.id))},
	})
	return g, err
}

// Range returns the descriptor in the group's Raft state, which is the authority on the range.
func (g *Group) Range() *clusterv1.Range { return g.descriptor.Load() }

// Keyspace returns the id of the range's keyspace.
func (g *Group) Keyspace() uint64 { return g.id.keyspace }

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
			task()
		}
		clear(tasks)
		g.flush()
	}
}

// wait runs a task on the actor, and returns once it has.
func (g *Group) wait(task func()) {
	done := make(chan struct{})
	g.Do(func() {
		task()
		close(done)
	})
	<-done
}

// stop returns once the group will touch the disk no more. Later tasks still run, and find no Term.
func (g *Group) stop() {
	g.wait(func() {
		g.endTerm()
		g.stopped = true
	})
	g.incoming.close()
}

// Leader returns what leads the range here, or why nothing does. Only the actor may call it.
func (g *Group) Leader() (Leader, *clusterv1.Redirect, error) {
	if g.term != nil && g.majorityAlive() {
		return g.term.leader, nil, nil
	}
	redirect := &clusterv1.Redirect{Range: g.Range(), Leader: g.nodeOf(g.lead)}
	if g.majorityAlive() || g.role == raft.StateFollower && g.lead != raft.None {
		return nil, redirect, ErrNotLeader
	}
	return nil, redirect, quorum.Majority(len(g.Range().Replicas)).Unavailable(g.countAlive())
}

func (g *Group) countAlive() (alive int) {
	for _, replica := range g.Range().Replicas {
		if g.host.alive(replica.NodeId) {
			alive++
		}
	}
	return alive
}

func (g *Group) majorityAlive() bool { return 2*g.countAlive() > len(g.Range().Replicas) }

// nodeOf returns the node of a replica, or 0.
func (g *Group) nodeOf(replica uint64) uint64 {
	replicas := g.Range().Replicas
	if i := slices.IndexFunc(replicas, func(r *clusterv1.Replica) bool { return r.Id == replica }); i >= 0 {
		return replicas[i].NodeId
	}
	return 0
}

// must stops the process when a replica can no longer keep its word to the others.
func (g *Group) must(err error) {
	if err != nil {
		panic(fmt.Errorf("range %d of keyspace %d: %w", g.id.id, g.id.keyspace, err))
	}
}
