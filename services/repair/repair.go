// Package repair is the service that keeps replicas equal and purges what is dead. It only schedules
// and compares: rows pass directly between storage nodes.
package repair

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/link"
)

// The defaults of Config.
const (
	DefaultBytes         = 16 << 20
	DefaultInterval      = 30 * time.Second
	DefaultScrubInterval = 7 * 24 * time.Hour
)

// Config sets up a repair service. From Advertise on, zero values take defaults.
type Config struct {
	Env     environment.Env
	Network link.Network
	Etcd    *clientv3.Client
	Listen  string

	// Advertise is where routers reach Listen. The default is Listen itself.
	Advertise string
	// Datacenter, if it is set, has what goes to other datacenters compressed.
	Datacenter string
	// Bytes is how much the instance has storage nodes read each second, all together.
	Bytes int64
	// Interval is the rest between two passes over a range.
	Interval time.Duration
	// ScrubInterval is how often rows are read even if they have not changed.
	ScrubInterval time.Duration
}

// Service is a running instance.
type Service struct {
	ready atomic.Bool
	parts lifecycle.Stack
}

// Start reads the catalog, and begins to repair. It waits, as long as ctx lasts, for etcd and for a
// router to have founded the cluster.
func Start(ctx context.Context, config Config) (*Service, error) {
	config.Bytes, config.Interval = cmp.Or(config.Bytes, DefaultBytes), cmp.Or(config.Interval, DefaultInterval)
	config.ScrubInterval = cmp.Or(config.ScrubInterval, DefaultScrubInterval)
	s, cache := &Service{}, catalog.NewCache()
	s.parts.Go(func(ctx context.Context) { catalog.NewStore(config.Etcd, cache).Follow(ctx, config.Env.Log) })
	if _, err := cache.Await(ctx, 1); err != nil {
		_ = s.Stop(ctx)
		return nil, fmt.Errorf("wait for etcd, and for a router to found the cluster: %w", ctx.Err())
	}
	s.ready.Store(true)
	return s, nil
}

// Ready reports whether the service is at work.
func (s *Service) Ready() bool { return s.ready.Load() }

// Stop finishes the requests in progress, for as long as ctx lasts.
func (s *Service) Stop(ctx context.Context) error {
	s.ready.Store(false)
	return s.parts.Stop(ctx)
}
