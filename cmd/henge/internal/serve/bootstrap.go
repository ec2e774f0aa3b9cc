package serve

import (
	"context"
	"errors"
	"fmt"
	"maps"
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

// bootstrap waits until the gateway reports those storage nodes up, and gives the keyspace main replicas
// in each new datacenter. It goes through the public API, so the path that clients take is known to work.
func bootstrap(ctx context.Context, l layout, shape shape, nodes []instance) error {
	var names []string
	replication := map[string]uint32{}
	for _, i := range nodes {
		names, replication[i.datacenter] = append(names, i.name), min(replication[i.datacenter]+1, mainReplication)
	}
	connection, err := grpc.NewClient(hostPort(reachable(l.host), gatewayService.port),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	if err != nil {
		return err
	}
	defer connection.Close()

	for deadline := time.Now().Add(bootstrapTimeout); ; time.Sleep(bootstrapPause) {
		attempt, cancel := context.WithTimeout(ctx, bootstrapTimeout)
		if err = checkNodesUp(attempt, connection, names); err == nil {
			err = replicateMain(attempt, connection, shape, replication)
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
	report, err := hengev1.NewClusterServiceClient(connection).Status(ctx, &hengev1.StatusRequest{NodesOnly: true})
	if err != nil {
		return err
	}
	if !report.GetEtcdUp() {
		return errors.New("etcd is down")
	}
	// One that is not listed has just finished leaving.
	for _, node := range report.GetNodes() {
		// After a restart a node may still be dialling its peers, and would fail a write at ALL.
		cutOff := slices.ContainsFunc(node.GetCannotReach(), func(peer string) bool { return slices.Contains(names, peer) })
		if slices.Contains(names, node.GetName()) && node.GetState() != hengev1.NodeState_NODE_STATE_LOST && (!node.GetUp() || cutOff) {
			return fmt.Errorf("%s is down or cannot reach its peers", node.GetName())
		}
	}
	return nil
}

// replicateMain leaves an old datacenter alone, as the user may have altered the keyspace there.
func replicateMain(ctx context.Context, connection *grpc.ClientConn, shape shape, replication map[string]uint32) error {
	schema := hengev1.NewSchemaServiceClient(connection)
	described, err := schema.DescribeKeyspace(ctx, &hengev1.DescribeKeyspaceRequest{Name: mainKeyspace})
	if status.Code(err) == codes.NotFound {
		_, err = schema.CreateKeyspace(ctx, &hengev1.CreateKeyspaceRequest{Name: mainKeyspace, Replication: replication})
		return err
	}
	added := maps.Clone(replication)
	maps.DeleteFunc(added, func(datacenter string, _ uint32) bool {
		return shape.founded(datacenter) || described.GetKeyspace().GetReplication()[datacenter] > 0
	})
	if err == nil && len(added) > 0 {
		_, err = schema.AlterKeyspace(ctx, &hengev1.AlterKeyspaceRequest{Name: mainKeyspace, Replication: added})
	}
	return err
}
