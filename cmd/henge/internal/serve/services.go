// Package serve holds the commands that run Henge: one for each service, and `up` for all of them.
package serve

import (
	"context"

	"github.com/spf13/pflag"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/localetcd"
	"github.com/hengedb/henge/services/gateway"
	"github.com/hengedb/henge/services/router"
	"github.com/hengedb/henge/services/storage"
)

// services is in the order of starting, which is the reverse of stopping. An entry here gives a
// service its command and its place in `henge up`.
var services = []*service{&etcdService, &routerService, &storageService, &gatewayService}

// service describes one kind of server.
type service struct {
	name    string
	summary string
	// port is the default for its main listener. The next ones are for HTTP and gossip.
	port uint16
	// hasDir is set if it keeps data, and advertises if other services find its address in etcd.
	hasDir, advertises bool
	// essential is set if reads and writes need an instance of it.
	essential bool
	// flags adds those that only this service has.
	flags func(*pflag.FlagSet, *instance)
	// start returns once the instance serves. The context bounds only that.
	start func(context.Context, instance, wiring) (running, error)
}

// wiring is what the process gives to an instance.
type wiring struct {
	env     environment.Env
	network link.Network
	etcd    *clientv3.Client
}

// running is a started instance, in this process or another.
type running interface {
	Ready() bool
	// Stop drains until ctx ends, and then stops.
	Stop(ctx context.Context) error
}

var gatewayService = service{
	name:      "gateway",
	summary:   "Run a gateway, which serves the public API",
	port:      7400,
	essential: true,
	start: func(ctx context.Context, i instance, w wiring) (running, error) {
		return gateway.Start(ctx, gateway.Config{Env: w.env, Network: w.network, Etcd: w.etcd, Listen: i.address()})
	},
}

var routerService = service{
	name:       "router",
	summary:    "Run a router, which keeps the schema and sends requests to replicas",
	port:       7410,
	advertises: true,
	essential:  true,
	start: func(ctx context.Context, i instance, w wiring) (running, error) {
		return router.Start(ctx, router.Config{
			Env: w.env, Network: w.network, Etcd: w.etcd, Listen: i.address(), Advertise: i.advertisedAddress(),
		})
	},
}

var storageService = service{
	name:       "storage",
	summary:    "Run a storage node, which holds and replicates rows",
	port:       7500,
	hasDir:     true,
	advertises: true,
	essential:  true,
	flags: func(flags *pflag.FlagSet, i *instance) {
		flags.Uint16Var(&i.gossipPort, "gossip-port", 0, "the `port` for gossip, UDP and TCP (default --port plus 2)")
		flags.StringVar(&i.datacenter, "datacenter", storage.DefaultDatacenter, "the node's datacenter")
		flags.StringVar(&i.rack, "rack", storage.DefaultRack, "the node's rack; replicas are spread over racks")
		i.budget.register(flags)
	},
	start: func(ctx context.Context, i instance, w wiring) (running, error) {
		return storage.Start(ctx, storage.Config{
			Env: w.env, Network: w.network, Etcd: w.etcd, Name: i.name, Dir: i.dir,
			Listen: i.address(), Advertise: i.advertisedAddress(), GossipListen: i.gossipAddress(),
			Datacenter: i.datacenter, Rack: i.rack,
			CacheBytes: int64(i.budget.cacheMB) * megabyte, HintBytes: int64(i.budget.hintsMB) * megabyte,
		})
	},
}

var etcdService = service{
	name:    "etcd",
	summary: "Run a single-member etcd, for a cluster that has no other",
	port:    7420,
	hasDir:  true,
	start: func(_ context.Context, i instance, w wiring) (running, error) {
		server, err := localetcd.Start(localetcd.Config{Dir: i.dir, ClientAddress: i.address(), Log: w.env.Log})
		return runningEtcd{server}, err
	},
}

type runningEtcd struct{ server *localetcd.Server }

func (runningEtcd) Ready() bool { return true }

func (e runningEtcd) Stop(context.Context) error {
	e.server.Stop()
	return nil
}
