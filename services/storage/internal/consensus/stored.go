package consensus

import (
	"encoding/binary"
	"errors"
	"slices"

	"go.etcd.io/raft/v3/raftpb"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

// A group's own keys are engine.RaftTag, its keyspace, its range, and one of these, in this order.
const (
	descriptorKey = 'd'
	// entryKey is followed by the entry's index.
	entryKey    = 'e'
	logStartKey = 'l'
	notesKey    = 'n'
	stateKey    = 's'
	voteKey     = 'v'
)

func (id groupID) key(kind byte) []byte {
	key := binary.BigEndian.AppendUint64(append(make([]byte, 0, 26), engine.RaftTag), id.keyspace)
	return append(binary.BigEndian.AppendUint64(key, id.id), kind)
}

func (id groupID) entryKey(index uint64) []byte {
	return binary.BigEndian.AppendUint64(id.key(entryKey), index)
}

func (id groupID) proto() *clusterv1.Group {
	return &clusterv1.Group{Keyspace: id.keyspace, Range: id.id, FirstToken: id.first}
}

// encode marshals a message of this package. Generated marshalling fails only in foreign types.
func encode(message interface{ MarshalVT() ([]byte, error) }) []byte {
	encoded, err := message.MarshalVT()
	if err != nil {
		panic(err)
	}
	return encoded
}

// firstState is the state in which a range begins, on every replica alike. Its log starts after index 1,
// so a replica that was not there has to take a snapshot.
func firstState(parent *clusterv1.GroupState) *clusterv1.GroupState {
	return &clusterv1.GroupState{Index: 1, Term: 1, Time: parent.Time, Generation: parent.Generation}
}

// found stores a new replica. Without a state it is blank, and waits for a snapshot.
func (id groupID) found(b *engine.Batch, r *clusterv1.Range, self uint64, state *clusterv1.GroupState) {
	b.Set(id.key(descriptorKey), encode(r))
	b.Set(id.key(notesKey), encode(&clusterv1.Notes{Replica: self}))
	if state != nil {
		b.Set(id.key(logStartKey), encode(&clusterv1.LogStart{Index: state.Index, Term: state.Term}))
		b.Set(id.key(stateKey), encode(state))
		b.Set(id.key(voteKey), encode(&clusterv1.Vote{Term: state.Term}))
	}
}

// storedGroups lists the groups on disk. The first key of each is its descriptor.
func (h *Host) storedGroups() (ids []groupID, err error) {
	for next := []byte{engine.RaftTag}; next != nil && err == nil; {
		start := next
		next = nil
		var malformed error
		err = h.Engine.Each(start, []byte{engine.RaftTag + 1}, func(key, stored []byte) bool {
			var r clusterv1.Range
			malformed = r.UnmarshalVT(stored)
			ids = append(ids, idOf(binary.BigEndian.Uint64(key[1:]), &r))
			next = append(slices.Clone(key[:len(key)-1]), 0xff)
			return false
		})
		err = errors.Join(err, malformed)
	}
	return ids, err
}

func (g *Group) load() error {
	r, notes, state := &clusterv1.Range{}, &clusterv1.Notes{}, &clusterv1.GroupState{}
	g.vote, g.log = &clusterv1.Vote{}, newLog(g.host.Engine, g.id)
	var malformed error
	err := g.host.Engine.Each(g.id.key(0), g.id.key(0xff), func(key, stored []byte) bool {
		switch key[len(g.id.key(0))-1] {
		case descriptorKey:
			malformed = r.UnmarshalVT(stored)
		case entryKey:
			malformed = g.log.recover(stored)
		case logStartKey:
			malformed = g.log.start.UnmarshalVT(stored)
		case notesKey:
			malformed = notes.UnmarshalVT(stored)
		case stateKey:
			malformed = state.UnmarshalVT(stored)
		case voteKey:
			malformed = g.vote.UnmarshalVT(stored)
		}
		return malformed == nil
	})
	if err = errors.Join(err, malformed); err != nil {
		return err
	}
	g.self, g.reshapedAt = notes.Replica, state.Index
	g.setLast(g.log.last())
	g.notes.Store(notes)
	g.setRange(r)
	g.setState(state)
	return nil
}

// raftStorage is the group as the Raft library reads it.
type raftStorage struct {
	*log
	group *Group
}

// InitialState may give less as committed than was. The leader says what more is.
func (s raftStorage) InitialState() (*raftpb.HardState, *raftpb.ConfState, error) {
	vote := s.group.vote
	return &raftpb.HardState{Term: new(vote.Term), Vote: new(vote.Replica), Commit: new(max(vote.Commit, s.group.state.Index))}, confState(s.group.Range()), nil
}

// Snapshot only says where one would be. The data is streamed apart.
func (s raftStorage) Snapshot() (*raftpb.Snapshot, error) {
	return snapshotAt(s.group.state, s.group.Range()), nil
}

func snapshotAt(state *clusterv1.GroupState, held *clusterv1.Range) *raftpb.Snapshot {
	return &raftpb.Snapshot{Metadata: &raftpb.SnapshotMetadata{Index: new(state.Index), Term: new(state.Term), ConfState: confState(held)}}
}

func confState(held *clusterv1.Range) *raftpb.ConfState {
	state := &raftpb.ConfState{}
	for _, replica := range held.Replicas {
		if descriptor.Readable(held, replica) {
			state.Voters = append(state.Voters, replica.Id)
		} else if held.Phase == descriptor.Filling {
			state.Learners = append(state.Learners, replica.Id)
		}
		if held.Phase == descriptor.Switched && replica.Role != descriptor.Joining {
			state.VotersOutgoing = append(state.VotersOutgoing, replica.Id)
		}
	}
	return state
}
