package planner

import (
	"context"
	"maps"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/services/router/internal/placement"
)

// reviewSystem fits the system keyspace's replication to the nodes that there are.
func (t *term) reviewSystem(ctx context.Context) (err error) {
	if _, due := systemReplication(t.Cache.Current()); !due {
		return nil
	}
	ctx, span := t.Env.StartTrace(ctx, "placement.system_keyspace")
	defer func() { span.End(err) }()
	return t.update(ctx, func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		if replication, due := systemReplication(snapshot); due {
			keyspace := proto.CloneOf(snapshot.SystemKeyspace())
			keyspace.Replication = replication
			change.PutKeyspace(keyspace)
		}
		return nil
	})
}

// systemReplication returns what the system keyspace should have, and reports whether that is a change.
// With nowhere to go it stays as it is, and a leaving node that holds it waits.
func systemReplication(snapshot *catalog.Snapshot) (replication map[string]uint32, due bool) {
	keyspace := snapshot.SystemKeyspace()
	if keyspace == nil {
		return nil, false
	}
	replication = placement.SystemReplication(snapshot.Nodes, func(node uint64) bool { return snapshot.Holds(keyspace, node) })
	return replication, len(replication) > 0 && !maps.Equal(replication, keyspace.Replication)
}
