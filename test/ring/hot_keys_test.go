package ring_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

func (r *ring) awaitHotKeys(request *hengev1.HotKeysRequest, check func(*assert.CollectT, []*hengev1.HotKey)) {
	r.t.Helper()
	require.EventuallyWithT(r.t, func(t *assert.CollectT) {
		response, err := r.metered().HotKeys(r.t.Context(), request)
		require.NoError(t, err)
		check(t, response.Keys)
	}, cluster.Patience, 50*time.Millisecond)
}

func TestHotKeysJoinAllGatewaysAndFade(t *testing.T) {
	r := startOrdered(t, cluster.Options{Gateways: 2, Meterings: 2, Ranges: 1})
	// Key 1 is the hottest through neither gateway, but is through both.
	var stops []func()
	for i, gateway := range []*ring{r, r.through(1)} {
		stops = append(stops, r.during(func(round int) {
			for _, table := range bothTables {
				for _, p := range []int{1, 1, 1, 1, 2 + i, 2 + i, 2 + i, 2 + i, 2 + i, 100 + round} {
					_, err := gateway.Get(t.Context(), &hengev1.GetRequest{Table: table, Key: account(p)})
					assert.NoError(t, err)
				}
			}
			time.Sleep(10 * time.Millisecond)
		}))
	}
	r.awaitHotKeys(&hengev1.HotKeysRequest{Limit: 3}, func(t *assert.CollectT, keys []*hengev1.HotKey) {
		require.Len(t, keys, 6)
		for i, table := range []string{"loose", "t"} {
			top := keys[3*i]
			require.Equal(t, "main."+table+" 1", fmt.Sprintf("%s.%s %s", top.Keyspace, top.Table, top.Key))
			require.InDelta(t, 0.4, top.Share, 0.03)
			require.Positive(t, top.ReadUnits)
			require.Zero(t, top.WriteUnits)
			require.ElementsMatch(t, []string{"2", "3"}, []string{keys[3*i+1].Key, keys[3*i+2].Key})
		}
	})
	for _, stop := range stops {
		stop()
	}
	_, err := r.metered().HotKeys(t.Context(), &hengev1.HotKeysRequest{Table: "none"})
	refused(t, err, fault.TableNotFound, `"none"`)
	r.awaitHotKeys(&hengev1.HotKeysRequest{}, func(t *assert.CollectT, keys []*hengev1.HotKey) {
		r.Advance(3 * time.Minute)
		require.Empty(t, keys)
	})
}

func TestAKeyThatIsThrottledIsHot(t *testing.T) {
	r := startOrdered(t, cluster.Options{Meterings: 1, Ranges: 1})
	_, err := r.metered().SetCapacity(t.Context(), &hengev1.SetCapacityRequest{Table: "t", Capacity: &hengev1.Capacity{Mode: &hengev1.Capacity_OnDemand{OnDemand: &hengev1.Rates{WriteUnits: 1}}}})
	require.NoError(t, err)
	var throttled uint64
	stop := r.during(func(int) {
		if failure, ok := fault.FromStatus(r.tryPut(quorum, account(7))); ok && failure.Reason == fault.Throttled {
			throttled++
		}
		time.Sleep(2 * time.Millisecond)
	})
	r.awaitHotKeys(&hengev1.HotKeysRequest{Table: "t"}, func(t *assert.CollectT, keys []*hengev1.HotKey) {
		require.Len(t, keys, 1)
		require.Equal(t, "7", keys[0].Key)
		require.Greater(t, keys[0].Throttled, keys[0].WriteUnits)
	})
	stop()
	r.eventually(func() bool {
		whole, _, err := r.ledger(&hengev1.UsageRequest{Table: "t"})
		return err == nil && len(whole.Entries) == 1 && whole.Entries[0].Throttled == throttled
	})
}
