package consensus

import (
	"go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

var errStillLeading = fault.New(fault.Unavailable, "the replica that is to go still leads its range; retry")

// Reshape proposes the range's next descriptor, and that of its upper part if it splits, with some mutations. It is the
// Term's last proposal: nothing is evaluated under one descriptor and applied under another.
func (t *Term) Reshape(next, upper *clusterv1.Range, mutations []*clusterv1.Mutation, done func(error)) {
	if t.reshaping {
		t.refused = append(t.refused, done)
		return
	}
	if descriptor.ByID(next, t.self) == nil {
		done(errStillLeading)
		return
	}
	t.openCommand()
	c := t.commands[len(t.commands)-1]
	c.Range, c.Upper, c.Mutations, c.Time, t.reshaping = next, upper, mutations, t.time, true
	c.done = append(c.done, func(err error) {
		// Raft turns a change of members that it cannot take into an empty entry.
		if err == nil && descriptor.Newer(next, t.Range()) {
			err = ErrNotLeader
		}
		done(err)
	})
}

// propose hands Raft a command.
func (g *Group) propose(c *clusterv1.Command) error {
	if c.Range != nil {
		if change := changeOfMembers(g.Range(), c.Range); change != nil {
			change.Context = encode(c)
			return g.raw.ProposeConfChange(change)
		}
	}
	return g.raw.Propose(encode(c))
}

// changeOfMembers returns nil if there is none. While a move is switched, the group needs a majority of
// the old replicas and of the new, so it outlasts the loss of the two that are changing places.
func changeOfMembers(old, next *clusterv1.Range) *raftpb.ConfChangeV2 {
	change := &raftpb.ConfChangeV2{}
	add := func(kind raftpb.ConfChangeType, replica *clusterv1.Replica) {
		if replica != nil {
			change.Changes = append(change.Changes, &raftpb.ConfChangeSingle{Type: &kind, NodeId: new(replica.Id)})
		}
	}
	switch {
	case old.Phase == next.Phase:
	case old.Phase == descriptor.Switched:
		return change // With no changes, it ends the joint configuration.
	case next.Phase == descriptor.Switched:
		change.Transition = raftpb.ConfChangeTransitionJointExplicit.Enum()
		add(raftpb.ConfChangeAddNode, descriptor.InRole(next, descriptor.Joining))
		add(raftpb.ConfChangeRemoveNode, descriptor.InRole(next, descriptor.Leaving))
	case next.Phase == descriptor.Filling:
		add(raftpb.ConfChangeAddLearnerNode, descriptor.InRole(next, descriptor.Joining))
	default:
		add(raftpb.ConfChangeRemoveNode, descriptor.InRole(old, descriptor.Joining))
	}
	if len(change.Changes) == 0 {
		return nil
	}
	return change
}

// commandOf undoes propose. The command shares the entry's memory.
func (g *Group) commandOf(entry *raftpb.Entry) *clusterv1.Command {
	command, encoded := &clusterv1.Command{}, entry.Data
	if entry.GetType() == raftpb.EntryConfChangeV2 {
		var change raftpb.ConfChangeV2
		g.must(proto.Unmarshal(encoded, &change))
		encoded = change.Context
	}
	if g.must(command.UnmarshalVTUnsafe(encoded)); command.Range != nil {
		g.must(proto.Unmarshal(encoded, command)) // A descriptor outlives its entry.
	}
	return command
}

// storeShape adds a command's descriptors to the batch that applies it. A split moves no rows.
func (g *Group) storeShape(b *engine.Batch, command *clusterv1.Command, state *clusterv1.GroupState) {
	b.Set(g.id.key(descriptorKey), encode(command.Range))
	if upper := command.Upper; upper != nil {
		id, notes := idOf(g.id.keyspace, upper), g.Notes()
		id.found(b, upper, g.self, firstState(state))
		b.Set(id.key(notesKey), encode(notes))
	}
}

// takeShape puts a command's descriptors in force, once they are durable.
func (g *Group) takeShape(command *clusterv1.Command) {
	h := g.host
	g.must(h.Engine.Sync())
	if change := changeOfMembers(g.Range(), command.Range); change != nil {
		g.raw.ApplyConfChange(change)
	}
	h.indexing.Lock()
	defer h.indexing.Unlock()
	if g.setRange(command.Range); command.Upper != nil {
		upper, err := openGroup(h, idOf(g.id.keyspace, command.Upper))
		g.must(err)
		h.add(upper)
	}
	g.Wake()
	h.reconcileSoon()
}
