// Package gateway is the service that users call. Its doors translate each public protocol into the
// one request model, which it checks, encodes and hands to a router. It keeps no state.
package gateway

import (
	"context"
	"errors"
	"net"
	"sync/atomic"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/services/gateway/internal/admission"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/grpcdoor"
	"github.com/hengedb/henge/services/gateway/internal/routers"
)

// DefaultRequestBytes is the default of Config.RequestBytes.
const DefaultRequestBytes = 256 << 20

// Config sets up a gateway.
type Config struct {
	Env     environment.Env
	Network link.Network
	// Etcd lists the routers.
	Etcd *clientv3.Client
	// Listen is the address of the public gRPC API.
	Listen string
	// Datacenter is what the LOCAL levels mean. It may be empty if no keyspace is in several.
	Datacenter string
	// RequestBytes is the memory that requests in progress may hold before more are refused.
	RequestBytes int64
}

// Gateway is a running gateway.
type Gateway struct {
	address string
	routers *routers.Balancer
	serving atomic.Bool
	parts   lifecycle.Stack
}

// Start serves once it knows of a router. It waits for one as long as ctx lasts.
func Start(ctx context.Context, config Config) (*Gateway, error) {
	if config.RequestBytes == 0 {
		config.RequestBytes = DefaultRequestBytes
	}
	g := &Gateway{routers: routers.New(config.Network, config.Datacenter)}
	g.parts.OnStop(func(context.Context) { g.routers.Close() })
	g.parts.Go(func(ctx context.Context) { catalog.Routers.Watch(ctx, config.Etcd, config.Env.Log, g.routers.Update) })
	if err := g.routers.AwaitFirst(ctx, config.Env.Log); err != nil {
		return nil, errors.Join(err, g.Stop(ctx))
	}

	requests, err := core.New(config.Env, g.routers, config.Datacenter)
	if err != nil {
		return nil, errors.Join(err, g.Stop(ctx))
	}
	socket, err := net.Listen("tcp", config.Listen)
	if err != nil {
		return nil, errors.Join(err, g.Stop(ctx))
	}
	g.address = socket.Addr().String()
	budget := admission.NewBudget(config.Env, config.RequestBytes)
	g.parts.OnStop(grpcdoor.Serve(config.Env, socket, requests, budget).Drain)
	g.serving.Store(true)
	return g, nil
}

// Address is where the gRPC API listens.
func (g *Gateway) Address() string { return g.address }

// Ready reports whether the gateway serves requests, and can reach a router.
func (g *Gateway) Ready() bool { return g.serving.Load() && g.routers.Up() }

// Stop finishes the requests in progress, for as long as ctx lasts.
func (g *Gateway) Stop(ctx context.Context) error {
	g.serving.Store(false)
	return g.parts.Stop(ctx)
}
