package ring_test

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/services/router"
	"github.com/hengedb/henge/test/cluster"
)

const filling, switched = descriptor.Filling, descriptor.Switched

// holdMoves keeps moves in a phase until the network heals, unless they are abandoned, and counts the steps that it has refused.
func (r *ring) holdMoves(phase clusterv1.Phase) *atomic.Int64 {
	var held atomic.Int64
	r.Network.Intercept(func(m cluster.Message) {
		next := m.Request.GetLead().GetReshape().GetRange()
		finishes := next.GetPhase() == descriptor.Steady && descriptor.ByID(next, next.GetLastReplica()) != nil
		if phase == filling && m.Request.GetFill() != nil || phase == switched && finishes {
			held.Add(1)
			m.Done(nil, cluster.ErrRefused)
		} else {
			m.Deliver(m.Done)
		}
	})
	return &held
}

func TestARangeOutlivesALeaderThatAloneSawItsMoveEnd(t *testing.T) {
	r := startPlanned(t, cluster.Options{Ranges: 1})
	r.addNodes(1)
	// From the move's last step on, the followers hear of no commit, and hold no election.
	var leader atomic.Pointer[string]
	var reports atomic.Int64
	r.Network.Intercept(func(m cluster.Message) {
		if next := m.Request.GetLead().GetReshape().GetRange(); next.GetPhase() == descriptor.Steady && next.GetLastReplica() == 4 {
			leader.Store(&m.To)
		}
		switch {
		case leader.Load() == nil:
		case m.Request.GetReport() != nil:
			reports.Add(1)
		case m.Request.GetRaft() != nil:
			m.Request = proto.CloneOf(m.Request)
			for _, message := range m.Request.GetRaft().Messages {
				// A leader that stayed and handed over would be the second of the new replicas to know.
				kind := raftpb.MessageType(message.Type)
				if message.Commit = 0; kind == raftpb.MsgPreVote && m.From != *leader.Load() || kind == raftpb.MsgTimeoutNow && m.From != "storage-3" {
					return
				}
			}
		}
		m.Deliver(m.Done)
	})
	require.NoError(t, r.decommission("storage-3"))
	r.eventually(func() bool { return reports.Load() > 20 && r.status().Ranges[0].Range.Leaving == "" })
	require.True(t, r.status().Ranges[0].Unsettled)

	cluster.LosePower(r.Nodes[slices.IndexFunc(r.Nodes, func(node *cluster.Node) bool { return node.Name == *leader.Load() })])
	r.Network.Heal()
	r.eventually(func() bool { return r.tryPut(quorum, key(1)) == nil })
	r.eventually(func() bool { return !r.status().Ranges[0].Unsettled })
}

func TestAMoveSurvivesTheDeathOfAnyParty(t *testing.T) {
	t.Parallel()
	for _, phase := range []clusterv1.Phase{filling, switched} {
		for _, party := range []string{"router", "source", "joiner"} {
			t.Run(fmt.Sprint(party, " in ", phase), func(t *testing.T) {
				r := startPlanned(t, cluster.Options{Ranges: 1})
				r.preload(all, 0, 30, 10)
				r.addNodes(1)
				held := r.holdMoves(phase)
				require.NoError(t, r.decommission("storage-1"))
				r.eventually(func() bool { return held.Load() > 0 })
				moving := r.status().Ranges[0]
				require.Equal(t, []string{"storage-4", "storage-1"}, []string{moving.Range.Joining, moving.Range.Leaving})
				require.Equal(t, phase == switched, slices.Contains(moving.Range.Nodes, "storage-4"))
				require.True(t, moving.Unsettled)

				switch party {
				case "router":
					r.KillRouter(0)
					r.Network.Heal()
					require.NoError(t, r.StartRouter(0))
				case "source":
					cluster.LosePower(r.Nodes[0])
					r.Network.Heal()
				case "joiner":
					cluster.LosePower(r.Nodes[3])
					r.Network.Heal()
					// It is abandoned if it has not switched, and otherwise finishes.
					ended := r.awaitStatus(func(status *hengev1.StatusResponse) bool { return status.Ranges[0].Range.Joining == "" })
					require.Equal(t, phase == switched, slices.Contains(ended.Ranges[0].Range.Nodes, "storage-4"))
					require.NoError(t, r.Nodes[3].Start())
				}
				status := r.awaitSteady(func(*hengev1.StatusResponse) bool { return true })
				require.ElementsMatch(t, []string{"storage-2", "storage-3", "storage-4"}, status.Ranges[0].Range.Nodes)
				r.requireWhole(3)
			})
		}
	}
}

func TestTheOthersStandInForALeavingReplicaThatCannotServe(t *testing.T) {
	r := startPlanned(t, cluster.Options{Ranges: 1})
	r.spreadUnevenly()
	r.addNodes(1)
	r.Network.Intercept(func(m cluster.Message) {
		if m.From == "storage-4" && m.To == "storage-1" && !m.OneWay {
			m.Done(nil, cluster.ErrRefused)
		} else {
			m.Deliver(m.Done)
		}
	})
	require.NoError(t, r.decommission("storage-1"))
	r.awaitSteady(nodesListed(3))
	r.requireWhole(3)
}

