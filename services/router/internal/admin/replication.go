package admin

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/router/internal/placement"
)

// replicationOf returns that of a new keyspace.
func replicationOf(request *hengev1.CreateKeyspaceRequest, nodes []*clusterv1.Node) (map[string]uint32, error) {
	for datacenter, factor := range request.Replication {
		if factor == 0 || request.ReplicationFactor != 0 {
			return nil, fault.New(fault.InvalidRequest, "give datacenter %.80q one replica or more, and no replication_factor beside it", datacenter)
		}
	}
	replication := request.Replication
	if len(replication) == 0 {
		replication = map[string]uint32{}
		for _, datacenter := range datacenters(nodes) {
			replication[datacenter] = cmp.Or(request.ReplicationFactor, defaultReplicationFactor)
		}
	}
	if len(replication) == 0 {
		return nil, fault.New(fault.NotEnoughNodes, "the cluster has no storage node yet; start some with `henge storage`")
	}
	return replication, checkReplication(nodes, nil, replication)
}

// AlterKeyspace records the replication that a keyspace should have. The planner then brings that about.
func (a *Admin) AlterKeyspace(ctx context.Context, request *hengev1.AlterKeyspaceRequest) (response *hengev1.DescribeKeyspaceResponse, err error) {
	if err := refuseSystem(request.Name); err != nil {
		return nil, err
	}
	if err := schema.CheckMode(request.DefaultMode); err != nil {
		return nil, err
	}
	if request.ReplicationFactor != 0 && len(request.Replication) > 0 || proto.Equal(request, &hengev1.AlterKeyspaceRequest{Name: request.Name}) {
		return nil, fault.New(fault.InvalidRequest, "give either a replication factor of 1 or more, or the replicas by datacenter")
	}
	err = a.change(ctx, "router.alter_keyspace", func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		old, err := snapshot.FindKeyspace(request.Name)
		if err != nil {
			return err
		}
		keyspace := proto.CloneOf(old)
		for datacenter, factor := range old.Replication {
			keyspace.Replication[datacenter] = cmp.Or(request.ReplicationFactor, factor)
		}
		maps.Copy(keyspace.Replication, request.Replication)
		if err := checkReplication(snapshot.Nodes, old.Replication, keyspace.Replication); err != nil {
			return err
		}
		if maps.DeleteFunc(keyspace.Replication, func(_ string, factor uint32) bool { return factor == 0 }); len(keyspace.Replication) == 0 {
			return fault.New(fault.InvalidRequest, "that would leave keyspace %s no replica; keep one in some datacenter, or drop the keyspace", keyspace.Name)
		}
		keyspace.DefaultMode, keyspace.Options = cmp.Or(request.DefaultMode, old.DefaultMode), schema.WithOptions(keyspace.Options, request.SetOptions)
		if !proto.Equal(old, keyspace) {
			change.PutKeyspace(keyspace)
		}
		response = &hengev1.DescribeKeyspaceResponse{Keyspace: summarize(snapshot, keyspace)}
		return checkOptions(keyspace.Options)
	})
	return response, err
}

// checkReplication lets a factor stay or fall whatever nodes there are, since that is the way out of
// having too few.
func checkReplication(nodes []*clusterv1.Node, old, wanted map[string]uint32) error {
	var total uint64
	for _, factor := range wanted {
		total += uint64(factor)
	}
	if total > limits.Replicas {
		return fault.New(fault.LimitExceeded, "a keyspace has at most %d replicas over all datacenters, not %d", limits.Replicas, total)
	}
	known := datacenters(nodes)
	for _, datacenter := range slices.Sorted(maps.Keys(wanted)) {
		if old[datacenter] == 0 && !slices.Contains(known, datacenter) {
			return fault.New(fault.NotEnoughNodes, "no storage node is in datacenter %.80q; start some there, or name one of: %s", datacenter, strings.Join(known, ", "))
		}
		if wanted[datacenter] > old[datacenter] {
			if err := placement.CheckFactor(nodes, datacenter, wanted[datacenter]); err != nil {
				return err
			}
		}
	}
	return nil
}

// datacenters returns those that have a member, in order.
func datacenters(nodes []*clusterv1.Node) (names []string) {
	for _, node := range nodes {
		if node.State == placement.Member {
			names = append(names, node.Datacenter)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
