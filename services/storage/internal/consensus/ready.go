package consensus

import (
	"context"
	"errors"
	"slices"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

// flush does what the last tasks have made due. Raft's news comes first, so that a Term that has
// been deposed ends before it can propose.
func (g *Group) flush() {
	for !g.stopped {
		if g.raw.HasReady() {
			g.handle(g.raw.Ready())
			continue
		}
		if g.beginTerm(); g.term == nil || !g.term.submit() {
			g.sendOutgoing()
			return
		}
	}
}

func (g *Group) handle(ready raft.Ready) {
	voted := ready.HardState != nil && (ready.GetTerm() != g.vote.Term || ready.GetVote() != g.vote.Replica)
	if voted {
		g.vote = &clusterv1.Vote{Term: ready.GetTerm(), Replica: ready.GetVote(), Commit: g.vote.Commit}
	}
	if ready.SoftState != nil {
		g.role, g.lead = ready.RaftState, ready.Lead
	}
	if voted || ready.SoftState != nil {
		g.endTerm()
		g.Wake()
	}
	for _, confirmed := range ready.ReadStates {
		if g.term != nil {
			g.term.confirmed(confirmed.RequestCtx)
		}
	}
	// Raft would ask for votes at once. Two others could then elect a replica that forgets the term
	// in a crash, wins it again, and takes old acknowledgements for those of new entries.
	var canvass []*raftpb.Message
	for _, m := range ready.Messages {
		switch m.GetType() {
		case raftpb.MsgVote:
			canvass = append(canvass, m)
		case raftpb.MsgStorageAppend:
			m.Responses = append(m.Responses, canvass...)
			g.persist(m, voted)
		case raftpb.MsgStorageApply:
			g.apply(m.Entries)
			g.deliver(m.Responses)
		case raftpb.MsgSnap:
			g.sendSnapshot(m)
		default:
			g.outgoing.messages = append(g.outgoing.messages, m)
		}
	}
}

// deliver passes on the messages that were waiting for the disk.
func (g *Group) deliver(responses []*raftpb.Message) {
	for _, m := range responses {
		if m.GetTo() != g.self {
			g.outgoing.messages = append(g.outgoing.messages, m)
		} else if err := g.raw.Step(m); !errors.Is(err, raft.ErrStepPeerNotFound) { // It may have been removed since.
			g.must(err)
		}
	}
}

// appends tracks the writes to the log that the commit loop has yet to sync.
type appends struct {
	waiting []*raftpb.Message
	// begun and synced count the writes.
	begun, synced int
	// last is the log's last index once they are done.
	last uint64
}

func (g *Group) setLast(index uint64) {
	g.appends.last = index
	g.logged.Store(index)
}

// persist writes entries and the vote. The votes and acknowledgements that depend on them, this
// replica's own included, go only once they are synced, and in order.
func (g *Group) persist(m *raftpb.Message, voted bool) {
	a, write := &g.appends, engine.Write{Unrefusable: true}
	// A replica that had forgotten that the last change of members is committed could stand for
	// election among the members of two changes ago, whose majority need not meet today's.
	if slices.ContainsFunc(m.Entries, func(entry *raftpb.Entry) bool { return entry.GetType() == raftpb.EntryConfChangeV2 }) {
		g.vote.Commit, voted = g.raw.BasicStatus().GetCommit(), true
	}
	if voted {
		write.Sets = append(write.Sets, &clusterv1.Entry{Key: g.id.key(voteKey), Record: encode(g.vote)})
	}
	if m.Snapshot != nil {
		// An earlier write must not land after the snapshot has replaced the log.
		g.must(errors.Join(g.host.Engine.CommitAndWait(context.Background(), write), g.host.Engine.Sync()))
		g.synced(a.begun)
		g.install()
	}
	for _, entry := range m.Entries {
		write.Sets = append(write.Sets, &clusterv1.Entry{Key: g.id.entryKey(entry.GetIndex()), Record: encode(logEntry(entry))})
	}
	if len(m.Entries) > 0 {
		last := m.Entries[len(m.Entries)-1].GetIndex()
		for overwritten := last + 1; overwritten <= a.last; overwritten++ {
			write.Deletes = append(write.Deletes, g.id.entryKey(overwritten))
		}
		g.setLast(last)
	}

	switch {
	case len(write.Sets) > 0:
		a.waiting, a.begun = append(a.waiting, m), a.begun+1
		count, spans := a.begun, g.traceAppend(m.Entries)
		g.must(g.host.Engine.Commit(context.Background(), write, func(err error) {
			g.must(err)
			for _, span := range spans {
				span.End(nil)
			}
			g.Do(func() { g.synced(count) })
		}))
	case len(a.waiting) > 0:
		previous := a.waiting[len(a.waiting)-1]
		previous.Responses = append(previous.Responses, m.Responses...)
	default:
		g.deliver(m.Responses)
	}
}

// synced finishes the first count writes.
func (g *Group) synced(count int) {
	for a := &g.appends; a.synced < count && !g.stopped; a.synced++ {
		m := a.waiting[0]
		a.waiting[0], a.waiting = nil, a.waiting[1:]
		g.log.append(m.Entries)
		g.deliver(m.Responses)
	}
}
