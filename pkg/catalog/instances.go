package catalog

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hengedb/henge/pkg/link"
)

// Service is a kind of service whose instances come and go. They are leased keys beside the catalog:
// an address, and its cluster and datacenter.
type Service string

// The services that are listed.
const (
	Routers   Service = "/henge/routers/"
	Repairers Service = "/henge/repairers/"
	Meters    Service = "/henge/meters/"
	// CQLGateways are listed by the addresses at which drivers reach them.
	CQLGateways Service = "/henge/cql-gateways/"
)

// Name is the command that runs the service.
func (s Service) Name() string {
	return map[Service]string{Routers: "router", Repairers: "repair", Meters: "metering", CQLGateways: "gateway"}[s]
}

// Instance is one of a Service. Its datacenter may be empty.
type Instance struct {
	link.Endpoint
	Datacenter string
}

// Claim ranks the instance for a piece of work. If each goes to the highest claim, an instance that comes
// or goes takes or leaves only its own share.
func (i Instance) Claim(work []byte) uint64 {
	return xxhash.Sum64(append(append(make([]byte, 0, 64), work...), i.Address...))
}

const (
	leaseSeconds     = 10
	withdrawPatience = 500 * time.Millisecond
)

// Announce keeps an instance listed until ctx ends.
func (s Service) Announce(ctx context.Context, etcd *clientv3.Client, log *slog.Logger, self Instance) {
	var lease clientv3.LeaseID
	persevere(ctx, log, "announcing the service in etcd", func() error {
		granted, err := etcd.Grant(ctx, leaseSeconds)
		if err != nil {
			return err
		}
		lease = granted.ID
		if _, err := etcd.Put(ctx, string(s)+self.Address, self.Cluster+" "+self.Datacenter, clientv3.WithLease(lease)); err != nil {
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

// Watch reports the listed instances, by address, whenever they change, until ctx ends.
func (s Service) Watch(ctx context.Context, etcd *clientv3.Client, log *slog.Logger, changed func([]Instance)) {
	list := func() (int64, error) {
		response, err := etcd.Get(ctx, string(s), clientv3.WithPrefix())
		if err != nil {
			return 0, err
		}
		listed := make([]Instance, len(response.Kvs))
		for i, kv := range response.Kvs {
			listed[i].Address = strings.TrimPrefix(string(kv.Key), string(s))
			listed[i].Cluster, listed[i].Datacenter, _ = strings.Cut(string(kv.Value), " ")
		}
		changed(listed)
		return response.Header.Revision, nil
	}
	persevere(ctx, log, "watching "+string(s)+" in etcd", func() error {
		revision, err := list()
		if err != nil {
			return err
		}
		return watch(ctx, etcd, string(s), revision, func([]*clientv3.Event) error {
			_, err := list()
			return err
		})
	})
}
