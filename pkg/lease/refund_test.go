package lease_test

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/lease"
)

func TestARefundGivesBackNoMoreThanItsClaimTook(t *testing.T) {
	const burst, claim = 1500, 8000
	terms := lease.Terms{Limit: capacity.Limit{Min: 5, Max: 5, Burst: capacity.ProvisionedBurst}}
	pool, bucket := lease.NewPool(0, terms, 1), lease.NewBucket(0, terms, new(atomic.Uint32))
	for _, units := range []float64{burst - 1, claim, -claim} {
		pool.Renew(0, 1, &clusterv1.Spending{Used: units})
		bucket.Settle(0, units)
	}
	require.InDelta(t, 1, pool.Status(0).Balance, 0.01)
	spending, _ := bucket.Due(0)
	require.InDelta(t, 1, spending.Held.Balance, 0.01)
}
