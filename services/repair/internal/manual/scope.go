package manual

import (
	"context"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
)

// scope is what a request is for. Zero means all.
type scope struct{ keyspace, table uint64 }

func (r *Runner) resolve(ctx context.Context, request *hengev1.RepairRequest) (scope, error) {
	if found, err := find(r.Ring.Catalog.Current(), request); err == nil {
		return found, nil
	}
	// It may have been created a moment ago. Without etcd, the catalog in memory has to do.
	ctx, cancel := context.WithTimeout(ctx, etcdPatience)
	defer cancel()
	_ = r.Store.Load(ctx)
	return find(r.Ring.Catalog.Current(), request)
}

func find(snapshot *catalog.Snapshot, request *hengev1.RepairRequest) (scope, error) {
	switch {
	case request.Table != "":
		table, err := snapshot.FindTable(request.Keyspace, request.Table)
		if err != nil {
			return scope{}, err
		}
		return scope{table.KeyspaceId, table.Id}, nil
	case request.Keyspace != "":
		keyspace, err := snapshot.FindKeyspace(request.Keyspace)
		return scope{keyspace: keyspace.GetId()}, err
	default:
		return scope{}, nil
	}
}
