package main

import (
	"context"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/workload"
	"github.com/hengedb/henge/pkg/workload/scratch"
)

// projections begins with the table that has no index. The arrays below are in its order.
var projections = [3]hengev1.Projection{1: hengev1.Projection_PROJECTION_ALL, 2: hengev1.Projection_PROJECTION_KEYS_ONLY}

var (
	indexedRate = [3]figure{{"no index, per second", 0}, {"all columns, per second", 0}, {"keys only, per second", 0}}
	indexedCPU  = [3]figure{{"no index, server CPU, µs each", 0}, {"all columns, server CPU, µs each", 0}, {"keys only, server CPU, µs each", 0}}
	indexedLeft = [3]figure{1: {"all columns, % of no index", 1}, 2: {"keys only, % of no index", 1}}

	queriesMissed, queriesMade = figure{"queries that missed their write", 0}, figure{"queries", 0}
	// These are for a keyspace of the usual ranges, and then of many.
	queryP50 = [2]figure{{"16 ranges, p50, ms", 2}, {"1,000 ranges, p50, ms", 2}}
	queryP99 = [2]figure{{"16 ranges, p99, ms", 2}, {"1,000 ranges, p99, ms", 2}}
)

// measureIndexedPuts makes the same puts to three tables in turn, of which two have a global index.
func measureIndexedPuts(ctx context.Context, s settings, c *cluster) (readings []reading, _ error) {
	config := workload.Config{Mix: workload.WriteOnly, Distribution: workload.Uniform, Records: manyKeys, RowBytes: rowBytes, Concurrency: s.concurrency}
	var sides []workload.Target
	for side, projection := range projections {
		table, err := newTable(ctx, c.henge, ordered)
		if err == nil && side > 0 {
			_, err = table.BuildIndex(ctx, projection)
		}
		if err != nil {
			return nil, err
		}
		sides = append(sides, table.Tagged())
	}
	if err := c.warmUp(ctx, s, sides, config); err != nil {
		return nil, err
	}
	rates, cpu, err := c.inTurns(ctx, s, sides, config)
	if err != nil {
		return nil, err
	}
	for side := 1; side < len(sides); side++ {
		readings = append(readings, rates[side].over(rates[0]).times(100).as(indexedLeft[side])...)
	}
	for side := range sides {
		readings = slices.Concat(readings, rates[side].as(indexedRate[side]), cpu[side].as(indexedCPU[side]))
	}
	return readings, nil
}

// strongQueries counts the queries of an index that did not see the write just before them.
type strongQueries struct{ made, missed atomic.Int64 }

// afterWrite moves a row in the index, and times the query that looks for it there.
func (q *strongQueries) afterWrite(ctx context.Context, table *scratch.Table, key uint64) (milliseconds float64, _ error) {
	row := make([]byte, rowBytes)
	binary.BigEndian.PutUint64(row[rowBytes-8:], rand.Uint64())
	if err := table.Write(ctx, key, row); err != nil {
		return 0, err
	}
	began := time.Now()
	found, err := table.Indexed(ctx, key, scratch.Tag(row))
	if q.made.Add(1); !found {
		q.missed.Add(1)
	}
	return time.Since(began).Seconds() * 1e3, err
}

// strongKeys is a multiple of strongWriters, so no two of those share a key.
const strongWriters, strongKeys = 8, 2000

func measureStrongQueries(ctx context.Context, s settings, c *cluster) ([]reading, error) {
	table, err := c.newIndexedTable(ctx, keyspace)
	if err != nil {
		return nil, err
	}
	var q strongQueries
	writers, writing := errgroup.WithContext(ctx)
	for writer := range strongWriters {
		writers.Go(func() (err error) {
			for n := writer; n < s.queries && err == nil; n += strongWriters {
				_, err = q.afterWrite(writing, table, uint64(n%strongKeys))
			}
			return err
		})
	}
	err = writers.Wait()
	return []reading{{queriesMissed, float64(q.missed.Load())}, {queriesMade, float64(q.made.Load())}}, err
}

// measureStrongLatency makes one write and its query at a time, in two keyspaces by turns.
func measureStrongLatency(ctx context.Context, s settings, c *cluster) ([]reading, error) {
	wide := &hengev1.CreateKeyspaceRequest{Name: "wide", ReplicationFactor: replication, RangeCount: idleRanges}
	_, err := c.henge.Schema().CreateKeyspace(ctx, wide)
	var tables [2]*scratch.Table
	for side, name := range []string{keyspace, wide.GetName()} {
		if err == nil {
			tables[side], err = c.newIndexedTable(ctx, name)
		}
	}
	var q strongQueries
	var latencies [2]series
	// The first turn of each side is not timed.
	for turn := 0; turn < 2+2*s.pairs && err == nil; turn++ {
		side := sideOf(turn, len(tables))
		for began := time.Now(); time.Since(began) < s.turn && err == nil; {
			var took float64
			if took, err = q.afterWrite(ctx, tables[side], rand.Uint64N(strongKeys)); turn >= 2 {
				latencies[side] = append(latencies[side], took)
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return []reading{
		{queryP50[0], latencies[0].median()}, {queryP99[0], latencies[0].p99()}, {queryP50[1], latencies[1].median()}, {queryP99[1], latencies[1].p99()},
		{queriesMissed, float64(q.missed.Load())}, {queriesMade, float64(q.made.Load())},
	}, nil
}

func (c *cluster) newIndexedTable(ctx context.Context, keyspace string) (*scratch.Table, error) {
	table, err := scratch.Create(ctx, c.henge, keyspace, ordered, quorum, workload.WriteOnly)
	if err == nil {
		err = awaitLeaders(ctx, c.henge, false)
	}
	if err != nil {
		return nil, err
	}
	_, err = table.BuildIndex(ctx, hengev1.Projection_PROJECTION_ALL)
	return table.Tagged(), err
}
