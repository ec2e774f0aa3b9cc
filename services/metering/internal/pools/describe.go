package pools

import (
	"context"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/keys"
)

// syncPatience is how long Describe waits for etcd before it goes by what it has.
const syncPatience = time.Second

// Describe says how a budget's pool stands.
func (p *Pools) Describe(ctx context.Context, request *hengev1.DescribeCapacityRequest) (*hengev1.DescribeCapacityResponse, error) {
	// The caller may have only just made a change.
	syncing, cancel := context.WithTimeout(ctx, syncPatience)
	_, _ = catalog.NewStore(p.etcd, p.cache).Sync(syncing)
	cancel()

	now := p.lock()
	defer p.mu.Unlock()
	id, err := budgetID(p.snapshot, request)
	if err != nil {
		return nil, err
	}
	a := p.accounts[id]
	if a == nil {
		return &hengev1.DescribeCapacityResponse{}, nil
	}
	status := func(d capacity.Direction) *hengev1.PoolStatus {
		if a.pools[d] == nil {
			return nil
		}
		status := a.pools[d].Status(now)
		status.Scalings = p.history.scalings(id, d)
		return status
	}
	return &hengev1.DescribeCapacityResponse{Capacity: a.budget.Capacity, Reads: status(capacity.Reads), Writes: status(capacity.Writes)}, nil
}

func budgetID(snapshot *catalog.Snapshot, request *hengev1.DescribeCapacityRequest) (uint64, error) {
	if request.Table == "" {
		keyspace, err := snapshot.FindKeyspace(request.Keyspace)
		return keys.QuotaID(keyspace.GetId()), err
	}
	id, _, err := snapshot.FindBudgeted(request.Keyspace, request.Table, request.Index)
	return id, err
}
