package catalog

import (
	"context"
	"fmt"
	"log/slog"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

// scaledPrefix is beside the catalog, since only metering services care what auto scaling has done.
const scaledPrefix = "/henge/scaled/"

// StoreScaled replaces what is kept of an auto scaled budget, or removes it if that is nil.
func StoreScaled(ctx context.Context, etcd *clientv3.Client, budget uint64, scaled *clusterv1.Scaled) error {
	return putOrDelete(ctx, etcd, fmt.Sprintf("%s%016x", scaledPrefix, budget), scaled)
}

// FollowScaled reports each one that is kept, and then each that is stored, until ctx ends.
func FollowScaled(ctx context.Context, etcd *clientv3.Client, log *slog.Logger, found func(*clusterv1.Scaled)) {
	// One that cannot be read is passed over, and the next scaling replaces it.
	decode := func(stored []byte) {
		if scaled := new(clusterv1.Scaled); scaled.UnmarshalVT(stored) == nil {
			found(scaled)
		}
	}
	persevere(ctx, log, "following auto scaled rates in etcd", func() error {
		response, err := etcd.Get(ctx, scaledPrefix, clientv3.WithPrefix())
		if err != nil {
			return err
		}
		for _, kv := range response.Kvs {
			decode(kv.Value)
		}
		return watch(ctx, etcd, scaledPrefix, response.Header.Revision, func(events []*clientv3.Event) error {
			for _, event := range events {
				if event.Type == clientv3.EventTypePut {
					decode(event.Kv.Value)
				}
			}
			return nil
		})
	})
}
