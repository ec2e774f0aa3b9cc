package admin

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/keys"
)

// Gateways follow budgets in etcd, and storage nodes have no use for them, so a change is not handed on.

// SetCapacity replaces a table's capacity.
func (a *Admin) SetCapacity(ctx context.Context, request *hengev1.SetCapacityRequest) (*clusterv1.ResolvedTable, error) {
	if err := refuseSystem(request.Keyspace); err != nil {
		return nil, err
	}
	wanted, err := capacity.Normalize(request.Capacity)
	if err != nil {
		return nil, err
	}
	_, err = a.commit(ctx, "router.set_capacity", func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		table, err := snapshot.FindTable(request.Keyspace, request.Table)
		if err != nil {
			return err
		}
		return putCapacity(snapshot, change, table.Table, wanted)
	})
	return &clusterv1.ResolvedTable{Capacity: wanted}, err
}

func putCapacity(snapshot *catalog.Snapshot, change *catalog.Change, table *clusterv1.Table, wanted *hengev1.Capacity) error {
	name := table.Definition.Keyspace + "." + table.Definition.Name
	putBudget(snapshot, change, table.Id, name, wanted)
	return capacity.CheckWithin(name, wanted, snapshot.Budget(keys.QuotaID(table.KeyspaceId)).GetCapacity())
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
