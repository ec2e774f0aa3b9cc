package consensus

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

var errBrokenSnapshot = fault.New(fault.Unavailable, "a snapshot's chunk came out of turn, or for a range that is not here")

// staged is a snapshot in a file, waiting for its other chunks or for Raft to accept it.
type staged struct {
	*engine.Stage
	transfer, sequence uint64
	// last is its last chunk, once that has come.
	last *clusterv1.SnapshotChunk
}

// incoming is the one snapshot that a group is being sent.
type incoming struct {
	mu      sync.Mutex
	current *staged
	closed  bool
}

// ReceiveSnapshot takes a chunk. After the last it returns once Raft has installed the snapshot, or
// found that it has no need of it.
func (h *Host) ReceiveSnapshot(chunk *clusterv1.SnapshotChunk) error {
	g := h.find(chunk.Group)
	if g == nil {
		return errBrokenSnapshot
	}
	if h.Engine.Full() {
		return engine.ErrFull
	}
	whole, err := g.incoming.add(h.Engine, chunk)
	if whole == nil {
		return err
	}
	defer whole.Discard()
	g.wait(func() {
		// A blank replica may know a later descriptor than a deposed leader's, and one with fewer tokens.
		if g.stopped || chunk.Message.To != g.self || descriptor.Newer(g.Range(), chunk.Range) {
			err = errBrokenSnapshot
			return
		}
		m := fromWire(chunk.Message)
		m.Snapshot, g.staged = snapshotAt(chunk.State, chunk.Range), whole
		g.hear(m.GetFrom(), chunk.From)
		g.Wake()
		err = g.raw.Step(m)
		g.flush()
		g.staged = nil
	})
	return err
}

// add returns the snapshot once it is whole.
func (in *incoming) add(e *engine.Engine, chunk *clusterv1.SnapshotChunk) (*staged, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if chunk.Sequence == 0 && !in.closed {
		in.discard()
		stage, err := e.Stage()
		if err != nil {
			return nil, err
		}
		in.current = &staged{Stage: stage, transfer: chunk.Transfer}
	}
	s := in.current
	if s == nil || s.transfer != chunk.Transfer || s.sequence != chunk.Sequence {
		return nil, errBrokenSnapshot
	}
	for _, entry := range chunk.Entries {
		if err := s.Set(entry.Key, entry.Record); err != nil {
			in.discard()
			return nil, err
		}
	}
	if s.sequence++; chunk.Message == nil {
		return nil, nil
	}
	s.last, in.current = chunk, nil
	return s, nil
}

func (in *incoming) discard() {
	if in.current != nil {
		in.current.Discard()
		in.current = nil
	}
}

func (in *incoming) close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.discard()
	in.closed = true
}

// install replaces, in one step, all that the range's log has ever changed, and the log itself. If the
// range has split meanwhile, Reconcile sees to the tokens that it has lost.
func (g *Group) install() {
	s := g.staged
	state, start := s.last.State, &clusterv1.LogStart{Index: s.last.State.Index, Term: s.last.State.Term}
	view, err := g.host.Engine.View()
	g.must(err)
	tables, err := g.replicatedTables(view)
	view.Close()
	for _, table := range tables {
		err = errors.Join(err, s.Clear(g.Bounds(table)))
	}
	g.must(errors.Join(err,
		s.Clear(g.id.key(entryKey), g.id.key(entryKey+1)),
		s.Set(g.id.key(descriptorKey), encode(s.last.Range)),
		s.Set(g.id.key(logStartKey), encode(start)),
		s.Set(g.id.key(stateKey), encode(state)),
	))
	g.must(s.Install())

	*g.log = *newLog(g.host.Engine, g.id)
	g.log.start, g.reshapedAt, g.generationSeen = start, start.Index, time.Now()
	g.setLast(start.Index)
	r := &clusterv1.Range{}
	g.must(r.UnmarshalVT(encode(s.last.Range))) // A copy that does not hold on to the chunk.
	g.host.indexing.Lock()
	g.setRange(r)
	g.host.indexing.Unlock()
	g.setState(state)
	g.Activity.Replaced()
	g.host.reconcileSoon()
	g.host.snapshots.Add(context.Background(), 1)
}
