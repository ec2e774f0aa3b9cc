package consensus

import (
	"go.etcd.io/raft/v3/raftpb"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

func toWire(m *raftpb.Message) *clusterv1.RaftMessage {
	w := &clusterv1.RaftMessage{
		Type: int32(m.GetType()), From: m.GetFrom(), To: m.GetTo(), Term: m.GetTerm(), LogTerm: m.GetLogTerm(), Index: m.GetIndex(),
		Commit: m.GetCommit(), Reject: m.GetReject(), RejectHint: m.GetRejectHint(), Context: m.Context,
	}
	for _, entry := range m.Entries {
		w.Entries = append(w.Entries, logEntry(entry))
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
	e := &raftpb.Entry{Index: &index, Term: &entry.Term, Data: entry.Command}
	if entry.Reconfigures {
		e.Type = raftpb.EntryConfChangeV2.Enum()
	}
	return e
}

func logEntry(entry *raftpb.Entry) *clusterv1.LogEntry {
	return &clusterv1.LogEntry{Term: entry.GetTerm(), Command: entry.Data, Reconfigures: entry.GetType() == raftpb.EntryConfChangeV2}
}
