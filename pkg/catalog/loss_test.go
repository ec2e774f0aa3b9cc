package catalog

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/schema"
)

func TestANodeThatTheLedgerNeedsCannotBeLost(t *testing.T) {
	nodes := []*clusterv1.Node{{Id: 1, Name: "one"}, {Id: 2, Name: "two"}}
	held := &clusterv1.Range{Id: 1, Epoch: 1, Replicas: []*clusterv1.Replica{{Id: 1, NodeId: 1}, {Id: 2, NodeId: 2}}}
	snapshot, err := newSnapshot(&clusterv1.Catalog{
		Nodes: nodes, Keyspaces: []*clusterv1.Keyspace{{Id: 1, Name: schema.SystemKeyspace, Ranges: []*clusterv1.Range{held}}},
	}, &Snapshot{})
	require.NoError(t, err)
	up := func(node uint64) bool { return node == 2 }
	require.ErrorContains(t, snapshot.CanLose(nodes[0], up), "henge keyspace drop system_henge --drop-tables")
}
