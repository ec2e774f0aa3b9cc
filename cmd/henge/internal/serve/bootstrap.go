package serve

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/link"
)

const (
	mainKeyspace    = "main"
	mainReplication = 3

	bootstrapTimeout = 30 * time.Second
	bootstrapPause   = 10 * time.Millisecond
)

// bootstrap waits until a router reports the storage nodes up, and gives the keyspace main replicas in each
// new datacenter. It calls the router as a service does, since `henge up` has no user's credentials.
func (c *cluster) bootstrap(ctx context.Context, l layout, shape shape) error {
	var names []string
	replication := map[string]uint32{}
	for _, i := range c.nodes() {
		names, replication[i.datacenter] = append(names, i.name), min(replication[i.datacenter]+1, mainReplication)
	}
	first := l.of(&routerService)[0]
	known, err := c.process.readCatalog(ctx, first)
	if err != nil {
		return fmt.Errorf("reading the catalog from etcd: %w", err)
	}
	router := c.process.network().Dial(link.Endpoint{Address: first.address(), Cluster: known.Cluster.GetId()})
	defer router.Close()

	for deadline := time.Now().Add(bootstrapTimeout); ; time.Sleep(bootstrapPause) {
		attempt, cancel := context.WithTimeout(ctx, limits.RequestTime)
		if err = checkNodesUp(attempt, router, names); err == nil {
			err = replicateMain(attempt, router, shape, replication)
		}
		if cancel(); err == nil && !c.ready() {
			err = errors.New("no gateway reaches a router")
		}
		if err == nil || ctx.Err() != nil {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("the cluster was not ready after %v: %w", bootstrapTimeout, err)
		}
	}
}

func checkNodesUp(ctx context.Context, router link.Link, names []string) error {
	response, err := link.Call(ctx, router, &clusterv1.Request{Kind: &clusterv1.Request_Status{Status: &hengev1.StatusRequest{NodesOnly: true}}})
	if err != nil {
		return err
	}
	if !response.GetStatus().GetEtcdUp() {
		return errors.New("etcd is down")
	}
	// One that is not listed has just finished leaving.
	for _, node := range response.GetStatus().GetNodes() {
		// After a restart a node may still be dialling its peers, and would fail a write at ALL.
		cutOff := slices.ContainsFunc(node.GetCannotReach(), func(peer string) bool { return slices.Contains(names, peer) })
		if slices.Contains(names, node.GetName()) && node.GetState() != hengev1.NodeState_NODE_STATE_LOST && (!node.GetUp() || cutOff) {
			return fmt.Errorf("%s is down or cannot reach its peers", node.GetName())
		}
	}
	return nil
}

// replicateMain leaves an old datacenter alone, as the user may have altered the keyspace there.
func replicateMain(ctx context.Context, router link.Link, shape shape, replication map[string]uint32) error {
	describe := &hengev1.DescribeKeyspaceRequest{Name: mainKeyspace}
	described, err := link.Call(ctx, router, &clusterv1.Request{Kind: &clusterv1.Request_DescribeKeyspace{DescribeKeyspace: describe}})
	if fault.Is(err, fault.KeyspaceNotFound) {
		create := &hengev1.CreateKeyspaceRequest{Name: mainKeyspace, Replication: replication}
		_, err = link.Call(ctx, router, &clusterv1.Request{Kind: &clusterv1.Request_CreateKeyspace{CreateKeyspace: create}})
		return err
	}
	added := maps.Clone(replication)
	maps.DeleteFunc(added, func(datacenter string, _ uint32) bool {
		return shape.founded(datacenter) || described.GetKeyspace().GetKeyspace().GetReplication()[datacenter] > 0
	})
	if err == nil && len(added) > 0 {
		alter := &hengev1.AlterKeyspaceRequest{Name: mainKeyspace, Replication: added}
		_, err = link.Call(ctx, router, &clusterv1.Request{Kind: &clusterv1.Request_AlterKeyspace{AlterKeyspace: alter}})
	}
	return err
}
