package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/workload"
	"github.com/hengedb/henge/pkg/workload/scratch"
)

const (
	// The larger table has this many times the rows of the smaller.
	backfillFactor = 10
	smallRowBytes  = 32
	mostBuildPairs = 3
	buildTime      = 20 * time.Minute
	memoryInterval = 500 * time.Millisecond
)

var (
	buildRatio    = figure{"time per row, larger / smaller", 2}
	heapPerRow    = figure{"heap growth, bytes per added row", 1}
	buildSeconds  = [2]figure{{"smaller, s", 1}, {"larger, s", 1}}
	buildPerRow   = [2]figure{{"smaller, µs per row", 1}, {"larger, µs per row", 1}}
	buildHeap     = [2]figure{{"smaller, heap growth, MB", 1}, {"larger, heap growth, MB", 1}}
	buildResident = [2]figure{{"smaller, resident growth, MB", 0}, {"larger, resident growth, MB", 0}}
)

// measureBackfill builds and drops a global index on a smaller table and a larger one, in turn.
func measureBackfill(ctx context.Context, s settings, c *cluster) (readings []reading, _ error) {
	rows := [2]uint64{s.rows / backfillFactor, s.rows}
	var tables [2]*scratch.Table
	for side := range tables {
		table, err := newTable(ctx, c.henge, ordered)
		if err != nil {
			return nil, err
		}
		tables[side] = table.Tagged()
		config := workload.Config{Mix: workload.WriteOnly, Records: rows[side], RowBytes: smallRowBytes, Concurrency: 256, Duration: buildTime}
		if _, err := workload.Load(ctx, tables[side], config); err != nil {
			return nil, err
		}
	}
	var seconds, heap, resident [2]series
	for turn := range 2 * min(s.rounds, mostBuildPairs) {
		side := sideOf(turn, len(tables))
		took, grown, err := c.timeBuild(ctx, s, tables[side], rows[side])
		if err != nil {
			return nil, err
		}
		seconds[side], heap[side], resident[side] = append(seconds[side], took.Seconds()), append(heap[side], grown.heap), append(resident[side], grown.resident)
	}

	readings = seconds[1].over(seconds[0]).times(float64(rows[0]) / float64(rows[1])).as(buildRatio)
	for pair := range heap[0] {
		readings = append(readings, reading{heapPerRow, (heap[1][pair] - heap[0][pair]) / float64(rows[1]-rows[0])})
	}
	for side := range tables {
		readings = slices.Concat(readings, seconds[side].as(buildSeconds[side]), seconds[side].times(1e6/float64(rows[side])).as(buildPerRow[side]),
			heap[side].times(1e-6).as(buildHeap[side]), resident[side].times(1e-6).as(buildResident[side]))
	}
	return readings, nil
}

func (c *cluster) timeBuild(ctx context.Context, s settings, table *scratch.Table, rows uint64) (took time.Duration, grown memory, err error) {
	took, grown, err = c.watch(ctx, s, func(ctx context.Context) error {
		indexed, err := table.BuildIndex(ctx, hengev1.Projection_PROJECTION_ALL)
		if err == nil && indexed != rows {
			err = fmt.Errorf("the index was built from %d rows of %d", indexed, rows)
		}
		return err
	})
	return took, grown, errors.Join(err, table.DropIndex(ctx))
}

// watch times some work, and returns how far the servers' memory rose, at most, above what it was before.
func (c *cluster) watch(ctx context.Context, s settings, work func(context.Context) error) (took time.Duration, grown memory, _ error) {
	ctx, cancel := context.WithTimeout(ctx, buildTime)
	defer cancel()
	// What the load or the last drop has left to do is not this work's.
	if err := pause(ctx, s.rest); err != nil {
		return 0, grown, err
	}
	before, err := c.memory(ctx, s)
	if err != nil {
		return 0, grown, err
	}
	ended := make(chan error, 1)
	var elapsed time.Duration
	go func() {
		began := time.Now()
		err := work(ctx)
		elapsed = time.Since(began)
		ended <- err
	}()
	for {
		select {
		case err := <-ended:
			return elapsed, grown, err
		case <-time.After(memoryInterval):
		}
		now, err := c.memory(ctx, s)
		if err != nil {
			return 0, grown, err
		}
		grown = memory{max(grown.heap, now.heap-before.heap), max(grown.resident, now.resident-before.resident)}
	}
}
