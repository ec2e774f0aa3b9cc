package consensus

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"time"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"
	"golang.org/x/time/rate"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

const (
	concurrentSnapshots = 2
	chunkBytes          = 1 << 20
	// chunkTimeout allows for the last chunk, whose answer waits for a flush.
	chunkTimeout = 30 * time.Second
)

// sendSnapshot streams the range to a follower that the log can no longer catch up.
func (g *Group) sendSnapshot(m *raftpb.Message) {
	g.host.background.Go(func() {
		status := raft.SnapshotFinish
		if err := g.streamSnapshot(toWire(m)); err != nil {
			status = raft.SnapshotFailure
			g.host.Env.Log.Debug("sending a snapshot failed", "keyspace", g.id.keyspace, "range", g.id.id, "reason", fault.From(err).Name())
		}
		g.Do(func() {
			if !g.stopped {
				g.raw.ReportSnapshot(m.GetTo(), status)
			}
		})
	})
}

func (g *Group) streamSnapshot(message *clusterv1.RaftMessage) (err error) {
	h := g.host
	select {
	case h.snapshotSlots <- struct{}{}:
		defer func() { <-h.snapshotSlots }()
	case <-h.ctx.Done():
		return h.ctx.Err()
	}
	ctx, span := h.Env.StartTrace(h.ctx, "snapshot.send")
	defer func() { span.End(err) }()
	span.Range(g.id.id)
	h.Ring.Label(span, "to", descriptor.ByID(g.Range(), message.To).GetNodeId())

	// On the actor, the view holds exactly the entries up to the state's index. That may be later
	// than the one that Raft asked for, which it allows.
	var view *engine.View
	last := &clusterv1.SnapshotChunk{Message: message, From: h.Ring.Self}
	var to uint64
	g.wait(func() {
		if err = ErrNotLeader; !g.stopped && g.vote.Term == message.Term && g.Sound() == nil {
			view, err = h.Engine.View()
			last.State, last.Range, to = g.state, g.Range(), g.nodeOf(message.To)
		}
	})
	if err != nil {
		return err
	}
	defer view.Close()

	s := sender{ctx: ctx, to: h.link(to, link.Bulk), limit: h.Transfers, group: g.id.proto()}
	if err := binary.Read(h.Env.Random, binary.BigEndian, &s.transfer); err != nil {
		return err
	}
	tables, err := g.replicatedTables(view)
	for _, table := range tables {
		if start, end := bounds(last.Range, table); err == nil && s.err == nil {
			err = view.Each(start, end, s.add)
		}
	}
	if err == nil && s.err == nil {
		s.send(last)
	}
	return cmp.Or(err, s.err)
}

// replicatedTables returns the stored tables of the keyspace that only Raft changes. Tunable rows
// are not among them.
func (g *Group) replicatedTables(view *engine.View) ([]uint64, error) {
	first, end := keys.Replicated(g.id.keyspace)
	return view.IDs(keys.DataTag, first, end)
}

// sender cuts a snapshot's entries into chunks.
type sender struct {
	ctx                context.Context
	to                 link.Link
	limit              *rate.Limiter
	group              *clusterv1.Group
	transfer, sequence uint64

	entries []*clusterv1.Entry
	size    int
	err     error
}

func (s *sender) add(key, stored []byte) bool {
	s.entries = append(s.entries, &clusterv1.Entry{Key: bytes.Clone(key), Record: bytes.Clone(stored)})
	if s.size += len(key) + len(stored); s.size >= chunkBytes {
		s.send(&clusterv1.SnapshotChunk{})
	}
	return s.err == nil
}

func (s *sender) send(chunk *clusterv1.SnapshotChunk) {
	if s.err = s.limit.WaitN(s.ctx, min(s.size, s.limit.Burst())); s.err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(s.ctx, chunkTimeout)
	defer cancel()
	chunk.Group, chunk.Transfer, chunk.Sequence, chunk.Entries = s.group, s.transfer, s.sequence, s.entries
	_, s.err = link.Call(ctx, s.to, &clusterv1.Request{Kind: &clusterv1.Request_Snapshot{Snapshot: chunk}})
	s.sequence, s.entries, s.size = s.sequence+1, nil, 0
}
