package serve

import (
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

const (
	mainKeyspace    = "main"
	mainReplication = 3

	bootstrapTimeout = 30 * time.Second
	bootstrapPause   = 10 * time.Millisecond
)

// bootstrap waits until the gateway reports those storage nodes up, and creates the keyspace main if
// it is missing. It goes through the public API, so the path that clients take is known to work.
func bootstrap(ctx context.Context, l layout, nodes []string) error {
	connection, err := grpc.NewClient(hostPort(reachable(l.host), gatewayService.port),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	if err != nil {
		return err
	}
	defer connection.Close()

	for deadline := time.Now().Add(bootstrapTimeout); ; time.Sleep(bootstrapPause) {
		attempt, cancel := context.WithTimeout(ctx, bootstrapTimeout)
		if err = checkNodesUp(attempt, connection, nodes); err == nil {
			err = createMain(attempt, connection, len(nodes))
		}
		cancel()
		if err == nil || ctx.Err() != nil {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("the cluster was not ready after %v: %s", bootstrapTimeout, status.Convert(err).Message())
		}
	}
}

func checkNodesUp(ctx context.Context, connection *grpc.ClientConn, names []string) error {
	report, err := hengev1.NewClusterServiceClient(connection).Status(ctx, &hengev1.StatusRequest{})
	if err != nil {
		return err
	}
	for _, name := range names {
		if !slices.ContainsFunc(report.GetNodes(), func(node *hengev1.NodeStatus) bool {
			// After a restart a node may still be dialling its peers, and would fail a write at ALL.
			cutOff := slices.ContainsFunc(node.GetCannotReach(), func(peer string) bool { return slices.Contains(names, peer) })
			return node.GetName() == name && node.GetUp() && !cutOff
		}) {
			return fmt.Errorf("%s is down or cannot reach its peers", name)
		}
	}
	return nil
}

func createMain(ctx context.Context, connection *grpc.ClientConn, nodes int) error {
	schema := hengev1.NewSchemaServiceClient(connection)
	_, err := schema.DescribeKeyspace(ctx, &hengev1.DescribeKeyspaceRequest{Name: mainKeyspace})
	if status.Code(err) == codes.NotFound {
		_, err = schema.CreateKeyspace(ctx, &hengev1.CreateKeyspaceRequest{
			Name: mainKeyspace, ReplicationFactor: uint32(min(mainReplication, nodes)),
		})
	}
	return err
}
