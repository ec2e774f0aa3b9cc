package catalog

import (
	"context"
	"fmt"

	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/keys"
)

// backfillPrefix is beside the catalog, since progress changes often and concerns only routers.
const backfillPrefix = "/henge/backfills/"

// ExpiryBackfill returns the id under which a table's rows are given timers for its expiry column.
func ExpiryBackfill(table *clusterv1.Table) uint64 {
	return keys.TableID(table.KeyspaceId, keys.Journal, table.ExpiryId)
}

// Backfills returns the progress that has been stored, by id.
func (s *Store) Backfills(ctx context.Context) (map[uint64]*clusterv1.Backfill, error) {
	ctx, cancel := context.WithTimeout(ctx, etcdPatience)
	defer cancel()
	response, err := s.etcd.Get(ctx, backfillPrefix, clientv3.WithPrefix())
	if err != nil {
		return nil, err
	}
	all := make(map[uint64]*clusterv1.Backfill, len(response.Kvs))
	for _, kv := range response.Kvs {
		// One that cannot be read begins again.
		if b := new(clusterv1.Backfill); b.UnmarshalVT(kv.Value) == nil {
			all[b.Id] = b
		}
	}
	return all, nil
}

// StoreBackfill replaces the progress under an id, or removes it if that is nil. etcd is not encrypted, so its
// cursor goes back to the start of the partition.
func (s *Store) StoreBackfill(ctx context.Context, id uint64, progress *clusterv1.Backfill) error {
	if progress != nil {
		progress = proto.CloneOf(progress)
		progress.Cursor = keys.UpToToken(progress.Cursor)
	}
	return putOrDelete(ctx, s.etcd, fmt.Sprintf("%s%016x", backfillPrefix, id), progress)
}
