package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"syscall"
	"time"

	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/workload"
	"github.com/hengedb/henge/pkg/workload/scratch"
)

const (
	beforeKill = 500 * time.Millisecond
	// afterKill is longer than the target, so that a miss shows.
	afterKill = 3 * time.Second
	// With several increments in flight, the kill finds some half done.
	failoverConcurrency = 8
)

var (
	longestGap = figure{"longest gap, s", 2}
	failures   = figure{"errors after retries", 0}
)

// measureFailover uses a client with its default retries, as an application would.
func measureFailover(ctx context.Context, s settings, c *cluster) ([]reading, error) {
	henge, err := client.Dial([]string{s.address(grpcPort)})
	if err != nil {
		return nil, err
	}
	defer henge.Close()
	table, err := newTable(ctx, henge, ordered)
	if err != nil {
		return nil, err
	}
	ring, err := describeRing(ctx, henge, keyspace)
	if err != nil {
		return nil, err
	}
	// Each round kills another node.
	victim := leaderOf(ring[c.round%len(ring)])
	pid, found := c.services[victim]
	if !found {
		return nil, fmt.Errorf("%s has no pid file", victim)
	}
	counter := &watchedCounter{Table: table, last: time.Now()}
	for leaderOf(ring.rangeOf(table.Token(counter.key))) != victim {
		counter.key++
	}

	killed := make(chan error, 1)
	kill := time.AfterFunc(beforeKill, func() { killed <- syscall.Kill(pid, syscall.SIGKILL) })
	defer kill.Stop()
	result, err := workload.Run(ctx, counter, workload.Config{
		Mix: workload.HotIncrements, Records: 1, RowBytes: rowBytes, Concurrency: failoverConcurrency, Duration: beforeKill + afterKill,
		OnEnd: counter.endGap,
	})
	if err != nil {
		return nil, err
	}
	if wrong := result.Errors[workload.WrongReply]; wrong.Count > 0 {
		return nil, errors.New(wrong.Example)
	}
	if !counter.audited {
		return nil, fmt.Errorf("the final count could not be read: %v", result.Errors)
	}
	return []reading{{longestGap, counter.longest.Seconds()}, {failures, float64(result.Failed())}}, <-killed
}

// watchedCounter takes every key for its own, and times the gaps between acknowledgements.
type watchedCounter struct {
	*scratch.Table
	key     uint64
	audited bool

	mu      sync.Mutex
	last    time.Time
	longest time.Duration
}

func (w *watchedCounter) Increment(ctx context.Context, _ uint64) error {
	err := w.Table.Increment(ctx, w.key)
	if err == nil {
		w.endGap()
	}
	return err
}

func (w *watchedCounter) Count(ctx context.Context, _ uint64) (int64, error) {
	count, err := w.Table.Count(ctx, w.key)
	w.audited = err == nil
	return count, err
}

func (w *watchedCounter) endGap() {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	w.last, w.longest = now, max(w.longest, now.Sub(w.last))
}
