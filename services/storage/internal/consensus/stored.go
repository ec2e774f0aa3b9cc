package consensus

import (
	"encoding/binary"
	"errors"

	"go.etcd.io/raft/v3/raftpb"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

// A group's own keys are engine.RaftTag, its keyspace, its range, and one of these, in this order.
const (
	descriptorKey = 'd'
	// entryKey is followed by the entry's index.
	entryKey    = 'e'
	logStartKey = 'l'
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
	return &clusterv1.Group{Keyspace: id.keyspace, Range: id.id}
}

// encode marshals a message of this package. Generated marshalling fails only in foreign types.
func encode(message interface{ MarshalVT() ([]byte, error) }) []byte {
	encoded, err := message.MarshalVT()
	if err != nil {
		panic(err)
	}
	return encoded
}

// load reads the group's state. A new group starts, on every replica alike, with an empty log and
// the descriptor that its keyspace was created with.
func (g *Group) load(initial *clusterv1.Range) error {
	descriptor := &clusterv1.Range{}
	g.vote, g.state, g.log = &clusterv1.Vote{}, &clusterv1.GroupState{}, newLog(g.host.Engine, g.id)
	var malformed error
	err := g.host.Engine.Each(g.id.key(0), g.id.key(0xff), func(key, stored []byte) bool {
		switch key[len(g.id.key(0))-1] {
		case descriptorKey:
			malformed = descriptor.UnmarshalVT(stored)
		case entryKey:
			malformed = g.log.recover(stored)
		case logStartKey:
			malformed = g.log.start.UnmarshalVT(stored)
		case stateKey:
			malformed = g.state.UnmarshalVT(stored)
		case voteKey:
			malformed = g.vote.UnmarshalVT(stored)
		}
		return malformed == nil
	})
	if err = errors.Join(err, malformed); err == nil && descriptor.Epoch == 0 {
		descriptor = initial
		err = g.host.Engine.ApplyUnsynced(func(b *engine.Batch) { b.Set(g.id.key(descriptorKey), encode(initial)) })
	}
	g.descriptor.Store(descriptor)
	g.appliedTime.Store(g.state.Time)
	g.appends.last = g.log.last()
	return err
}

// raftStorage is the group as the Raft library reads it.
type raftStorage struct {
	*log
	group *Group
}

// InitialState gives what is applied as committed. The leader says what more is.
func (s raftStorage) InitialState() (*raftpb.HardState, *raftpb.ConfState, error) {
	vote := s.group.vote
	return &raftpb.HardState{Term: new(vote.Term), Vote: new(vote.Replica), Commit: new(s.group.state.Index)}, confState(s.group.Range()), nil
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
		state.Voters = append(state.Voters, replica.Id)
	}
	return state
}
