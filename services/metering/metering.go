// Package metering is the service that leases capacity to gateways, scales it, keeps the usage ledger
// and reports hot keys. No request waits for it.
package metering

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hengedb/henge/pkg/balancer"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/services/metering/internal/hot"
	"github.com/hengedb/henge/services/metering/internal/ledger"
	"github.com/hengedb/henge/services/metering/internal/pools"
	"github.com/hengedb/henge/services/metering/internal/recent"
)

// Config sets up a metering service.
type Config struct {
	Env     environment.Env
	Network link.Network
	Etcd    *clientv3.Client
	Listen  string
	// Advertise is where gateways reach Listen. The default is Listen itself.
	Advertise string
	// Datacenter, if it is set, makes it prefer the routers there.
	Datacenter string
}

// Service is a running instance.
type Service struct {
	ready atomic.Bool
	parts lifecycle.Stack
}

// Start reads the catalog, and serves. It waits, as long as ctx lasts, for etcd and for a router to have
// founded the cluster.
func Start(ctx context.Context, config Config) (*Service, error) {
	s := &Service{}
	if err := s.start(ctx, config); err != nil {
		return nil, errors.Join(err, s.Stop(ctx))
	}
	s.ready.Store(true)
	return s, nil
}

func (s *Service) start(ctx context.Context, config Config) error {
	env, cache := config.Env, catalog.NewCache()
	routers := balancer.New(catalog.Routers, config.Network, config.Datacenter)
	s.parts.OnStop(func(context.Context) { routers.Close() })
	store := catalog.NewStore(config.Etcd, cache)
	s.parts.Go(
		func(ctx context.Context) { store.Follow(ctx, env.Log) },
		func(ctx context.Context) { catalog.Routers.Watch(ctx, config.Etcd, env.Log, routers.Update) },
	)
	notice := time.AfterFunc(2*time.Second, func() { env.Log.Info("the metering service waits for etcd and a router") })
	defer notice.Stop()
	snapshot, err := cache.Await(ctx, 1)
	if err != nil {
		return fmt.Errorf("wait for etcd, and for a router to found the cluster: %w", ctx.Err())
	}

	h := handler{store: store, cache: cache, ledger: ledger.New(env, cache, routers), hot: hot.New(env, cache), recent: recent.New(env, cache)}
	if h.pools, err = pools.New(env, cache, config.Etcd); err != nil {
		return err
	}
	s.parts.Go(h.pools.Run, func(ctx context.Context) { h.ledger.Collect(ctx, config.Etcd) })
	self := link.Endpoint{Address: config.Listen, Cluster: snapshot.Cluster.Id}
	listener, err := config.Network.Listen(self, h)
	if err != nil {
		return err
	}
	s.parts.OnStop(listener.Drain)
	self.Address = cmp.Or(config.Advertise, listener.Address())
	s.parts.Go(func(ctx context.Context) { h.pools.Share(ctx, self.Address) }, func(ctx context.Context) {
		catalog.Meters.Announce(ctx, config.Etcd, env.Log, catalog.Instance{Endpoint: self, Datacenter: config.Datacenter})
	})
	return nil
}

// Ready reports whether the service serves gateways.
func (s *Service) Ready() bool { return s.ready.Load() }

// Stop finishes the requests in progress, for as long as ctx lasts.
func (s *Service) Stop(ctx context.Context) error {
	s.ready.Store(false)
	return s.parts.Stop(ctx)
}
