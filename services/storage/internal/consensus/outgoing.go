package consensus

import (
	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"
	"go.etcd.io/raft/v3/tracker"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/quorum"
)

// outgoing gathers what one turn of the actor sends, as one request for each replica. Raft allows any
// message to be lost, so a leader leaves out those that a busy group can do without.
type outgoing struct {
	messages []*raftpb.Message
	// ticked is set if this turn had a tick, and tickAnswered if it had a follower's first answer since.
	ticked, tickAnswered bool

	// Since the last tick: the followers that have answered, the first of them that make a majority with
	// this replica, and the proposals.
	answered, quickest quorum.Set
	proposals          int
}

func (o *outgoing) tick() {
	o.ticked, o.answered, o.quickest, o.proposals = true, 0, 0, 0
}

func (g *Group) sendOutgoing() {
	o := &g.outgoing
	requests := make([]addressed, 0, 8)
	for _, m := range o.messages {
		if node := g.nodeOf(m.GetTo()); node != 0 && !g.needless(m) {
			var request *clusterv1.Raft
			if carrier := g.carrier(m); carrier != 0 {
				requests, request = g.requestTo(carrier, requests)
				entrust(request, node, g.withTraces(m))
			} else {
				requests, request = g.requestTo(node, requests)
				request.Messages = append(request.Messages, g.withTraces(m))
			}
		}
	}
	for _, request := range requests {
		shareEntries(request.Raft)
		g.host.send(request.node, request.Raft)
	}
	clear(o.messages)
	o.messages, o.ticked, o.tickAnswered = o.messages[:0], false, false
}

type addressed struct {
	*clusterv1.Raft
	node uint64
}

// requestTo returns the request for a node, which it adds if there is none yet.
func (g *Group) requestTo(node uint64, requests []addressed) ([]addressed, *clusterv1.Raft) {
	for _, request := range requests {
		if request.node == node {
			return requests, request.Raft
		}
	}
	request := &clusterv1.Raft{
		Group: g.id.proto(), Truncate: g.pace.truncate, Quiet: g.quiet.Load() && g.role == raft.StateLeader, Declines: !g.electable(),
	}
	return append(requests, addressed{request, node}), request
}

// needless reports whether a message can wait for the next tick, which makes up for it.
func (g *Group) needless(m *raftpb.Message) bool {
	switch o := &g.outgoing; m.GetType() {
	case raftpb.MsgApp:
		if g.spared(m.GetTo()) {
			return true
		}
		// An empty one tells of a commit, as a busy group's next will. One that follows the answer to
		// a tick is how Raft finds that an append was lost.
		return len(m.Entries) == 0 && o.proposals > 1 && !o.tickAnswered
	case raftpb.MsgHeartbeat:
		// Between ticks these confirm reads, for which the quickest majority will do.
		return !o.ticked && o.quickest != 0 && o.quickest&g.only(m.GetTo()) == 0
	default:
		return false
	}
}

// spared reports whether a replica is sent no entries because its disk is full. The others must be able to
// do without it. Moves and purges, which bring it room, do need it to have the latest descriptor.
func (g *Group) spared(id uint64) (spared bool) {
	if !g.host.Full(g.nodeOf(id)) || !g.Shape().majority.Met(g.roomy()) {
		return false
	}
	g.raw.WithProgress(func(replica uint64, _ raft.ProgressType, progress tracker.Progress) {
		spared = spared || replica == id && progress.Match >= g.reshapedAt
	})
	return spared || g.log.bytes > g.host.LogBytes
}

// only returns the set of one replica, which is empty if it is not in the descriptor.
func (g *Group) only(id uint64) quorum.Set {
	return quorum.Where(g.Range(), func(replica *clusterv1.Replica) bool { return replica.Id == id })
}

// receive steps the messages from another replica.
func (g *Group) receive(batch *clusterv1.Raft) {
	for _, w := range batch.Messages {
		if g.stopped || w.To != g.self || !g.heed(w, batch) {
			continue
		}
		if raftpb.MessageType(w.Type) == raftpb.MsgHeartbeatResp {
			g.noteAnswer(w.From)
		}
		g.hear(w.From, batch.From)
		g.noteTraces(w)
		_ = g.raw.Step(fromWire(w)) // It refuses only what is not from a member.
	}
}

func (g *Group) noteAnswer(from uint64) {
	o := &g.outgoing
	o.tickAnswered, o.answered = o.tickAnswered || o.answered&g.only(from) == 0, o.answered|g.only(from)
	if o.quickest == 0 && g.Shape().majority.Met(o.answered|g.only(g.self)) {
		o.quickest = o.answered
	}
}

// hear lets a replica that has missed a change of members answer one that has joined.
func (g *Group) hear(replica, node uint64) {
	if replica > g.Range().LastReplica {
		g.stranger = &clusterv1.Replica{Id: replica, NodeId: node}
	}
}
