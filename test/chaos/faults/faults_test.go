package faults

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/services/router"
	"github.com/hengedb/henge/test/cluster"
)

// A short run meets only some of the faults, so this one tries each.
func TestEveryFaultIsUndone(t *testing.T) {
	const tick = 5 * time.Millisecond
	c := cluster.Start(t, cluster.Options{
		Routers: 2, Gateways: 2, Relays: true, Ranges: 2, Tick: 4 * tick, SyncTime: time.Millisecond, Log: io.Discard, Encrypted: true,
		Router: func(config *router.Config) { config.PlanInterval = 10 * tick },
	})
	c.AddRepairer(nil)
	db := c.Client()
	_, err := db.Schema().CreateTable(t.Context(), &hengev1.CreateTableRequest{Table: &hengev1.Table{
		Name: "t", Mode: hengev1.Mode_MODE_TUNABLE, PartitionKey: []string{"key"}, Columns: []*hengev1.Column{{Name: "key", Type: "text"}},
	}})
	require.NoError(t, err)
	writeEverywhere := func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := db.Put(ctx, &hengev1.PutRequest{Table: "t", Row: client.Columns{"key": client.Text("k")}, Consistency: hengev1.Consistency_CONSISTENCY_ALL})
		return err == nil
	}
	var writing sync.WaitGroup
	t.Cleanup(writing.Wait)
	writing.Go(func() {
		for ; t.Context().Err() == nil; time.Sleep(tick) {
			writeEverywhere()
		}
	})

	random := rand.New(rand.NewPCG(1, 0))
	for _, fault := range All {
		weather := newWeather(c.Network, tick, rand.New(rand.NewPCG(2, 0)))
		if err := fault.Inject(&Scene{Schedule: &Schedule{Cluster: c, Client: db, Tick: tick}, Random: random, weather: weather}); !errors.Is(err, errNoChance) {
			require.NoError(t, err, fault.Kind)
		}
		require.Eventually(t, writeEverywhere, cluster.Patience, tick, "after %s", fault.Kind)
		require.Empty(t, weather.rules, fault.Kind)
		weather.end()
	}
}
