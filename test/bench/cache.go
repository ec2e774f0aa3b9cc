package main

import (
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/workload"
	"github.com/hengedb/henge/pkg/workload/scratch"
)

var (
	cacheGain = figure{"cached / uncached, by pair", 2}
	// These are for the cached side, then the other.
	cachedRate = [2]figure{{"cached, per second", 0}, {"uncached, per second", 0}}
	cachedCPU  = [2]figure{{"cached, server CPU, µs each", 1}, {"uncached, server CPU, µs each", 1}}
)

// measureCache gets the one row of two tables in turn, at ONE. The first has a cache, of the default staleness.
func measureCache(ctx context.Context, s settings, c *cluster) ([]reading, error) {
	config := workload.Config{Mix: workload.ReadOnly, Distribution: workload.Single, Records: 1, RowBytes: rowBytes, Concurrency: s.concurrency, Duration: s.turn}
	sides := make([]workload.Target, 2)
	for side := range sides {
		table, err := scratch.Create(ctx, c.henge, keyspace, ordered, hengev1.Consistency_CONSISTENCY_ONE, config.Mix)
		if err == nil {
			err = awaitLeaders(ctx, c.henge, false)
		}
		if err == nil && side == 0 {
			_, err = c.henge.Schema().AlterTable(ctx, &hengev1.AlterTableRequest{Keyspace: keyspace, Table: table.Name(), Cache: &hengev1.Cache{}})
		}
		if err == nil {
			_, err = workload.Load(ctx, table, config)
		}
		if err != nil {
			return nil, err
		}
		sides[side] = table
	}
	// Until the warm-up ends, a replica may still lack the row. After that, a get that misses it fails the run.
	weak := config
	weak.WeakReads = true
	if err := c.warmUp(ctx, s, sides, weak); err != nil {
		return nil, err
	}
	rates, cpu, err := c.inTurns(ctx, s, sides, config)
	if err != nil {
		return nil, err
	}
	return slices.Concat(rates[0].over(rates[1]).as(cacheGain), rates[0].as(cachedRate[0]), rates[1].as(cachedRate[1]), cpu[0].as(cachedCPU[0]), cpu[1].as(cachedCPU[1])), nil
}