func TestANodeThatIsDecommissionedAsItJoinsHandsTheReplicaOn(t *testing.T) {
	r := startPlanned(t, cluster.Options{Ranges: 1})
	r.preload(all, 0, 30, 10)
	r.addNodes(2)
	r.holdMoves(switched)
	require.NoError(t, r.decommission("storage-1"))
	r.awaitStatus(func(status *hengev1.StatusResponse) bool { return status.Ranges[0].Leader == "storage-4" })
	require.NoError(t, r.decommission("storage-4"))
	r.Network.Heal()
	r.awaitSteady(nodesListed(3))
	r.requireWhole(4)
}

func TestAMoveThatIsStuckGivesUpItsSlot(t *testing.T) {
	r := startPlanned(t, cluster.Options{Ranges: 3}, func(config *router.Config) { config.Moves = 1 })
	var stuck atomic.Pointer[string]
	r.Network.Intercept(func(m cluster.Message) {
		if fill := m.Request.GetFill(); fill != nil && (stuck.CompareAndSwap(nil, new(string(fill.Key))) || *stuck.Load() == string(fill.Key)) {
			m.Done(nil, cluster.ErrRefused)
		} else {
			m.Deliver(m.Done)
		}
	})
	r.addNodes(1)
	require.NoError(t, r.decommission("storage-1"))
	r.eventually(func() bool { return r.Count("router", "henge.router.moves_finished") >= 2 })
	r.Network.Heal()
	r.awaitSteady(nodesListed(3))
}

func TestAnyRouterShowsHowFarAMoveHasGot(t *testing.T) {
	r := startPlanned(t, cluster.Options{Ranges: 1, Routers: 2, TCP: true})
	r.preload(all, 0, 5, 1000)
	r.addNodes(1)
	r.Network.Cut("gateway-1", "router-1")
	r.awaitStatus(func(status *hengev1.StatusResponse) bool { return status.Ranges[0].Bytes >= 10_000 })
	r.holdMoves(filling)
	require.NoError(t, r.decommission("storage-1"))

	// The ordered half of the rows comes by snapshot, which is not held.
	status := r.awaitStatus(func(status *hengev1.StatusResponse) bool { return status.Ranges[0].MovedBytes > 0 })
	moving := status.Ranges[0]
	require.Less(t, moving.MovedBytes, moving.Bytes)
	require.Equal(t, hengev1.NodeState_NODE_STATE_LEAVING, status.Nodes[0].State)
	require.Equal(t, []uint64{moving.Bytes, moving.MovedBytes}, []uint64{status.Nodes[0].DataBytes, status.Nodes[3].DataBytes})
	require.NoError(t, r.decommission("storage-1"))

	r.Network.Heal()
	r.awaitSteady(nodesListed(3))
	brief, err := hengev1.NewClusterServiceClient(r.conn).Status(t.Context(), &hengev1.StatusRequest{NodesOnly: true})
	require.NoError(t, err)
	require.Empty(t, brief.Ranges)
}

func TestAnIdlePlannerChangesNothing(t *testing.T) {
	r := startPlanned(t, cluster.Options{Nodes: 5})
	r.awaitSteady(func(status *hengev1.StatusResponse) bool {
		return !slices.ContainsFunc(status.Nodes, func(node *hengev1.NodeStatus) bool { return node.Leaders < 3 || node.Leaders > 4 })
	})
	var surveys, others atomic.Int64
	r.Network.Intercept(func(m cluster.Message) {
		if report := m.Request.GetReport(); m.From == "router-1" && report.GetReplicas() {
			surveys.Add(1)
		} else if m.From == "router-1" {
			others.Add(1)
		}
		m.Deliver(m.Done)
	})
	r.eventually(func() bool { return surveys.Load() >= 10*int64(len(r.Nodes)) })
	require.Zero(t, others.Load())
}

func TestAMoveOutlastsTheLossOfTheRackThatItIsIn(t *testing.T) {
	r := startPlanned(t, cluster.Options{Ranges: 1, Racks: []string{"a", "b", "c", "a", "a"}})
	r.preload(all, 0, 30, 10)
	r.addNodes(1)
	held := r.holdMoves(switched)
	require.NoError(t, r.decommission("storage-1"))
	r.eventually(func() bool { return held.Load() > 0 })
	cluster.Kill(r.Nodes[0], r.Nodes[3])
	r.Network.Heal()
	r.addNodes(1)
	r.eventually(func() bool { return r.removeNode("storage-4") == nil })
	r.awaitSteady(func(status *hengev1.StatusResponse) bool {
		return slices.Contains(status.Ranges[0].Range.Nodes, "storage-5")
	})
	r.requireWhole(4)
}
