package consensus

import (
	"slices"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

// outgoing gathers what one turn of the actor sends, as one request for each replica. Raft allows any
// message to be lost, so a leader leaves out those that a busy group can do without.
type outgoing struct {
	messages []*raftpb.Message
	// ticked is set if this turn had a tick, and tickAnswered if it had a follower's first answer since.
	ticked, tickAnswered bool

	// Since the last tick: the followers that have answered, quickest first, and the proposals.
	answered  []uint64
	proposals int
}

func (o *outgoing) tick() {
	o.ticked, o.answered, o.proposals = true, o.answered[:0], 0
}

func (g *Group) sendOutgoing() {
	o := &g.outgoing
	for _, replica := range g.Range().Replicas {
		var messages []*clusterv1.RaftMessage
		for _, m := range o.messages {
			if m.GetTo() == replica.Id && !g.needless(m) {
				messages = append(messages, toWire(m))
			}
		}
		if len(messages) > 0 {
			g.host.send(replica.NodeId, &clusterv1.Raft{
				Group: g.id.proto(), Messages: messages, Truncate: g.pace.truncate, Quiet: g.quiet.Load() && g.role == raft.StateLeader,
			})
		}
	}
	clear(o.messages)
	o.messages, o.ticked, o.tickAnswered = o.messages[:0], false, false
}

// needless reports whether a message can wait for the next tick, which makes up for it.
func (g *Group) needless(m *raftpb.Message) bool {
	switch o := &g.outgoing; m.GetType() {
	case raftpb.MsgApp:
		// An empty one tells of a commit, as a busy group's next will. One that follows the answer to
		// a tick is how Raft finds that an append was lost.
		return len(m.Entries) == 0 && o.proposals > 1 && !o.tickAnswered
	case raftpb.MsgHeartbeat:
		// Between ticks these confirm reads, for which the quickest majority will do.
		enough := len(g.Range().Replicas) / 2
		return !o.ticked && len(o.answered) >= enough && !slices.Contains(o.answered[:enough], m.GetTo())
	default:
		return false
	}
}

// receive steps the messages from another replica.
func (g *Group) receive(batch *clusterv1.Raft) {
	for _, w := range batch.Messages {
		if g.stopped || w.To != g.self || !g.heed(w, batch) {
			continue
		}
		if o := &g.outgoing; raftpb.MessageType(w.Type) == raftpb.MsgHeartbeatResp && !slices.Contains(o.answered, w.From) {
			o.answered, o.tickAnswered = append(o.answered, w.From), true
		}
		_ = g.raw.Step(fromWire(w)) // It refuses only what is not from a member.
	}
}
