package consensus

import (
	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"
	"go.etcd.io/raft/v3/tracker"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

const (
	// quietTicks is how long a leader is idle before its group stops ticking.
	quietTicks = 3
	// Replicas without a leader stand in turn, this many ticks apart, in the descriptor's order.
	// Raft's own random timeout, which is slower, remains behind that.
	campaignTicks = 3
	// steadyTicks is how long the preferred leader is alive before it gets the lead back, and
	// retransferTicks how long a leader waits after that failed.
	steadyTicks, retransferTicks = 20, 50
)

// pace is what decides when a group ticks, stands for election and hands over its lead.
type pace struct {
	idleTicks, leaderlessTicks int
	// transferTicks counts down from retransferTicks after a transfer has begun.
	transferTicks int
	// truncate is the last index that the leader has said no follower needs.
	truncate uint64
	// declined marks the replicas that last said that they must not lead.
	declined map[uint64]bool
	// summons is the leader's last offer of the lead, which holds for summonsTicks more.
	summons      *raftpb.Message
	summonsTicks int
}

// transferring reports whether Raft may still be handing over the lead, and so dropping proposals.
func (p *pace) transferring() bool { return p.transferTicks >= retransferTicks-electionTicks }

// Wake makes a quiet group tick again. Only the actor may call it.
func (g *Group) Wake() {
	g.pace.idleTicks = 0
	g.quiet.Store(false)
}

func (g *Group) tick() {
	g.tickPosted.Store(false)
	if g.stopped || g.quiet.Load() {
		return
	}
	g.pace.summonsTicks = max(g.pace.summonsTicks-1, 0)
	if g.role != raft.StateLeader && !g.electable() {
		// Raft's clock would make it stand. Without that, only this frees its vote from a leader that is gone.
		if g.Notes().Condemned || g.Applied() == 0 || !g.host.alive(g.nodeOf(g.lead)) {
			g.must(g.raw.ForgetLeader())
		}
		return
	}
	g.raw.Tick()
	g.outgoing.tick()
	g.pace.transferTicks = max(g.pace.transferTicks-1, 0)
	if g.role == raft.StateLeader {
		g.tickLeader()
		return
	}

	g.pace.transferTicks = 0
	// Raft ignores an offer that comes before a change of members is applied, as in a move it often does.
	// The leader, which takes no writes meanwhile, would not make another.
	if g.pace.summonsTicks > 0 && g.role == raft.StateFollower {
		_ = g.raw.Step(g.pace.summons)
	}
	if g.lead != raft.None && g.host.alive(g.nodeOf(g.lead)) {
		g.pace.leaderlessTicks = 0
		return
	}
	// Forgetting a dead leader lets this replica grant a pre-vote without waiting out its timeout.
	g.must(g.raw.ForgetLeader())
	waited, rank := g.pace.leaderlessTicks, g.rank()
	if waited >= rank*campaignTicks && waited%campaignTicks == rank%campaignTicks && g.role != raft.StateCandidate && g.majorityAlive() {
		g.must(g.raw.Campaign())
	}
	g.pace.leaderlessTicks++
}

// electable reports whether this replica may stand for election.
func (g *Group) electable() bool {
	self := descriptor.ByID(g.Range(), g.self)
	return self != nil && descriptor.Votes(g.Range(), self) && g.Sound() == nil
}

// rank counts the replicas that are alive and come before this one.
func (g *Group) rank() (rank int) {
	for _, replica := range g.Range().Replicas {
		if replica.Id == g.self {
			break
		}
		if g.host.alive(replica.NodeId) {
			rank++
		}
	}
	return rank
}

func (g *Group) tickLeader() {
	busy := g.term == nil || g.term.tick()
	r := g.Range()
	// A leader whose disk is stuck can apply nothing, though its heartbeats would keep it in office.
	leaving := r.Phase == descriptor.Switched && descriptor.ByID(r, g.self).GetRole() == descriptor.Leaving
	preferred, mustGo := r.Replicas[0].Id, g.host.yielding.Load() || leaving || g.Notes().Condemned
	successor := raft.None
	g.raw.WithProgress(func(replica uint64, _ raft.ProgressType, progress tracker.Progress) {
		if replica == g.self || !g.host.alive(g.nodeOf(replica)) {
			return
		}
		replicating := progress.State == tracker.StateReplicate
		busy = busy || !replicating || progress.Match < g.appends.last || replica == preferred
		fit := replicating && !progress.IsLearner && progress.Match+truncateEntries > g.state.Index && g.host.steady(g.nodeOf(replica))
		if fit && !g.pace.declined[replica] && (replica == preferred || mustGo && successor == raft.None) {
			successor = replica
		}
	})

	switch g.pace.idleTicks++; {
	case successor != raft.None && g.pace.transferTicks == 0 && (g.term == nil || !g.term.reshaping):
		g.endTerm()
		g.pace.transferTicks = retransferTicks
		g.raw.TransferLeader(successor)
	case busy || leaving || !g.majorityAlive():
		g.pace.idleTicks = 0
	case g.pace.idleTicks >= quietTicks:
		// This tick's heartbeats tell the followers.
		g.goQuiet()
	}
}

func (g *Group) goQuiet() {
	g.quiet.Store(true)
	if g.logIsLong() {
		g.must(g.host.Engine.ApplyUnsynced(func(b *engine.Batch) { g.truncateLog(b, g.state.Index) }))
	}
	g.log.forget(g.state.Index)
}

// notePeers wakes a quiet group that some node's death or return concerns.
func (g *Group) notePeers() {
	if g.role != raft.StateFollower || !g.host.alive(g.nodeOf(g.lead)) {
		g.Wake()
	}
}

// heed decides whether a message wakes the group or quiets it, and whether Raft should see it.
func (g *Group) heed(m *clusterv1.RaftMessage, batch *clusterv1.Raft) bool {
	following := g.role == raft.StateFollower && g.lead != raft.None
	fromLeader := following && m.From == g.lead
	switch kind := raftpb.MessageType(m.Type); {
	case raft.IsResponseMsg(kind):
		g.pace.declined[m.From] = batch.Declines
	case kind == raftpb.MsgTimeoutNow:
		g.pace.summons = &raftpb.Message{Type: kind.Enum(), From: new(m.From), To: new(m.To), Term: new(m.Term)}
		g.pace.summonsTicks = electionTicks
		g.Wake()
		return g.electable()
	case kind == raftpb.MsgPreVote && fromLeader:
		// It has restarted, or stepped down.
		g.must(g.raw.ForgetLeader())
		g.Wake()
	case kind == raftpb.MsgPreVote && following && g.quiet.Load() && g.host.alive(g.nodeOf(g.lead)):
		// Awake, this replica would miss the heartbeats of a leader that is only quiet.
		return false
	case fromLeader && m.Term == g.vote.Term:
		g.pace.truncate = batch.Truncate
		if batch.Quiet && kind == raftpb.MsgHeartbeat && m.Commit == g.appends.last {
			g.goQuiet()
		} else {
			g.Wake()
		}
	default:
		g.Wake()
	}
	return true
}
