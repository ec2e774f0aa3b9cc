package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/workload"
	"github.com/hengedb/henge/pkg/workload/scratch"
)

const (
	streamRate = 1000
	// A turn is this many of the usual, to have enough puts for a p99, and there are that many times fewer.
	streamTurnShare = 3
)

var (
	deliveryRatio = figure{"change's p99 / put's, by turn", 2}
	// These are for the put's answer, then its change.
	streamP50 = [2]figure{{"put, p50, ms", 2}, {"change, p50, ms", 2}}
	streamP99 = [2]figure{{"put, p99, ms", 2}, {"change, p99, ms", 2}}
)

// relay times each put from its start, both until it is answered and until a subscriber has its change.
type relay struct {
	workload.Target

	mu sync.Mutex
	// owed has the start of each put whose change has not come, by its tag.
	owed      map[int64]time.Time
	latencies [2]series
	failure   error
}

func measureStream(ctx context.Context, s settings, c *cluster) (readings []reading, _ error) {
	table, err := newTable(ctx, c.henge, ordered)
	if err != nil {
		return nil, err
	}
	if _, err := c.henge.Schema().AlterTable(ctx, &hengev1.AlterTableRequest{Keyspace: keyspace, Table: table.Name(), Stream: &hengev1.Stream{}}); err != nil {
		return nil, err
	}
	subscriber, err := client.Dial([]string{s.address(grpcPort)}, client.WithRetryBudget(0))
	if err != nil {
		return nil, err
	}
	defer subscriber.Close()
	r := &relay{Target: table.Tagged(), owed: map[int64]time.Time{}}
	go r.subscribe(ctx, subscriber, table.Name())

	config := workload.Config{Mix: workload.WriteOnly, Distribution: workload.Uniform, Records: manyKeys, RowBytes: rowBytes, Concurrency: s.concurrency, Rate: streamRate}
	for turn := range 1 + max(s.pairs/streamTurnShare, 1) {
		if _, err := c.drive(ctx, r, config, max(s.warmUp, streamTurnShare*s.turn), uint64(turn)); err != nil {
			return nil, err
		}
		latencies, err := r.take(ctx)
		if err != nil {
			return nil, err
		}
		if put, change := latencies[0], latencies[1]; turn > 0 {
			readings = append(readings, reading{deliveryRatio, change.p99() / put.p99()},
				reading{streamP50[0], put.median()}, reading{streamP50[1], change.median()}, reading{streamP99[0], put.p99()}, reading{streamP99[1], change.p99()})
		}
	}
	return readings, nil
}

func (r *relay) Write(ctx context.Context, key uint64, row []byte) error {
	began := time.Now()
	r.mu.Lock()
	r.owed[scratch.Tag(row)] = began
	r.mu.Unlock()
	err := r.Target.Write(ctx, key, row)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.latencies[0] = append(r.latencies[0], time.Since(began).Seconds()*1e3)
	return err
}

// subscribe returns when its client is closed.
func (r *relay) subscribe(ctx context.Context, subscriber *client.Client, table string) {
	for message, err := range subscriber.Tail(ctx, &hengev1.TailRequest{Keyspace: keyspace, Table: table, From: &hengev1.TailRequest_Oldest{Oldest: true}}) {
		r.mu.Lock()
		for _, change := range message.GetChanges() {
			tag := scratch.TagOf(change.GetNew())
			began, owed := r.owed[tag]
			if delete(r.owed, tag); !owed {
				err = errors.New("a change came twice, or without a put")
			}
			r.latencies[1] = append(r.latencies[1], time.Since(began).Seconds()*1e3)
		}
		if r.failure == nil {
			r.failure = err
		}
		r.mu.Unlock()
	}
}

// take returns the latencies since the last call, once every put's change has come.
func (r *relay) take(ctx context.Context) (latencies [2]series, err error) {
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	for {
		r.mu.Lock()
		owed := len(r.owed)
		if err = r.failure; owed == 0 {
			latencies, r.latencies = r.latencies, latencies
		}
		r.mu.Unlock()
		if owed == 0 || err != nil {
			return latencies, err
		}
		if pause(ctx, time.Millisecond) != nil {
			return latencies, fmt.Errorf("%d changes never came", owed)
		}
	}
}
