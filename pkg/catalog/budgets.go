package catalog

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// budgetKey sorts as the ids do, so a keyspace's budgets lie together, and Catalog.Budgets is in order.
func budgetKey(id uint64) string { return fmt.Sprintf("%s%016x", budgetPrefix, id) }

// Budget returns that of a table, or of a keyspace by keys.QuotaID. It is nil where there is no limit.
func (s *Snapshot) Budget(id uint64) *clusterv1.Budget {
	if i, ok := slices.BinarySearchFunc(s.Budgets, id, func(b *clusterv1.Budget, id uint64) int { return cmp.Compare(b.Id, id) }); ok {
		return s.Budgets[i]
	}
	return nil
}

// FindBudgeted returns the id and the name for the budget of a table or view or, if one is named, of its index.
func (s *Snapshot) FindBudgeted(keyspace, table, index string) (id uint64, name string, err error) {
	found, err := s.FindReadable(keyspace, table)
	if err != nil {
		return 0, "", err
	}
	if index == "" {
		return found.Id, found.FullName(), nil
	}
	ix, err := found.Index(index)
	if err != nil {
		return 0, "", err
	}
	return ix.Id, ix.FullName(), nil
}

// PutBudget replaces a budget, or removes it if the capacity is nil.
func (c *Change) PutBudget(id uint64, name string, capacity *hengev1.Capacity) {
	if capacity == nil {
		c.ops = append(c.ops, clientv3.OpDelete(budgetKey(id)))
	} else {
		c.put(budgetKey(id), &clusterv1.Budget{Id: id, Version: c.Revision, Name: name, Capacity: capacity})
	}
}

// FollowBudgets reports all the budgets, at first and whenever one changes, until ctx ends. One that
// has not changed keeps its version.
func FollowBudgets(ctx context.Context, etcd *clientv3.Client, log *slog.Logger, changed func([]*clusterv1.Budget)) {
	follow(ctx, etcd, log, budgetPrefix, func(part *clusterv1.Catalog) error {
		changed(part.Budgets)
		return nil
	})
}
