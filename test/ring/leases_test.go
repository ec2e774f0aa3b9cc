package ring_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

func TestTwoMeteringServicesShareTheTablesAndOneTakesOver(t *testing.T) {
	r := start(t, cluster.Options{Nodes: 1, Ranges: 1, Meterings: 2})
	var renewed sync.Map
	r.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetRenewal() != nil {
			renewed.Store(m.To, true)
		}
		m.Deliver(m.Done)
	})
	var tables []string
	for shared := false; !shared; {
		require.Less(t, len(tables), 40, "one service has all the tables")
		table := fmt.Sprint("t", len(tables))
		tables = append(tables, table)
		r.createLike(table, capped(0, 1))
		r.exhaust(table, table)
		_, first := renewed.Load(cluster.MeteringName(0))
		_, second := renewed.Load(cluster.MeteringName(1))
		shared = first && second
	}

	r.KillMetering(0)
	for _, table := range tables {
		r.eventually(func() bool {
			refused(t, r.spend(table, 1), fault.Throttled, table)
			return r.writePool(table).GetBalance() < -60
		})
	}
}

func TestThrottlingGoesOnWithoutMeteringOrEtcd(t *testing.T) {
	r := start(t, oneMetering)
	r.createLike("scarce", capped(0, 1))
	r.setCapacity("t", provisionedAt(1000, 1000))
	r.exhaust("scarce", "scarce")
	goesOn := func(counter string) {
		t.Helper()
		since := r.Count("gateway", counter)
		r.eventually(func() bool {
			require.NoError(t, r.spend("t", 1))
			refused(t, r.spend("scarce", 1), fault.Throttled, "")
			return r.Count("gateway", counter) > since+2
		})
	}

	r.KillMetering(0)
	goesOn("henge.gateway.lease_failures")
	_, err := r.describeCapacity("t")
	refused(t, err, fault.Unavailable, "henge metering")
	r.createLike("later", capped(0, 1))
	r.eventually(func() bool { return retryAfter(r.spend("later", 350)) > time.Minute })

	require.NoError(t, r.StartMetering(0))
	r.eventually(func() bool { return r.spend("scarce", 1) != nil && r.writePool("scarce").GetBalance() < -60 })
	r.StopEtcd()
	defer r.StartEtcd()
	goesOn("henge.gateway.lease_renewals")
	require.Negative(t, r.writePool("scarce").GetBalance())
}

func TestNoRequestWaitsForASilentMeteringService(t *testing.T) {
	r := start(t, oneMetering)
	r.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetRenewal() == nil {
			m.Deliver(m.Done)
		}
	})
	r.createLike("small", provisionedAt(1, 1))
	require.NoError(t, r.spend("small", 1))
	r.eventually(func() bool { return retryAfter(r.spend("small", 240)) > 2*time.Minute })
	r.Network.Heal()
	r.eventually(func() bool { return r.spend("small", 1) != nil && r.writePool("small").GetBalance() < -60 })
}

func TestAnAutoScaledTableRisesOutlivesARestartAndFalls(t *testing.T) {
	r := start(t, oneMetering)
	scaled := func(hold int32) *hengev1.Capacity {
		return &hengev1.Capacity{Mode: &hengev1.Capacity_AutoScaled{AutoScaled: &hengev1.AutoScaled{
			Min: &hengev1.Rates{ReadUnits: 1, WriteUnits: 1}, Max: &hengev1.Rates{ReadUnits: 10, WriteUnits: 10}, ScaleDownAfterSeconds: hold,
		}}}
	}
	r.setCapacity("t", scaled(3600))
	var err error
	r.eventually(func() bool {
		err = r.spend("t", 350)
		failure, throttled := fault.FromStatus(err)
		return throttled && failure.Metadata["rate"] == "10"
	})
	require.Equal(t, "auto_scaled", refused(t, err, fault.Throttled, "auto scaling maximum of 10 write units")["limit"])
	risen := r.writePool("t").Scalings
	require.EqualValues(t, 1, risen[0].FromRate)
	r.eventually(func() bool { return r.Count("metering", "henge.metering.scalings") == int64(len(risen)) })
	r.eventually(func() bool {
		var kept clusterv1.Scaled
		stored := r.Kept("/henge/scaled/")
		return len(stored) == 1 && kept.UnmarshalVT(stored[0]) == nil && kept.Pools[1].Rate == 10
	})

	// No gateway tells the next service of the table, so all that it knows is from etcd.
	r.KillMetering(0)
	r.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetRenewal() != nil {
			m.Done(nil, cluster.ErrRefused)
		} else {
			m.Deliver(m.Done)
		}
	})
	require.NoError(t, r.StartMetering(0))
	r.eventually(func() bool { return r.writePool("t").GetRate() == 10 })
	require.Len(t, r.writePool("t").Scalings, len(risen))

	r.setCapacity("t", scaled(1))
	r.eventually(func() bool { return r.writePool("t").GetRate() == 1 })
	require.Len(t, r.writePool("t").Scalings, len(risen)+1)
	r.setCapacity("t", nil)
	r.eventually(func() bool { return len(r.Kept("/henge/scaled/")) == 0 })
}
