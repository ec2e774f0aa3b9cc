package admin

import (
	"cmp"
	"context"
	"regexp"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/router/internal/placement"
)

const defaultReplicationFactor, defaultRangeCount = 3, 16

var keyspaceName = regexp.MustCompile(`^[A-Za-z0-9_]{1,48}$`)

// CreateKeyspace places a new keyspace's ranges on the nodes that there are.
func (a *Admin) CreateKeyspace(ctx context.Context, request *hengev1.CreateKeyspaceRequest) (response *hengev1.DescribeKeyspaceResponse, err error) {
	switch {
	case !keyspaceName.MatchString(request.Name):
		return nil, fault.New(fault.InvalidRequest, "a keyspace's name is 1 to 48 letters, digits and underscores, not %.80q", request.Name)
	case request.RangeCount > limits.KeyspaceRanges:
		return nil, fault.New(fault.LimitExceeded, "a keyspace starts with at most %d ranges", limits.KeyspaceRanges)
	}
	if err := schema.CheckMode(request.DefaultMode); err != nil {
		return nil, err
	}
	err = a.change(ctx, "router.create_keyspace", func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		if _, err := snapshot.FindKeyspace(request.Name); err == nil {
			return fault.New(fault.AlreadyExists, "keyspace %s already exists", request.Name)
		}
		replication, err := replicationOf(request, snapshot.Nodes)
		if err != nil {
			return err
		}
		replicas := countReplicas(snapshot)
		var candidates []placement.Candidate
		for _, node := range snapshot.Nodes {
			candidates = append(candidates, placement.Candidate{Node: node, Up: a.link(snapshot, node).Up(), Replicas: replicas[node.Id]})
		}
		ranges, err := placement.Plan(candidates, replication, int(cmp.Or(request.RangeCount, defaultRangeCount)))
		if err != nil {
			return err
		}
		keyspace := &clusterv1.Keyspace{Id: change.Revision, Name: request.Name, Replication: replication, Ranges: ranges, DefaultMode: cmp.Or(request.DefaultMode, hengev1.Mode_MODE_ORDERED)}
		change.PutKeyspace(keyspace)
		response = describe(snapshot, keyspace)
		return nil
	})
	return response, err
}

func replicationOf(request *hengev1.CreateKeyspaceRequest, nodes []*clusterv1.Node) (map[string]uint32, error) {
	if len(request.Replication) > 0 {
		for datacenter, factor := range request.Replication {
			if factor == 0 || request.ReplicationFactor != 0 {
				return nil, fault.New(fault.InvalidRequest, "give datacenter %.80q one replica or more, and no replication_factor beside it", datacenter)
			}
		}
		return request.Replication, nil
	}
	if len(nodes) == 0 {
		return nil, fault.New(fault.NotEnoughNodes, "the cluster has no storage node yet; start some with `henge storage`")
	}
	replication := map[string]uint32{}
	for _, node := range nodes {
		replication[node.Datacenter] = cmp.Or(request.ReplicationFactor, defaultReplicationFactor)
	}
	return replication, nil
}

// DescribeKeyspace returns a keyspace and its token map.
func (a *Admin) DescribeKeyspace(ctx context.Context, request *hengev1.DescribeKeyspaceRequest) (*hengev1.DescribeKeyspaceResponse, error) {
	snapshot, _ := a.latest(ctx)
	keyspace, err := snapshot.FindKeyspace(request.Name)
	if err != nil {
		return nil, err
	}
	return describe(snapshot, keyspace), nil
}

// ListKeyspaces returns every keyspace.
func (a *Admin) ListKeyspaces(ctx context.Context) *hengev1.ListKeyspacesResponse {
	snapshot, _ := a.latest(ctx)
	response := &hengev1.ListKeyspacesResponse{}
	for _, keyspace := range snapshot.Keyspaces {
		response.Keyspaces = append(response.Keyspaces, summarize(keyspace))
	}
	return response
}

func summarize(keyspace *clusterv1.Keyspace) *hengev1.Keyspace {
	return &hengev1.Keyspace{Name: keyspace.Name, Replication: keyspace.Replication, RangeCount: uint32(len(keyspace.Ranges)), DefaultMode: keyspace.DefaultMode}
}

func describe(snapshot *catalog.Snapshot, keyspace *clusterv1.Keyspace) *hengev1.DescribeKeyspaceResponse {
	response := &hengev1.DescribeKeyspaceResponse{Keyspace: summarize(keyspace)}
	for _, r := range keyspace.Ranges {
		described := &hengev1.Range{FirstToken: r.FirstToken, LastToken: r.LastToken, Epoch: r.Epoch}
		for _, replica := range r.Replicas {
			described.Nodes = append(described.Nodes, snapshot.Node(replica.NodeId).GetName())
		}
		response.Ranges = append(response.Ranges, described)
	}
	return response
}
