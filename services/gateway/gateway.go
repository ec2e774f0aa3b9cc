// Package gateway is the service that users call. Its doors translate each public protocol into the
// one request model, which it checks, encodes and hands to a router. It keeps no state.
package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"sync/atomic"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/backup"
	"github.com/hengedb/henge/pkg/balancer"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/admission"
	"github.com/hengedb/henge/services/gateway/internal/cache"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor"
	"github.com/hengedb/henge/services/gateway/internal/grpcdoor"
	"github.com/hengedb/henge/services/gateway/internal/language"
	"github.com/hengedb/henge/services/gateway/internal/leases"
	"github.com/hengedb/henge/services/gateway/internal/observation"
	"github.com/hengedb/henge/services/gateway/internal/usage"
)

// The defaults of Config.
const (
	DefaultRequestBytes = 256 << 20
	DefaultCacheBytes   = 64 << 20
)

// Config sets up a gateway.
type Config struct {
	Env     environment.Env
	Network link.Network
	// Etcd lists the routers, the metering services, the budgets, the users and the gateways that serve CQL.
	Etcd *clientv3.Client
	// Listen is the address of the public gRPC API.
	Listen string
	// DynamoDB sets up the door for DynamoDB's HTTP API.
	DynamoDB DynamoDB
	// CQL sets up the door for Cassandra's protocol.
	CQL CQL
	// Security has TLS, the first administrator and the audit log.
	Security Security
	// Datacenter is what the LOCAL levels mean. It may be empty if no keyspace is in several.
	Datacenter string
	// RequestBytes is the memory that requests in progress may hold before more are refused.
	RequestBytes int64
	// CacheBytes is the memory of the read cache, for all tables together. It is at least 1 MiB.
	CacheBytes int64
	// TraceViewer is the URL to which a trace's id is added to see it. It is empty if Env exports no traces.
	TraceViewer string
	// Unmetered has requests neither priced, counted nor throttled.
	Unmetered bool
}

// DynamoDB is part of Config.
type DynamoDB struct {
	// Listen is its address. Without one, it is not served.
	Listen string
	// Keyspace holds its tables. The default is "main".
	Keyspace string
	// Hosts are the names, beside localhost, by which its callers may know the gateway.
	Hosts []string
	// Backups is where its calls on backups keep them. Without it they are refused.
	Backups backup.Store
}

// CQL is part of Config.
type CQL struct {
	// Listen is its address. Without one, it is not served.
	Listen string
	// Advertise is where drivers are told to find it. Without a host or a port, it has Listen's.
	Advertise netip.AddrPort
}

// Gateway is a running gateway.
type Gateway struct {
	address, dynamoAddress, cqlAddress string
	routers                            *balancer.Balancer
	serving                            atomic.Bool
	doors, parts                       lifecycle.Stack
}

// Start serves once it knows of a router. It waits for one as long as ctx lasts.
func Start(ctx context.Context, config Config) (*Gateway, error) {
	if config.RequestBytes == 0 {
		config.RequestBytes = DefaultRequestBytes
	}
	if config.CacheBytes = cmp.Or(config.CacheBytes, DefaultCacheBytes); config.CacheBytes < cache.MinBytes {
		return nil, errors.New("the read cache needs at least 1 MiB")
	}
	g := &Gateway{}
	if err := g.start(ctx, config); err != nil {
		return nil, errors.Join(err, g.Stop(ctx))
	}
	g.serving.Store(true)
	return g, nil
}

func (g *Gateway) start(ctx context.Context, config Config) (err error) {
	notice := time.AfterFunc(2*time.Second, func() { config.Env.Log.Info("the gateway waits for etcd to list a router") })
	defer notice.Stop()
	g.routers = g.follow(catalog.Routers, config)
	if err := g.routers.AwaitFirst(ctx); err != nil {
		return fmt.Errorf("find a router in etcd: %w", err)
	}
	var metering *core.Metering
	if !config.Unmetered {
		if metering, err = g.startMetering(ctx, config); err != nil {
			return err
		}
	}

	users, err := g.loadUsers(ctx, config)
	if err != nil {
		return err
	}
	requests, err := core.New(config.Env, g.routers, users, config.Datacenter, metering, cache.New(config.Env, config.CacheBytes))
	if err != nil {
		return err
	}
	if founder := config.Security.Founder; founder != nil {
		if err := found(ctx, requests, founder); err != nil {
			return fmt.Errorf("add the administrator %s: %w", founder.Name, err)
		}
	}
	observation.ExportErrors(ctx, config.Env)
	g.parts.Go(func(ctx context.Context) { confirmUsers(ctx, requests) })
	return g.openDoors(config, requests)
}

