// Package cluster runs real Henge services inside a test: embedded etcd, Pebble on disks that can
// lose power, and a network and clock that the test controls.
package cluster

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/localetcd"
	"github.com/hengedb/henge/services/gateway"
	"github.com/hengedb/henge/services/router"
)

// Patience is how long a test waits for something that should happen. It is not a measure of speed.
const Patience = time.Minute

// Options shapes a cluster. The zero Options gives three storage nodes, a router and a gateway.
type Options struct {
	Nodes, Routers, Gateways int
	// Racks names each node's rack.
	Racks []string
	// TCP joins the services by gRPC streams on loopback, in place of direct calls.
	TCP bool
	// HintBytes and RequestBytes are passed to the storage nodes and the gateways.
	HintBytes, RequestBytes int64
	// Tick and LogBytes are passed to the storage nodes.
	Tick     time.Duration
	LogBytes int
}

// Cluster has a keyspace "main", and stops when its test ends.
type Cluster struct {
	Network  *Network
	Nodes    []*Node
	Routers  []*router.Router
	Gateways []*gateway.Gateway

	t       testing.TB
	options Options
	// skew is how far the services' clock is ahead of the real one.
	skew       atomic.Int64
	etcdConfig localetcd.Config
	etcd       *localetcd.Server
	etcdClient *clientv3.Client
}

// Start returns a cluster that is ready for requests.
func Start(t testing.TB, options Options) *Cluster {
	t.Helper()
	c := &Cluster{t: t, options: options, Network: newNetwork(link.NewInProcess())}
	if options.TCP {
		c.Network = newNetwork(link.TCP{})
	}
	c.etcdConfig = localetcd.Config{Dir: t.TempDir(), ClientAddress: "127.0.0.1:0"}
	c.StartEtcd()
	t.Cleanup(c.StopEtcd)
	c.etcdConfig.ClientAddress = c.etcd.Address()
	var err error
	c.etcdClient, err = localetcd.Client([]string{c.etcd.Address()}, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = c.etcdClient.Close() })

	for range cmp.Or(options.Routers, 1) {
		c.AddRouter()
	}
	for range cmp.Or(options.Nodes, 3) {
		require.NoError(t, c.NewNode().Start())
	}
	for range cmp.Or(options.Gateways, 1) {
		c.AddGateway()
	}
	_, err = c.Client().Schema().CreateKeyspace(t.Context(), &hengev1.CreateKeyspaceRequest{Name: "main", ReplicationFactor: uint32(min(3, len(c.Nodes)))})
	require.NoError(t, err)
	return c
}

// AddRouter starts another router, named like "router-2".
func (c *Cluster) AddRouter() {
	name := fmt.Sprintf("router-%d", len(c.Routers)+1)
	r, err := router.Start(c.context(), router.Config{Env: c.env(name), Network: c.Network.join(name), Etcd: c.etcdClient, Listen: c.listen(name)})
	require.NoError(c.t, err)
	c.Routers = append(c.Routers, r)
	c.t.Cleanup(func() { require.NoError(c.t, r.Stop(c.context())) })
}

// AddGateway starts another gateway, named like "gateway-2".
func (c *Cluster) AddGateway() {
	name := fmt.Sprintf("gateway-%d", len(c.Gateways)+1)
	g, err := gateway.Start(c.context(), gateway.Config{
		Env: c.env(name), Network: c.Network.join(name), Etcd: c.etcdClient, Listen: "127.0.0.1:0", RequestBytes: c.options.RequestBytes,
	})
	require.NoError(c.t, err)
	c.Gateways = append(c.Gateways, g)
	c.t.Cleanup(func() { require.NoError(c.t, g.Stop(c.context())) })
}

// Addresses returns where the gateways listen.
func (c *Cluster) Addresses() (addresses []string) {
	for _, g := range c.Gateways {
		addresses = append(addresses, g.Address())
	}
	return addresses
}

// Client returns a new client of all the gateways.
func (c *Cluster) Client(options ...client.Option) *client.Client {
	dialled, err := client.Dial(c.Addresses(), options...)
	require.NoError(c.t, err)
	c.t.Cleanup(func() { _ = dialled.Close() })
	return dialled
}

// StartEtcd starts etcd again, with its data and address.
func (c *Cluster) StartEtcd() {
	var err error
	c.etcd, err = localetcd.Start(c.etcdConfig)
	require.NoError(c.t, err)
}

// StopEtcd stops etcd.
func (c *Cluster) StopEtcd() { c.etcd.Stop() }

// Now is the time on the services' clock.
func (c *Cluster) Now() time.Time { return time.Now().Add(time.Duration(c.skew.Load())) }

// Advance moves the services' clock on.
func (c *Cluster) Advance(by time.Duration) { c.skew.Add(int64(by)) }

func (c *Cluster) env(name string) environment.Env {
	env := environment.Silent()
	env.Now = c.Now
	env.Log = slog.New(slog.NewTextHandler(c.t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})).With("service", name)
	return env
}

func (c *Cluster) listen(name string) string {
	if c.options.TCP {
		return "127.0.0.1:0"
	}
	return name
}

// context bounds a start or a stop. The test's own has ended by the time that it cleans up.
func (c *Cluster) context() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	context.AfterFunc(ctx, cancel)
	return ctx
}
