package admin

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/router/internal/placement"
	"github.com/hengedb/henge/services/router/internal/survey"
)

// DecommissionNode marks a running node as leaving. The planner then drains it, and retires it.
func (a *Admin) DecommissionNode(ctx context.Context, request *hengev1.DecommissionNodeRequest) error {
	return a.takeOut(ctx, "router.decommission_node", request.Name, placement.Leaving, func(_ *catalog.Snapshot, s *survey.Survey, node *clusterv1.Node) error {
		switch {
		case node.State == placement.Lost:
			return fault.New(fault.InvalidRequest, "node %s has been removed already, and is listed until its replicas are rebuilt", node.Name)
		case !s.Up(node.Id):
			return fault.New(fault.InvalidRequest, "node %s is down, so it cannot hand over its replicas; start it, or give it up with `henge node remove`", node.Name)
		default:
			return nil
		}
	})
}

// RemoveNode marks a node that is down as lost. The planner then rebuilds its replicas, and retires it.
func (a *Admin) RemoveNode(ctx context.Context, request *hengev1.RemoveNodeRequest) error {
	return a.takeOut(ctx, "router.remove_node", request.Name, placement.Lost, func(snapshot *catalog.Snapshot, s *survey.Survey, node *clusterv1.Node) error {
		switch {
		case s.Up(node.Id):
			return fault.New(fault.InvalidRequest, "node %s is up, and can hand over its replicas; use `henge node decommission`", node.Name)
		case s.Alive(node):
			return fault.New(fault.InvalidRequest, "node %s does not answer the router, but other nodes still see it; retry once they do not, or use `henge node decommission`", node.Name)
		default:
			return snapshot.CanLose(node, s.Up)
		}
	})
}

// takeOut gives a node a state in which it is no member, if check allows and enough are left.
func (a *Admin) takeOut(ctx context.Context, what, name string, state hengev1.NodeState, check func(*catalog.Snapshot, *survey.Survey, *clusterv1.Node) error) error {
	var s *survey.Survey
	return a.change(ctx, what, func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		node := findNode(snapshot, name)
		if node == nil {
			return fault.New(fault.NodeNotFound, "the cluster has no storage node %.80q; see `henge status`", name)
		}
		if node.State == state {
			return nil
		}
		// Asking again at each try could take longer than the catalog stays the same.
		if s == nil {
			s = survey.Take(ctx, a.Cache, a.Nodes, reportPatience)
		}
		if err := cmp.Or(check(snapshot, s, node), checkSpared(snapshot, node), checkLedgerSpared(snapshot, node)); err != nil {
			return err
		}
		node = proto.CloneOf(node)
		node.State = state
		change.PutNode(node)
		return nil
	})
}

// findNode prefers the node that has taken a lost one's name.
func findNode(snapshot *catalog.Snapshot, name string) (found *clusterv1.Node) {
	for _, node := range snapshot.Nodes {
		if node.Name == name && (found == nil || found.State == placement.Lost) {
			found = node
		}
	}
	return found
}

// checkSpared refuses to take out a node whose replicas of users' keyspaces would have nowhere to go.
func checkSpared(snapshot *catalog.Snapshot, node *clusterv1.Node) error {
	left := placement.Members(snapshot.Nodes, node.Datacenter)
	if node.State == placement.Member {
		left--
	}
	for _, keyspace := range snapshot.UserKeyspaces() {
		if factor := keyspace.Replication[node.Datacenter]; left < factor && (node.State == placement.Member || snapshot.Holds(keyspace, node.Id)) {
			return fault.New(fault.NotEnoughNodes, "keyspace %s needs %d storage nodes in datacenter %s, and without %s there are %d; start another first, or lower the replication with `henge keyspace alter`",
				keyspace.Name, factor, node.Datacenter, node.Name, left)
		}
	}
	return nil
}
