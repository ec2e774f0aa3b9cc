package consensus

import (
	"slices"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"
	"go.etcd.io/raft/v3/tracker"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
)

// A leader's entries cross to another datacenter once: its first live replica there passes them on.

// carrier returns the node that is to pass on a message, or 0 if it goes directly. Probes do, and so does
// the append that finds whether others were lost, so a follower never depends on its carrier.
func (g *Group) carrier(m *raftpb.Message) uint64 {
	if m.GetType() != raftpb.MsgApp || len(m.Entries) == 0 && g.outgoing.tickAnswered {
		return 0
	}
	r := g.Range()
	to := descriptor.ByID(r, m.GetTo())
	if to == nil || to.Datacenter == descriptor.ByID(r, g.self).GetDatacenter() {
		return 0
	}
	first := slices.IndexFunc(r.Replicas, func(other *clusterv1.Replica) bool {
		return other == to || other.Datacenter == to.Datacenter && g.host.alive(other.NodeId)
	})
	replicating := false
	g.raw.WithProgress(func(replica uint64, _ raft.ProgressType, progress tracker.Progress) {
		replicating = replicating || replica == to.Id && progress.State == tracker.StateReplicate
	})
	if r.Replicas[first] == to || !replicating {
		return 0
	}
	return r.Replicas[first].NodeId
}

func entrust(request *clusterv1.Raft, node uint64, m *clusterv1.RaftMessage) {
	i := slices.IndexFunc(request.Relayed, func(relayed *clusterv1.Relayed) bool { return relayed.Node == node })
	if i < 0 {
		i, request.Relayed = len(request.Relayed), append(request.Relayed, &clusterv1.Relayed{Node: node})
	}
	request.Relayed[i].Messages = append(request.Relayed[i].Messages, m)
}

// shareEntries leaves out of the relayed messages the entries that the carrier's own have.
func shareEntries(request *clusterv1.Raft) {
	for _, relayed := range request.Relayed {
		for _, m := range relayed.Messages {
			// In one term, a position in the leader's log always holds the same entry.
			same := slices.IndexFunc(request.Messages, func(own *clusterv1.RaftMessage) bool {
				return own.Term == m.Term && own.Index == m.Index && len(own.Entries) == len(m.Entries)
			})
			if same >= 0 && len(m.Entries) > 0 {
				m.Entries, m.EntriesOf = nil, uint32(same+1)
			}
		}
	}
}

// relay passes on what a request has for other nodes.
func (h *Host) relay(request *clusterv1.Raft) {
	for _, relayed := range request.Relayed {
		passed := &clusterv1.Raft{From: request.From, Group: request.Group, Truncate: request.Truncate, Indirect: true}
		for _, m := range relayed.Messages {
			if m.EntriesOf > 0 {
				m = proto.CloneOf(m)
				m.Entries, m.EntriesOf = request.Messages[m.EntriesOf-1].Entries, 0
			}
			passed.Messages = append(passed.Messages, m)
		}
		h.post(relayed.Node, passed)
	}
}
