package consensus

import (
	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

func toWire(m *raftpb.Message) *clusterv1.RaftMessage {
	w := &clusterv1.RaftMessage{
		Type: int32(m.GetType()), From: m.GetFrom(), To: m.GetTo(), Term: m.GetTerm(), LogTerm: m.GetLogTerm(), Index: m.GetIndex(),
		Commit: m.GetCommit(), Reject: m.GetReject(), RejectHint: m.GetRejectHint(), Context: m.Context,
	}
	for _, entry := range m.Entries {
		w.Entries = append(w.Entries, &clusterv1.LogEntry{Term: entry.GetTerm(), Command: entry.Data})
	}
	return w
}

// fromWire returns a message that points into w. Raft replaces a message's fields, but never
// writes through them.
func fromWire(w *clusterv1.RaftMessage) *raftpb.Message {
	m := &raftpb.Message{
		Type: (*raftpb.MessageType)(&w.Type), From: &w.From, To: &w.To, Term: &w.Term, LogTerm: &w.LogTerm, Index: &w.Index,
		Commit: &w.Commit, Reject: &w.Reject, RejectHint: &w.RejectHint, Context: w.Context,
	}
	for i, entry := range w.Entries {
		m.Entries = append(m.Entries, entryAt(w.Index+1+uint64(i), entry))
	}
	return m
}

func entryAt(index uint64, entry *clusterv1.LogEntry) *raftpb.Entry {
	return &raftpb.Entry{Index: &index, Term: &entry.Term, Data: entry.Command}
}

// outgoing gathers what one turn of the actor sends, as one request for each replica.
type outgoing struct {
	messages []*raftpb.Message
	// heartbeatAnswered is set if the turn took an answer to a heartbeat.
	heartbeatAnswered bool
}

func (g *Group) sendOutgoing() {
	if len(g.outgoing.messages) == 0 {
		g.outgoing.heartbeatAnswered = false
		return
	}
	for _, replica := range g.Range().Replicas {
		var messages []*clusterv1.RaftMessage
		for _, m := range g.outgoing.messages {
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
	clear(g.outgoing.messages)
	g.outgoing = outgoing{messages: g.outgoing.messages[:0]}
}

// needless reports whether a message only tells of a commit, when another commit will soon be told.
// An empty append that answers a heartbeat is how Raft finds a lost one, so that always goes.
func (g *Group) needless(m *raftpb.Message) bool {
	return m.GetType() == raftpb.MsgApp && len(m.Entries) == 0 && m.GetCommit() < g.appends.last && !g.outgoing.heartbeatAnswered
}

// receive steps the messages from another replica.
func (g *Group) receive(batch *clusterv1.Raft) {
	for _, w := range batch.Messages {
		if g.stopped || w.To != g.self || !g.heed(w, batch) {
			continue
		}
		g.outgoing.heartbeatAnswered = g.outgoing.heartbeatAnswered || raftpb.MessageType(w.Type) == raftpb.MsgHeartbeatResp
		_ = g.raw.Step(fromWire(w)) // It refuses only what is not from a member.
	}
}
