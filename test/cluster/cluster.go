// Package cluster runs real Henge services inside a test: embedded etcd, Pebble on disks that can
// lose power, and a network and clock that the test controls.
package cluster

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/localetcd"
	"github.com/hengedb/henge/pkg/secrets"
	"github.com/hengedb/henge/services/gateway"
	"github.com/hengedb/henge/services/router"
	"github.com/hengedb/henge/services/storage"
)

// Patience is how long a test waits for something that should happen. It is not a measure of speed.
const Patience = time.Minute

// Options shapes a cluster. The zero Options gives three storage nodes, a router and a gateway.
type Options struct {
	Nodes, Routers, Gateways int
	// Meterings is how many metering services there are. The default is none.
	Meterings int
	// Racks names each node's rack.
	Racks []string
	// Datacenters is how many there are. Nodes, routers and gateways are dealt out to them in turn.
	Datacenters int
	// Storage, Router and Gateway, if they are set, change the settings of each of those before it starts.
	Storage func(*storage.Config)
	Router  func(*router.Config)
	Gateway func(*gateway.Config)
	// TCP joins the services by gRPC streams on loopback, in place of direct calls.
	TCP bool
	// Secure runs the cluster as after `henge init`: TCP, with TLS everywhere, encryption and a founder, Cluster.Admin.
	Secure bool
	// HintBytes and RequestBytes are passed to the storage nodes and the gateways.
	HintBytes, RequestBytes int64
	// Tick and LogBytes are passed to the storage nodes.
	Tick     time.Duration
	LogBytes int
	// RequestIDTime is passed to them too.
	RequestIDTime time.Duration
	// Ranges is how many the keyspace has.
	Ranges int
	// SyncTime is the longest that a disk takes to sync.
	SyncTime time.Duration
	// Seed decides how long each sync takes, and which unsynced data survives a crash.
	Seed uint64
	// Relays puts each gateway behind an address that outlives it, which KillGateway needs.
	Relays bool
	// CQLHosts gives each gateway's CQL door a loopback IP address of its own. The test is skipped except on Linux.
	CQLHosts bool
	// Encrypted gives the storage nodes a master key, as Secure does too.
	Encrypted bool
	// Env, if it is set, changes what each service logs and traces to.
	Env func(*environment.Env)
	// Log takes the services' warnings, in place of the test's output.
	Log io.Writer
}

// Cluster has a keyspace "main", and stops when its test ends.
type Cluster struct {
	Network *Network
	Nodes   []*Node
	// A router or gateway is nil from when it is killed until it is started again.
	Routers  []*router.Router
	Gateways []*gateway.Gateway
	// Secrets and Admin are zero without Options.Secure.
	Secrets secrets.Dir
	Admin   User
	// MasterKey is the path that storage nodes are given as they start, or "".
	MasterKey string

	t       testing.TB
	options Options
	keyring *secrets.Keyring
	// skew is how far the services' clock is ahead of the real one.
	skew atomic.Int64
	// offsets holds an *atomic.Int64 by service name: how far that one's clock is from the others'.
	offsets sync.Map
	// meters holds a meter by service name.
	meters sync.Map
	// The hosts and relays are in the order of Routers and Gateways.
	routerHosts, gatewayHosts []*host
	relays, cqlRelays         []*relay
	repairers                 []*repairer
	meterings                 []*meteringHost
	dying                     sync.WaitGroup

	etcdConfig localetcd.Config
	etcd       *localetcd.Server
	etcdClient *clientv3.Client
}

// Start returns a cluster that is ready for requests.
func Start(t testing.TB, options Options) *Cluster {
	t.Helper()
	if options.CQLHosts && runtime.GOOS != "linux" {
		t.Skip("only Linux is sure to have more loopback addresses than one")
	}
	options.TCP = options.TCP || options.Secure
	c := &Cluster{t: t, options: options, Network: newNetwork(link.NewInProcess())}
	c.etcdConfig = localetcd.Config{Dir: t.TempDir(), ClientAddress: "127.0.0.1:0"}
	if options.Secure {
		c.initSecrets()
		c.etcdConfig.Credentials = c.keyring.Mutual()
		c.MasterKey = c.Secrets.Path(secrets.MasterKeyFile)
	} else if options.Encrypted {
		c.Encrypt()
	}
	if options.TCP {
		c.Network = newNetwork(link.TCP{Credentials: c.etcdConfig.Credentials})
	}
	c.StartEtcd()
	t.Cleanup(c.StopEtcd)
	c.etcdConfig.ClientAddress = c.etcd.Address()
	var err error
	c.etcdClient, err = localetcd.SecureClient([]string{c.etcd.Address()}, c.etcdConfig.Credentials, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = c.etcdClient.Close() })
	t.Cleanup(c.dying.Wait)

	for range cmp.Or(options.Routers, 1) {
		c.AddRouter()
	}
	for range cmp.Or(options.Nodes, 3) {
		require.NoError(t, c.NewNode().Start())
	}
	for range options.Meterings {
		c.AddMetering()
	}
	for range cmp.Or(options.Gateways, 1) {
		c.AddGateway()
	}
	_, err = c.Client().Schema().CreateKeyspace(t.Context(), &hengev1.CreateKeyspaceRequest{
		Name: "main", ReplicationFactor: uint32(min(3, len(c.Nodes)/max(options.Datacenters, 1))), RangeCount: uint32(options.Ranges),
	})
	require.NoError(t, err)
	return c
}

// Client returns a new client of all the gateways. It is any Admin's, unless an option gives another token, or "".
func (c *Cluster) Client(options ...client.Option) *client.Client {
	if c.options.Secure {
		options = append([]client.Option{client.WithTLS(c.TLS()), client.WithToken(c.Admin.Token)}, options...)
	}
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

// SeverableEtcd returns another client of etcd, and a function that cuts it off for good.
func (c *Cluster) SeverableEtcd() (_ *clientv3.Client, sever func()) {
	r := c.newRelay("127.0.0.1:0")
	r.forwardTo(c.etcd.Address())
	relayed, err := localetcd.SecureClient([]string{r.socket.Addr().String()}, c.etcdConfig.Credentials, nil)
	require.NoError(c.t, err)
	c.t.Cleanup(func() { _ = relayed.Close() })
	return relayed, r.sever
}

// Kept returns the values that etcd has under a prefix.
func (c *Cluster) Kept(prefix string) (values [][]byte) {
	response, err := c.etcdClient.Get(c.context(), prefix, clientv3.WithPrefix())
	require.NoError(c.t, err)
	for _, kv := range response.Kvs {
		values = append(values, kv.Value)
	}
	return values
}

func (c *Cluster) env(name string) environment.Env {
	env, offset := environment.Silent(), c.clockOffset(name)
	env.Now = func() time.Time { return c.Now().Add(time.Duration(offset.Load())) }
	env.Meter = c.meter(name)
	env.Log = slog.New(slog.NewTextHandler(cmp.Or(c.options.Log, c.t.Output()), &slog.HandlerOptions{Level: slog.LevelWarn})).With("service", name)
	if c.options.Env != nil {
		c.options.Env(&env)
	}
	return env
}

// bury silences a service at once, and stops what is left of it in the background.
func (c *Cluster) bury(h *host, stop func(context.Context) error) {
	h.die()
	c.dying.Go(func() { assert.NoError(c.t, stop(c.context()), "stopping the remains of %s", h.name) })
}

// Datacenter returns that of the node, router or gateway at a position, like "datacenter2".
func (c *Cluster) Datacenter(i int) string {
	return fmt.Sprintf("datacenter%d", 1+i%max(c.options.Datacenters, 1))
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