func (g *Gateway) openDoors(config Config, requests *core.Core) error {
	secure := config.Security.TLS
	budget := admission.NewBudget(config.Env, config.RequestBytes)
	socket, err := budget.Listen(config.Listen)
	if err != nil {
		return err
	}
	g.address = socket.Addr().String()
	native := grpcdoor.Config{TLS: secure, TraceViewer: config.TraceViewer, Languages: map[hengev1.Language]language.Language{
		hengev1.Language_LANGUAGE_CQL:     cqldoor.NewLanguage(config.Env, requests, config.Datacenter),
		hengev1.Language_LANGUAGE_PARTIQL: dynamodoor.NewLanguage(requests, budget),
	}}
	g.doors.OnStop(grpcdoor.Serve(config.Env, socket, native, requests, budget).Drain)
	if config.DynamoDB.Listen != "" {
		if socket, err = budget.Listen(config.DynamoDB.Listen); err != nil {
			return fmt.Errorf("serve DynamoDB's API: %w", err)
		}
		g.dynamoAddress = socket.Addr().String()
		door := dynamodoor.Config{Keyspace: cmp.Or(config.DynamoDB.Keyspace, schema.DefaultKeyspace), Hosts: config.DynamoDB.Hosts, TLS: secure, Backups: config.DynamoDB.Backups}
		g.doors.OnStop(dynamodoor.Serve(config.Env, socket, door, requests, budget).Drain)
	}
	if config.CQL.Listen != "" {
		if socket, err = budget.Listen(config.CQL.Listen); err != nil {
			return fmt.Errorf("serve CQL: %w", err)
		}
		g.cqlAddress = socket.Addr().String()
		door := cqldoor.Config{Etcd: config.Etcd, Datacenter: config.Datacenter, Advertise: config.CQL.Advertise, TLS: secure}
		g.doors.OnStop(cqldoor.Serve(config.Env, socket, door, requests, budget).Drain)
	}
	return nil
}

// follow returns a balancer over the instances that etcd lists of a service.
func (g *Gateway) follow(service catalog.Service, config Config) *balancer.Balancer {
	instances := balancer.New(service, config.Network, config.Datacenter)
	g.parts.OnStop(func(context.Context) { instances.Close() })
	g.parts.Go(func(ctx context.Context) { service.Watch(ctx, config.Etcd, config.Env.Log, instances.Update) })
	return instances
}

// startMetering waits for the budgets, but not for a metering service.
func (g *Gateway) startMetering(ctx context.Context, config Config) (_ *core.Metering, err error) {
	m, meters := &core.Metering{}, g.follow(catalog.Meters, config)
	if m.Leases, err = leases.New(config.Env, meters); err != nil {
		return nil, err
	}
	if m.Usage, err = usage.New(config.Env, meters); err != nil {
		return nil, err
	}
	loading, loaded := context.WithCancel(ctx)
	defer loaded()
	g.parts.OnStop(func(ctx context.Context) {
		m.Usage.Flush(ctx, func(ctx context.Context, report *clusterv1.UsageReport) error {
			return catalog.LeaveUsage(ctx, config.Etcd, report)
		})
	})
	g.parts.Go(m.Leases.Run, m.Usage.Run, func(ctx context.Context) {
		catalog.FollowBudgets(ctx, config.Etcd, config.Env.Log, func(budgets []*clusterv1.Budget) {
			m.Leases.SetBudgets(budgets)
			loaded()
		})
	})
	if <-loading.Done(); ctx.Err() != nil {
		return nil, fmt.Errorf("read the budgets in etcd: %w", ctx.Err())
	}
	return m, nil
}

// Address is where the gRPC API listens.
func (g *Gateway) Address() string { return g.address }

// DynamoDBAddress is where DynamoDB's API listens, if it does.
func (g *Gateway) DynamoDBAddress() string { return g.dynamoAddress }

// CQLAddress is where Cassandra's protocol is served, if it is.
func (g *Gateway) CQLAddress() string { return g.cqlAddress }

// Ready reports whether the gateway serves requests, and can reach a router.
func (g *Gateway) Ready() bool { return g.serving.Load() && g.routers.Up() }

// Drain closes the doors, and finishes the requests in progress for as long as ctx lasts.
func (g *Gateway) Drain(ctx context.Context) error {
	g.serving.Store(false)
	return g.doors.Stop(ctx)
}

// Stop drains, and then hands over its usage. What it has not when ctx ends is lost.
func (g *Gateway) Stop(ctx context.Context) error {
	return errors.Join(g.Drain(ctx), g.parts.Stop(ctx))
}
