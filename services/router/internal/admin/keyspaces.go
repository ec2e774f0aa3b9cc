package admin

import (
	"cmp"
	"context"
	"regexp"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/router/internal/placement"
)

const defaultReplicationFactor, defaultRangeCount = 3, 16

var keyspaceName = regexp.MustCompile(`^[A-Za-z0-9_]{1,48}$`)

// CreateKeyspace places a new keyspace's ranges on the members that there are.
func (a *Admin) CreateKeyspace(ctx context.Context, request *hengev1.CreateKeyspaceRequest) (*hengev1.DescribeKeyspaceResponse, error) {
	return a.createKeyspace(ctx, request, nil)
}

func (a *Admin) createKeyspace(ctx context.Context, request *hengev1.CreateKeyspaceRequest, quota *hengev1.Capacity) (response *hengev1.DescribeKeyspaceResponse, err error) {
	if err := checkKeyspaceName(request.Name); err != nil {
		return nil, err
	}
	if request.RangeCount > limits.KeyspaceRanges {
		return nil, fault.New(fault.LimitExceeded, "a keyspace starts with at most %d ranges", limits.KeyspaceRanges)
	}
	if err := cmp.Or(schema.CheckMode(request.DefaultMode), checkOptions(request.Options)); err != nil {
		return nil, err
	}
	err = a.create(ctx, "router.create_keyspace", func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		if _, err := snapshot.FindKeyspace(request.Name); err == nil {
			return fault.New(fault.AlreadyExists, "keyspace %s already exists", request.Name)
		}
		replication, err := replicationOf(request, snapshot.Nodes)
		if err != nil {
			return err
		}
		ranges, err := placement.Plan(a.candidates(snapshot), replication, int(cmp.Or(request.RangeCount, defaultRangeCount)))
		if err != nil {
			return err
		}
		keyspace := &clusterv1.Keyspace{Id: change.Revision, Name: request.Name, Replication: replication, Ranges: ranges, DefaultMode: request.DefaultMode, Options: request.Options}
		change.PutKeyspace(keyspace)
		putBudget(snapshot, change, keys.QuotaID(keyspace.Id), keyspace.Name, quota)
		response = describe(snapshot, keyspace)
		return nil
	})
	return response, err
}

func checkKeyspaceName(name string) error {
	if !keyspaceName.MatchString(name) {
		return fault.New(fault.InvalidRequest, "a keyspace's name is 1 to 48 letters, digits and underscores, not %.80q", name)
	}
	return refuseSystem(name)
}

const maxOptionBytes = 16 << 10

func checkOptions(options map[string]string) error {
	if (&clusterv1.Keyspace{Options: options}).SizeVT() > maxOptionBytes {
		return fault.New(fault.LimitExceeded, "a keyspace's options take at most %d bytes", maxOptionBytes)
	}
	return nil
}

func (a *Admin) candidates(snapshot *catalog.Snapshot) (candidates []placement.Candidate) {
	replicas, leads := countReplicas(snapshot)
	for _, node := range snapshot.Nodes {
		up := a.Nodes.Get(snapshot.Endpoint(node.Id), link.Quick).Up()
		candidates = append(candidates, placement.Candidate{Node: node, Up: up, Replicas: replicas[node.Id], Leads: leads[node.Id]})
	}
	return candidates
}

// DescribeKeyspace returns a keyspace and its token map.
func (a *Admin) DescribeKeyspace(ctx context.Context, request *hengev1.DescribeKeyspaceRequest) (*hengev1.DescribeKeyspaceResponse, error) {
	snapshot := a.Latest(ctx)
	keyspace, err := snapshot.FindKeyspace(request.Name)
	if err != nil {
		return nil, err
	}
	return describe(snapshot, keyspace), nil
}

// ListKeyspaces returns every keyspace.
func (a *Admin) ListKeyspaces(ctx context.Context) *hengev1.ListKeyspacesResponse {
	snapshot := a.Latest(ctx)
	response := &hengev1.ListKeyspacesResponse{}
	for _, keyspace := range snapshot.Keyspaces {
		response.Keyspaces = append(response.Keyspaces, summarize(snapshot, keyspace))
	}
	return response
}

func summarize(snapshot *catalog.Snapshot, keyspace *clusterv1.Keyspace) *hengev1.Keyspace {
	return &hengev1.Keyspace{
		Name: keyspace.Name, Replication: keyspace.Replication, RangeCount: uint32(len(rangesOf(snapshot, keyspace))), DefaultMode: keyspace.DefaultMode,
		Options: keyspace.Options, Types: keyspace.Types,
		Quota: snapshot.Budget(keys.QuotaID(keyspace.Id)).GetCapacity().GetOnDemand(),
	}
}

// rangesOf allows for a keyspace that is being created.
func rangesOf(snapshot *catalog.Snapshot, keyspace *clusterv1.Keyspace) descriptor.TokenMap {
	if known := snapshot.TokenMap(keyspace.Id); len(known) > 0 {
		return known
	}
	return keyspace.Ranges
}

func describe(snapshot *catalog.Snapshot, keyspace *clusterv1.Keyspace) *hengev1.DescribeKeyspaceResponse {
	response := &hengev1.DescribeKeyspaceResponse{Keyspace: summarize(snapshot, keyspace)}
	for _, r := range rangesOf(snapshot, keyspace) {
		response.Ranges = append(response.Ranges, describeRange(snapshot, r))
	}
	return response
}

func describeRange(snapshot *catalog.Snapshot, r *clusterv1.Range) *hengev1.Range {
	name := func(replica *clusterv1.Replica) string { return snapshot.Node(replica.GetNodeId()).GetName() }
	described := &hengev1.Range{
		FirstToken: r.FirstToken, LastToken: r.LastToken, Epoch: r.Epoch,
		Joining: name(descriptor.InRole(r, descriptor.Joining)), Leaving: name(descriptor.InRole(r, descriptor.Leaving)),
	}
	for _, replica := range r.Replicas {
		if descriptor.Readable(r, replica) {
			described.Nodes = append(described.Nodes, name(replica))
		}
	}
	return described
}
