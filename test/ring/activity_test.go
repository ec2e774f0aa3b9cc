package ring_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

func TestActivityAddsUpAllGateways(t *testing.T) {
	t.Parallel()
	c, ctx := cluster.Start(t, cluster.Options{Gateways: 2, Meterings: 2, Ranges: 1}), t.Context()
	db := c.Client()
	for _, name := range []string{"busy", "idle"} {
		_, err := db.Schema().CreateTable(ctx, &hengev1.CreateTableRequest{Table: &hengev1.Table{
			Name: name, Columns: []*hengev1.Column{{Name: "id", Type: "text"}}, PartitionKey: []string{"id"},
		}})
		require.NoError(t, err)
	}
	var gateways []*client.Client
	for _, address := range c.Addresses() {
		one, err := client.Dial([]string{address})
		require.NoError(t, err)
		t.Cleanup(func() { one.Close() })
		gateways = append(gateways, one)
	}
	total := func(table string) (sum *hengev1.ActivitySecond) {
		response, _ := db.Capacity().Activity(ctx, &hengev1.ActivityRequest{Table: table})
		sum = &hengev1.ActivitySecond{}
		for _, s := range response.GetSeconds() {
			sum.Requests, sum.WriteUnits, sum.P99Micros = sum.Requests+s.Requests, sum.WriteUnits+s.WriteUnits, max(sum.P99Micros, s.P99Micros)
		}
		return sum
	}

	// A report may be lost, so both gateways write until the sums are more than either has done alone.
	for rounds, deadline := 1.0, time.Now().Add(cluster.Patience); ; rounds++ {
		for _, one := range gateways {
			_, err := one.Put(ctx, &hengev1.PutRequest{Table: "busy", Row: client.Columns{"id": client.Text(fmt.Sprint(rounds))}})
			require.NoError(t, err)
		}
		all, busy := total(""), total("busy")
		require.LessOrEqual(t, max(all.WriteUnits, busy.WriteUnits), 2*rounds)
		if min(float64(all.Requests), all.WriteUnits, busy.WriteUnits) > rounds {
			require.NotZero(t, all.P99Micros)
			break
		}
		require.True(t, time.Now().Before(deadline), "the cluster has %v, and the table %v", all, busy)
		time.Sleep(time.Duration(rounds) * 100 * time.Millisecond)
	}
	require.Zero(t, total("idle").WriteUnits)
	_, err := db.Capacity().Activity(ctx, &hengev1.ActivityRequest{Table: "none"})
	require.True(t, fault.Is(err, fault.TableNotFound), err)
}
