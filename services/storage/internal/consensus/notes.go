package consensus

import (
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

// Notes returns what this replica remembers of itself. The caller must not change it.
func (g *Group) Notes() *clusterv1.Notes { return g.notes.Load() }

// Note changes the notes, without waiting for the disk. The actor must not call it.
func (g *Group) Note(edit func(*clusterv1.Notes)) (err error) {
	g.wait(func() {
		if g.stopped {
			err = errNotReady
			return
		}
		notes := proto.CloneOf(g.Notes())
		edit(notes)
		if err = g.host.Engine.ApplyUnsynced(func(b *engine.Batch) { b.Set(g.id.key(notesKey), encode(notes)) }); err == nil {
			g.notes.Store(notes)
		}
		if notes.Condemned {
			g.Wake()
		}
	})
	return err
}

// Report says how the replica is, apart from its size.
func (g *Group) Report() *clusterv1.ReplicaReport {
	notes := g.Notes()
	return &clusterv1.ReplicaReport{
		Keyspace: g.id.keyspace, RangeId: g.id.id, Replica: g.self, Range: g.Range(), Leading: g.leading.Load(), Applied: g.Applied(),
		Requests: g.Activity.Requests(), Condemned: notes.Condemned, Repaired: notes.Repaired, Scrubbed: notes.Scrubbed,
	}
}
