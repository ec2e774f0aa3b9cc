package leases

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
)

var (
	tableA    = keys.TableID(2, keys.OrderedRows, 3)
	tableB    = keys.TableID(2, keys.TunableRows, 4)
	elsewhere = keys.TableID(5, keys.OrderedRows, 6)
)

func ceiling(id uint64, name string, writes int64) *clusterv1.Budget {
	return &clusterv1.Budget{Id: id, Version: 1, Name: name, Capacity: &hengev1.Capacity{Mode: &hengev1.Capacity_OnDemand{OnDemand: &hengev1.Rates{WriteUnits: writes}}}}
}

// alone returns leases that are never renewed.
func alone(t testing.TB, budgets ...*clusterv1.Budget) *Leases {
	l, err := New(environment.Silent(), nil)
	require.NoError(t, err)
	l.SetBudgets(budgets)
	return l
}

func write(table uint64, units capacity.Halves) Claim {
	return Claim{table, capacity.Cost{Write: units * capacity.Unit}}
}

func TestARefusalTakesNothingAndNamesTheLongestWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := alone(t, ceiling(tableA, "k.a", 10), ceiling(tableB, "k.b", 10), ceiling(keys.QuotaID(2), "k", 100))
		require.NoError(t, l.Admit(write(tableA, 20), write(tableA, 10)), "any balance admits any claims")
		err := l.Admit(write(tableB, 1000), write(tableA, 1))
		require.EqualError(t, err, "table k.a is over its ceiling of 10 write units a second; retry in 2.001s, or raise it with `henge capacity set`")
		require.NoError(t, l.Admit(Claim{tableA, capacity.Cost{Read: 1}}))

		require.NoError(t, l.Admit(write(tableB, 70)))
		require.Equal(t, "k.b", fault.From(l.Admit(write(tableB, 1))).Metadata["of"], "the quota is empty too, but not for as long")
		time.Sleep(fault.From(err).RetryAfter())
		require.NoError(t, l.Admit(write(tableA, 1)))
	})
}

func TestSettlingChargesAndRefunds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := alone(t, ceiling(keys.QuotaID(2), "k", 10))
		require.NoError(t, l.Admit(write(tableA, 1)))
		l.Settle(tableA, write(tableA, 9).Cost)
		require.Equal(t, map[string]string{"limit": "quota", "of": "k", "units": "write", "rate": "10", "retry_after_millis": "1"}, fault.From(l.Admit(write(tableB, 1))).Metadata)
		require.NoError(t, l.Admit(write(elsewhere, 1)))
		l.Settle(tableA, write(tableA, -1).Cost)
		require.NoError(t, l.Admit(write(tableB, 1)))
	})
}

func TestAnotherBudgetsChangeForgivesNoDebt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := alone(t, ceiling(tableA, "k.a", 10))
		require.NoError(t, l.Admit(write(tableA, 100)))
		l.SetBudgets([]*clusterv1.Budget{ceiling(tableA, "k.a", 10), ceiling(tableB, "k.b", 10)})
		time.Sleep(time.Second)
		require.Error(t, l.Admit(write(tableA, 1)))
	})
}

func TestNeitherAdmittingNorARepeatedRefusalAllocates(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := alone(t, ceiling(tableA, "k.a", 1e9), ceiling(tableB, "k.b", 1), ceiling(keys.QuotaID(2), "k", 1e9))
		require.NoError(t, l.Admit(write(tableB, 10)))
		for _, table := range []uint64{elsewhere, tableA, tableB} {
			require.Zero(t, testing.AllocsPerRun(100, func() {
				if l.Admit(write(table, 1)) == nil {
					l.Settle(table, write(table, 1).Cost)
				}
			}))
		}
	})
}

func BenchmarkAdmit(b *testing.B) {
	for name, budgets := range map[string][]*clusterv1.Budget{
		"no budgets": nil,
		"unlimited":  {ceiling(elsewhere, "l.c", 1)},
		"limited":    {ceiling(tableA, "k.a", 1e9)},
		"throttled":  {ceiling(tableA, "k.a", 1)},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for l := alone(b, budgets...); b.Loop(); {
				_ = l.Admit(write(tableA, 1))
			}
		})
	}
}
