package admin

import (
	"cmp"
	"context"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
)

// Status asks every storage node how it is.
func (a *Admin) Status(ctx context.Context) *hengev1.StatusResponse {
	snapshot, etcdUp := a.latest(ctx)
	response := &hengev1.StatusResponse{ClusterId: snapshot.Cluster.Id, EtcdUp: etcdUp}
	replicas := countReplicas(snapshot)
	for i, reported := range a.ask(ctx, snapshot, &clusterv1.Report{KnownRevision: math.MaxUint64}) {
		node := snapshot.Nodes[i]
		status := &hengev1.NodeStatus{
			Name: node.Name, Address: node.Address, Datacenter: node.Datacenter, Rack: node.Rack,
			Up: reported != nil, Replicas: uint32(replicas[node.Id]),
		}
		proto.Merge(status, reported)
		response.Nodes = append(response.Nodes, status)
	}
	slices.SortFunc(response.Nodes, func(a, b *hengev1.NodeStatus) int { return cmp.Compare(a.Name, b.Name) })
	return response
}

func countReplicas(snapshot *catalog.Snapshot) map[uint64]int {
	byNode := map[uint64]int{}
	for _, keyspace := range snapshot.Keyspaces {
		for _, r := range keyspace.Ranges {
			for _, replica := range r.Replicas {
				byNode[replica.NodeId]++
			}
		}
	}
	return byNode
}
