package catalog

import (
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/quorum"
	"github.com/hengedb/henge/pkg/schema"
)

// GiveUpLedger ends a refusal that protects the usage ledger.
const GiveUpLedger = "give up all recorded usage with `henge keyspace drop " + schema.SystemKeyspace + " --drop-tables`"

// CanLose returns why a node's data must not be given up, if so: each of its ranges needs a majority on
// other nodes that are up, to be rebuilt from. Call it within the Update that gives the node up, so that
// two nodes never each count on the other.
func (s *Snapshot) CanLose(node *clusterv1.Node, up func(node uint64) bool) error {
	// Users' keyspaces come first, so that nobody gives up the ledger only to be refused again.
	for _, keyspace := range s.UserKeyspaces() {
		if err := s.canRebuild(keyspace, node, up); err != nil {
			return err
		}
	}
	if system := s.SystemKeyspace(); system != nil && s.canRebuild(system, node, up) != nil {
		return fault.New(fault.NotEnoughNodes, "without %s, too few replicas of the usage ledger are up to rebuild it; bring back the nodes that are down, with their data, or %s", node.Name, GiveUpLedger)
	}
	return nil
}

func (s *Snapshot) canRebuild(keyspace *clusterv1.Keyspace, node *clusterv1.Node, up func(node uint64) bool) error {
	for _, r := range s.TokenMap(keyspace.Id) {
		if descriptor.On(r, node.Id) == nil {
			continue
		}
		left := quorum.Where(r, func(replica *clusterv1.Replica) bool {
			return replica.NodeId != node.Id && s.Node(replica.NodeId).GetState() != hengev1.NodeState_NODE_STATE_LOST && up(replica.NodeId)
		})
		switch met := quorum.Majority(r).Met(left); {
		case !met && descriptor.Voters(r) < 3:
			return fault.New(fault.NotEnoughNodes, "a range of keyspace %s has too few replicas to rebuild the one on %s: that takes a majority without it, and so 3; restore the node's data, or export what can be read and drop the keyspace",
				keyspace.Name, node.Name)
		case !met:
			return fault.New(fault.NotEnoughNodes, "without %s, a range of keyspace %s has %d of its %d replicas up, and it takes a majority to rebuild one; bring back the nodes that are down, with their data",
				node.Name, keyspace.Name, left.Len(), len(r.Replicas))
		}
	}
	return nil
}

// Holds reports whether a node has a replica of a keyspace, by etcd or by what has been learned since.
func (s *Snapshot) Holds(keyspace *clusterv1.Keyspace, node uint64) bool {
	on := func(r *clusterv1.Range) bool { return descriptor.On(r, node) != nil }
	return slices.ContainsFunc(keyspace.Ranges, on) || slices.ContainsFunc(s.learned[keyspace.Id], on)
}
