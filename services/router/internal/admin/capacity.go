package admin

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/keys"
)

// Gateways follow budgets in etcd, and storage nodes have no use for them, so a change is not handed on.

// SetCapacity replaces the capacity of a table, an index or a view.
func (a *Admin) SetCapacity(ctx context.Context, request *hengev1.SetCapacityRequest) (*clusterv1.ResolvedTable, error) {
	wanted, err := capacity.Normalize(request.Capacity)
	if err = cmp.Or(refuseSystem(request.Keyspace), err); err != nil {
		return nil, err
	}
	_, err = a.commit(ctx, "router.set_capacity", func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		id, name, err := snapshot.FindBudgeted(request.Keyspace, request.Table, request.Index)
		if err != nil {
			return err
		}
		return putCapacity(snapshot, change, id, name, wanted)
	})
	return &clusterv1.ResolvedTable{Description: &hengev1.Table{Capacity: wanted}}, err
}

func putCapacity(snapshot *catalog.Snapshot, change *catalog.Change, id uint64, name string, asked *hengev1.Capacity) error {
	wanted, err := capacity.Normalize(asked)
	if err != nil {
		return err
	}
	putBudget(snapshot, change, id, name, wanted)
	keyspace, _, _ := keys.SplitTableID(id)
	return capacity.CheckWithin(name, wanted, snapshot.Budget(keys.QuotaID(keyspace)).GetCapacity())
}

// SetQuota replaces a keyspace's quota.
func (a *Admin) SetQuota(ctx context.Context, request *hengev1.SetQuotaRequest) error {
	if err := refuseSystem(request.Keyspace); err != nil {
		return err
	}
	quota, err := capacity.Ceilings("quota", request.Quota)
	if err != nil {
		return err
	}
	_, err = a.commit(ctx, "router.set_quota", func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		keyspace, err := snapshot.FindKeyspace(request.Keyspace)
		if err != nil {
			return err
		}
		for _, budget := range snapshot.Budgets {
			if within, _, _ := keys.SplitTableID(budget.Id); within == keyspace.Id && err == nil {
				err = capacity.CheckWithin(budget.Name, budget.Capacity, quota)
			}
		}
		putBudget(snapshot, change, keys.QuotaID(keyspace.Id), keyspace.Name, quota)
		return err
	})
	return err
}

// putBudget leaves one alone that would stay as it is, since a new version forgives its debt.
func putBudget(snapshot *catalog.Snapshot, change *catalog.Change, id uint64, name string, wanted *hengev1.Capacity) {
	if !proto.Equal(snapshot.Budget(id).GetCapacity(), wanted) {
		change.PutBudget(id, name, wanted)
	}
}
