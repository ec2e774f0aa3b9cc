package catalog

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hengedb/henge/pkg/link"
)

// Routers come and go, so they are leased keys beside the catalog: an address, and its cluster.
const (
	routerPrefix       = "/henge/routers/"
	routerLeaseSeconds = 10
	withdrawPatience   = 500 * time.Millisecond
)

// AnnounceRouter keeps a router listed for gateways until ctx ends.
func AnnounceRouter(ctx context.Context, etcd *clientv3.Client, log *slog.Logger, router link.Endpoint) {
	var lease clientv3.LeaseID
	persevere(ctx, log, "announcing the router in etcd", func() error {
		granted, err := etcd.Grant(ctx, routerLeaseSeconds)
		if err != nil {
			return err
		}
		lease = granted.ID
		if _, err := etcd.Put(ctx, routerPrefix+router.Address, router.Cluster, clientv3.WithLease(lease)); err != nil {
			return err
		}
		renewals, err := etcd.KeepAlive(ctx, lease)
		if err != nil {
			return err
		}
		for open := true; open; {
			_, open = <-renewals
		}
		return errors.New("the lease ran out")
	})

	withdraw, cancel := context.WithTimeout(context.Background(), withdrawPatience)
	defer cancel()
	_, _ = etcd.Revoke(withdraw, lease) // Failing that, it expires.
}

// WatchRouters reports the listed routers whenever they change, until ctx ends.
func WatchRouters(ctx context.Context, etcd *clientv3.Client, log *slog.Logger, changed func([]link.Endpoint)) {
	list := func() (int64, error) {
		response, err := etcd.Get(ctx, routerPrefix, clientv3.WithPrefix())
		if err != nil {
			return 0, err
		}
		routers := make([]link.Endpoint, len(response.Kvs))
		for i, kv := range response.Kvs {
			routers[i] = link.Endpoint{Address: strings.TrimPrefix(string(kv.Key), routerPrefix), Cluster: string(kv.Value)}
		}
		changed(routers)
		return response.Header.Revision, nil
	}
	persevere(ctx, log, "watching the routers in etcd", func() error {
		revision, err := list()
		if err != nil {
			return err
		}
		return watch(ctx, etcd, routerPrefix, revision, func([]*clientv3.Event) error {
			_, err := list()
			return err
		})
	})
}
