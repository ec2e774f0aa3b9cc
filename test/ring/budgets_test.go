package ring_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

func TestCapacityIsKeptWithItsTableAndCheckedAgainstTheQuota(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	ctx, settings := t.Context(), hengev1.NewCapacityServiceClient(r.conn)
	at := func(units int64) *hengev1.Capacity {
		return &hengev1.Capacity{Mode: &hengev1.Capacity_Provisioned{Provisioned: &hengev1.Rates{ReadUnits: units, WriteUnits: units}}}
	}
	set := func(table string, c *hengev1.Capacity) error {
		_, err := settings.SetCapacity(ctx, &hengev1.SetCapacityRequest{Table: table, Capacity: c})
		return err
	}
	quota := func(units int64) error {
		_, err := settings.SetQuota(ctx, &hengev1.SetQuotaRequest{Quota: &hengev1.Rates{WriteUnits: units}})
		return err
	}
	create := func(units int64) error {
		_, err := r.CreateTable(ctx, &hengev1.CreateTableRequest{Table: &hengev1.Table{Name: "u", Columns: declare("p int"), PartitionKey: []string{"p"}, Capacity: at(units)}})
		return err
	}
	rateOf := func(table string) int64 {
		described, err := r.DescribeTable(ctx, &hengev1.DescribeTableRequest{Table: table})
		require.NoError(t, err)
		return described.Table.Capacity.GetProvisioned().GetWriteUnits()
	}

	x := r.begin()
	require.NoError(t, x.write(deposit(1, 1, nil)))
	require.NoError(t, cmp.Or(set("t", at(50)), quota(100)))
	require.NoError(t, x.commit(), "a change of capacity is no change of schema")
	require.EqualValues(t, 50, rateOf("t"))
	refused(t, set("t", at(-1)), fault.InvalidRequest, "cannot be negative")
	refused(t, set("t", at(101)), fault.InvalidRequest, "quota would allow only 100")
	refused(t, set("nothing", at(1)), fault.TableNotFound, "nothing")
	refused(t, quota(49), fault.InvalidRequest, "main.t would be provisioned with 50 write units")
	refused(t, quota(-1), fault.InvalidRequest, "quota cannot be negative")
	refused(t, create(0), fault.InvalidRequest, "give 1 or more")
	refused(t, create(101), fault.InvalidRequest, "quota would allow only 100")
	require.NoError(t, create(100))
	require.EqualValues(t, 100, rateOf("u"))
	keyspace, err := r.DescribeKeyspace(ctx, &hengev1.DescribeKeyspaceRequest{Name: "main"})
	require.NoError(t, err)
	require.EqualValues(t, 100, keyspace.Keyspace.Quota.WriteUnits)
	require.NoError(t, set("t", nil))
	require.Zero(t, rateOf("t"))
}
