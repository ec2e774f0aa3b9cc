// Package router is the service that knows where data is: it sends each request to a replica of its
// range, joins pages across ranges, and is the one writer of the schema and token maps. One router
// at a time also places, moves and splits ranges.
package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/leaders"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/workers"
	"github.com/hengedb/henge/services/router/internal/admin"
	"github.com/hengedb/henge/services/router/internal/backfill"
	"github.com/hengedb/henge/services/router/internal/backup"
	"github.com/hengedb/henge/services/router/internal/dispatch"
	"github.com/hengedb/henge/services/router/internal/planner"
	"github.com/hengedb/henge/services/router/internal/transact"
)

// The defaults of Config.
const (
	DefaultRangeBytes    = 512 << 20
	DefaultRangeLoad     = 5000
	DefaultDeadAfter     = 10 * time.Minute
	DefaultMoves         = 8
	DefaultPlanInterval  = 5 * time.Second
	DefaultBackfillBytes = 16 << 20
)

// Config sets up a router. From RangeBytes on, zero values take defaults, and only the settings of the
// router that is elected to place ranges count.
type Config struct {
	Env     environment.Env
	Network link.Network
	Etcd    *clientv3.Client
	Listen  string
	// Advertise is where gateways reach Listen. The default is Listen itself.
	Advertise string
	// Datacenter, if it is set, makes gateways there prefer this router.
	Datacenter string

	// RangeBytes is the size above which a range splits.
	RangeBytes int64
	// RangeLoad is how many requests a second split a range, if they last.
	RangeLoad int
	// DeadAfter is how long a storage node is silent before its replicas go to others.
	DeadAfter time.Duration
	// Moves bounds the replicas being moved at once. No node takes part in more than half of them.
	Moves int
	// PlanInterval is how often an idle planner asks the nodes how they are. Its patience scales with it.
	PlanInterval time.Duration
	// BackfillBytes is how much of their tables new indexes read each second, all together.
	BackfillBytes int64
}

// Router is a running router.
type Router struct {
	ready   atomic.Bool
	parts   lifecycle.Stack
	workers workers.Pool
}

// Start reads the catalog, founding the cluster if etcd has none, and serves. It waits for etcd as
// long as ctx lasts.
func Start(ctx context.Context, config Config) (*Router, error) {
	if config.RangeBytes < 0 || config.RangeLoad < 0 || config.DeadAfter < 0 || config.Moves < 0 || config.PlanInterval < 0 || config.BackfillBytes < 0 {
		return nil, errors.New("a router's sizes, counts and times must not be negative")
	}
	env, cache := config.Env, catalog.NewCache()
	store := catalog.NewStore(config.Etcd, cache)
	notice := time.AfterFunc(2*time.Second, func() { env.Log.Info("the router waits for etcd") })
	defer notice.Stop()
	if err := store.Found(ctx, env.Random); err != nil {
		return nil, fmt.Errorf("reach etcd: %w", err)
	}
	if err := store.Load(ctx); err != nil {
		return nil, fmt.Errorf("read the catalog: %w", err)
	}

	r, nodes := &Router{}, link.NewPool(link.Spanning(env, config.Network, cache.Beyond(config.Datacenter)))
	r.parts.OnStop(func(context.Context) {
		nodes.Close()
		r.workers.Close()
	})
	r.parts.Go(
		func(ctx context.Context) { store.Follow(ctx, env.Log) },
		func(ctx context.Context) { cache.Each(ctx, func(*catalog.Snapshot) { nodes.Retain(cache.Knows) }) },
	)
	env.Gauge("henge.router.catalog_revision", "Revision of the schema and token maps in use.", func() int64 { return int64(cache.Current().Revision()) })

	caller := leaders.New(cache, nodes)
	administrator := &admin.Admin{Env: env, Store: store, Cache: cache, Nodes: nodes, Leaders: caller}
	builder := backfill.New(backfill.Config{
		Env: env, Store: store, Cache: cache, Nodes: nodes, Leaders: caller,
		Bytes: cmp.Or(config.BackfillBytes, DefaultBackfillBytes), Pause: cmp.Or(config.PlanInterval, DefaultPlanInterval) / 10,
	})
	placer := planner.New(planner.Config{
		Env: env, Etcd: config.Etcd, Store: store, Cache: cache, Nodes: nodes, Leaders: caller, Alongside: builder.Run,
		RangeBytes: uint64(cmp.Or(config.RangeBytes, DefaultRangeBytes)), RangeLoad: cmp.Or(config.RangeLoad, DefaultRangeLoad), Moves: cmp.Or(config.Moves, DefaultMoves),
		DeadAfter: cmp.Or(config.DeadAfter, DefaultDeadAfter), Interval: cmp.Or(config.PlanInterval, DefaultPlanInterval),
	})
	repairs := &repairers{network: config.Network}
	r.parts.Go(placer.Run, func(ctx context.Context) {
		catalog.Repairers.Watch(ctx, config.Etcd, env.Log, func(listed []catalog.Instance) {
			repairs.listed.Store(&listed)
			administrator.SetRepairers(listed)
		})
	}, func(ctx context.Context) { catalog.Meters.Watch(ctx, config.Etcd, env.Log, administrator.SetMeters) })

	self := link.Endpoint{Address: config.Listen, Cluster: cache.Current().Cluster.Id}
	dispatcher := dispatch.New(env, cache, nodes, caller)
	listener, err := config.Network.Listen(self, cache.CatchingUp(nodes, handler{
		dispatcher: dispatcher,
		backups:    &backup.Service{Admin: administrator, Dispatcher: dispatcher},
		transact:   transact.New(env, cache, caller),
		admin:      administrator,
		repairers:  repairs,
		workers:    &r.workers,
	}))
	if err != nil {
		return nil, errors.Join(err, r.Stop(ctx))
	}
	r.parts.OnStop(listener.Drain)
	self.Address = cmp.Or(config.Advertise, listener.Address())
	r.parts.Go(func(ctx context.Context) {
		catalog.Routers.Announce(ctx, config.Etcd, env.Log, catalog.Instance{Endpoint: self, Datacenter: config.Datacenter})
	})
	r.ready.Store(true)
	return r, nil
}

// Ready reports whether the router serves requests.
func (r *Router) Ready() bool { return r.ready.Load() }

// Stop finishes the requests in progress, for as long as ctx lasts.
func (r *Router) Stop(ctx context.Context) error {
	r.ready.Store(false)
	return r.parts.Stop(ctx)
}
