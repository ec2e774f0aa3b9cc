package planner

import (
	"context"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/quorum"
	"github.com/hengedb/henge/services/router/internal/placement"
)

// reviewSystem fits the system keyspace's replication to the nodes that there are. If it can never be
// written again, or has nowhere to go, it is dropped, so that its nodes can retire. Metering makes it anew.
func (t *term) reviewSystem(ctx context.Context) (err error) {
	if _, due := systemReplication(t.Cache.Current()); !due {
		return nil
	}
	ctx, span := t.Env.StartTrace(ctx, "placement.system_keyspace")
	defer func() { span.End(err) }()
	dropped := false
	err = t.update(ctx, func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		replication, due := systemReplication(snapshot)
		keyspace := proto.CloneOf(snapshot.SystemKeyspace())
		if dropped = due && len(replication) == 0; dropped {
			change.DropTables(keyspace)
			change.DropKeyspace(keyspace)
		} else if due {
			keyspace.Replication = replication
			change.PutKeyspace(keyspace)
		}
		return nil
	})
	if dropped && err == nil {
		t.Env.Log.Warn("the usage ledger is lost with the nodes that were taken out, and starts again empty")
	}
	return err
}

// systemReplication returns what the system keyspace should have, which is nothing if it cannot go on,
// and reports whether that is a change.
func systemReplication(snapshot *catalog.Snapshot) (replication map[string]uint32, due bool) {
	keyspace := snapshot.SystemKeyspace()
	if keyspace == nil {
		return nil, false
	}
	mayReturn := func(replica *clusterv1.Replica) bool {
		return snapshot.Node(replica.NodeId).GetState() != placement.Lost
	}
	if slices.ContainsFunc(snapshot.TokenMap(keyspace.Id), func(r *clusterv1.Range) bool {
		return len(r.Replicas) > 0 && !quorum.Majority(r).Met(quorum.Where(r, mayReturn))
	}) {
		return nil, true
	}
	replication = placement.SystemReplication(snapshot.Nodes, func(node uint64) bool { return snapshot.Holds(keyspace, node) })
	return replication, !maps.Equal(replication, keyspace.Replication)
}
