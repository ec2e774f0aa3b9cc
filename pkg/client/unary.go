package client

import (
	"context"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

// Schema manages keyspaces and tables. A change whose outcome is unknown is never repeated.
func (c *Client) Schema() hengev1.SchemaServiceClient {
	return hengev1.NewSchemaServiceClient(anyGateway{c})
}

// Cluster reports on the cluster, takes nodes out of it, and repairs it. A change to a node whose
// outcome is unknown is never repeated.
func (c *Client) Cluster() hengev1.ClusterServiceClient {
	return hengev1.NewClusterServiceClient(anyGateway{c})
}

// Capacity sets what tables may consume, explains requests and reads the usage ledger. A setting whose
// outcome is unknown is never repeated, as that could undo a later one.
func (c *Client) Capacity() hengev1.CapacityServiceClient {
	return hengev1.NewCapacityServiceClient(anyGateway{c})
}

// Access manages users, roles and grants. A change whose outcome is unknown is never repeated.
func (c *Client) Access() hengev1.AccessServiceClient {
	return hengev1.NewAccessServiceClient(anyGateway{c})
}

// Statements runs CQL and PartiQL. A statement whose outcome is unknown is never repeated.
func (c *Client) Statements() hengev1.StatementServiceClient {
	return hengev1.NewStatementServiceClient(anyGateway{c})
}

// BackupStep is for package backup.
func (c *Client) BackupStep(ctx context.Context, step *clusterv1.BackupStepRequest) (*clusterv1.BackupStepResponse, error) {
	return clusterv1.NewBackupServiceClient(anyGateway{c}).BackupStep(ctx, step)
}

// Status reports on the cluster's nodes and ranges.
func (c *Client) Status(ctx context.Context) (*hengev1.StatusResponse, error) {
	return c.Cluster().Status(ctx, &hengev1.StatusRequest{})
}

// repeatable has the methods of anyGateway that are safe to repeat.
var repeatable = map[string]effect{
	clusterv1.BackupService_BackupStep_FullMethodName:       harmless,
	hengev1.AccessService_ListRoles_FullMethodName:          harmless,
	hengev1.AccessService_WhoAmI_FullMethodName:             harmless,
	hengev1.CapacityService_Activity_FullMethodName:         meterRead,
	hengev1.CapacityService_DescribeCapacity_FullMethodName: meterRead,
	hengev1.CapacityService_Explain_FullMethodName:          harmless,
	hengev1.CapacityService_HotKeys_FullMethodName:          meterRead,
	hengev1.CapacityService_StoredBytes_FullMethodName:      harmless,
	hengev1.CapacityService_Usage_FullMethodName:            meterRead,
	hengev1.ClusterService_Repair_FullMethodName:            harmless,
	hengev1.ClusterService_Status_FullMethodName:            harmless,
	hengev1.SchemaService_DescribeKeyspace_FullMethodName:   harmless,
	hengev1.SchemaService_ListKeyspaces_FullMethodName:      harmless,
	hengev1.SchemaService_DescribeTable_FullMethodName:      harmless,
	hengev1.SchemaService_ListTables_FullMethodName:         harmless,
}

// anyGateway lets generated stubs make unary calls with the client's balancing and retries.
type anyGateway struct {
	client *Client
}

func (g anyGateway) Invoke(ctx context.Context, method string, request, response any, options ...grpc.CallOption) error {
	// A backup's step carries stored rows, and has a limit of its own.
	if message, ok := request.(proto.Message); ok && method != clusterv1.BackupService_BackupStep_FullMethodName {
		if failure := checkWhole(message); failure != nil {
			return failure
		}
	}
	effect, safe := repeatable[method]
	if !safe {
		effect = schemaChange
	}
	err := g.client.retry(ctx, effect, func(ctx context.Context, s *session) *fault.Error {
		return s.invoke(ctx, effect, method, request, response, options...)
	})
	if executed, ok := response.(*hengev1.ExecuteResponse); ok && err == nil {
		count(ctx, executed.GetConsumed())
	}
	return err
}

func (anyGateway) NewStream(_ context.Context, _ *grpc.StreamDesc, method string, _ ...grpc.CallOption) (grpc.ClientStream, error) {
	return nil, fault.New(fault.Internal, "%s is a stream, which cannot be retried as a unary call is", method)
}

// invoke makes one attempt at a unary call.
func (s *session) invoke(ctx context.Context, effect effect, method string, request, response any, options ...grpc.CallOption) *fault.Error {
	if !s.unary.TryRLock() {
		return unanswered(ctx, s.address, harmless)
	}
	defer s.unary.RUnlock()
	ctx, cancel := context.WithTimeout(withTraceMetadata(ctx), attemptTime)
	defer cancel()

	var reached peer.Peer
	err := s.conn.Invoke(ctx, method, request, response, append(slices.Clip(options), grpc.Peer(&reached))...)
	if err == nil {
		return nil
	}
	// gRPC names the peer only of a call that got as far as a connection.
	if reached.Addr == nil {
		effect = harmless
	}
	return s.explain(ctx, err, effect)
}

// explain converts the error of a gRPC call.
func (s *session) explain(ctx context.Context, err error, effect effect) *fault.Error {
	if failure, explained := fault.FromStatus(err); explained {
		return failure
	}
	switch status.Code(err) {
	case codes.Unimplemented:
		return fault.New(fault.InvalidRequest, "the server at %s does not know this call; check that it is a Henge gateway, and no older than this client", s.address)
	case codes.DeadlineExceeded:
		// The gateway's copy of the deadline can pass a moment before ours.
		return s.late(effect)
	default:
		return unanswered(ctx, s.address, effect)
	}
}

// late describes an attempt that ran out of time.
func (s *session) late(effect effect) *fault.Error {
	expired, cancel := context.WithTimeout(context.Background(), 0)
	defer cancel()
	return unanswered(expired, s.address, effect)
}
