package main

import (
	"context"
	"fmt"

	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/workload"
)

const (
	victimRate   = 1000
	floodedUnits = 300
	floodFactor  = 10
	// A flood has one in this many of the turns that the overhead has, each that many times as long.
	floodTurnShare = 3
)

// The kinds of flood. The fixed one has a rate and no retries; the other is the default client, flat out.
const (
	noFlood = iota
	fixedFlood
	retryingFlood
)

// The arrays are by kind of flood.
var (
	victimP99  = [3]figure{{"p99 alone, ms", 2}, {"p99 under a fixed flood, ms", 2}, {"p99 under a retrying flood, ms", 2}}
	floodRate  = figure{"fixed flood, offered a second", 0}
	floodTaken = [3]figure{fixedFlood: {"fixed flood, admitted a second", 0}, retryingFlood: {"retrying flood, admitted a second", 0}}
)

// measureFlood times puts to one table at a fixed rate, each from when it was due, while another table is
// offered far more than its capacity through the same gateway.
func measureFlood(ctx context.Context, s settings, c *cluster) ([]reading, error) {
	victim, err := newTable(ctx, c.henge, ordered)
	if err != nil {
		return nil, err
	}
	flooded, err := c.newScarceTable(ctx)
	if err != nil {
		return nil, err
	}
	hasty, err := client.Dial([]string{s.address(grpcPort)}, client.WithRetryBudget(0))
	if err != nil {
		return nil, err
	}
	defer hasty.Close()
	retrying, err := client.Dial([]string{s.address(grpcPort)})
	if err != nil {
		return nil, err
	}
	defer retrying.Close()

	var flood traffic
	floods := [3]func() (stop func()){
		func() func() { return func() {} },
		func() func() {
			return flood.offer(ctx, flooded.Through(hasty), floodFactor*floodedUnits, manyKeys, s.concurrency)
		},
		func() func() { return flood.offer(ctx, flooded.Through(retrying), 0, manyKeys, s.concurrency) },
	}
	stop := floods[fixedFlood]()
	err = flood.awaitThrottling(ctx)
	if stop(); err == nil {
		err = c.provision(ctx, flooded, floodedUnits)
	}
	// A stall of the machine decides a p99, so the turns are short and many. What the table saves up while it
	// is left alone is spent in the next warm-up.
	var readings []reading
	for turn := 0; turn < len(floods)*max(s.pairs/floodTurnShare, 1) && err == nil; turn++ {
		kind := (turn + turn/len(floods)) % len(floods)
		stop = floods[kind]()
		var timed []reading
		timed, err = timeVictim(ctx, s, victim, &flood, kind)
		stop()
		readings = append(readings, timed...)
	}
	return readings, err
}

func timeVictim(ctx context.Context, s settings, victim workload.Target, flood *traffic, kind int) ([]reading, error) {
	began, err := flood.watch(ctx, 2*s.turn)
	if err != nil {
		return nil, err
	}
	result, err := workload.Run(ctx, victim, workload.Config{
		Mix: workload.WriteOnly, Distribution: workload.Uniform, Records: manyKeys, RowBytes: rowBytes,
		Concurrency: s.concurrency, Rate: victimRate, Duration: floodTurnShare * s.turn, Seed: uint64(began.UnixNano()),
	})
	if err == nil && (result.Failed() > 0 || result.Count == 0) {
		err = fmt.Errorf("%d puts to the other table succeeded and %d failed: %v", result.Count, result.Failed(), result.Errors)
	}
	if err != nil {
		return nil, err
	}
	readings := []reading{{victimP99[kind], result.Operations[0].P99}}
	admitted, throttled := flood.between(began.Add(2*s.turn), floodTurnShare*s.turn)
	if kind != noFlood {
		readings = append(readings, reading{floodTaken[kind], perSecondOf(admitted, floodTurnShare*s.turn)})
	}
	if kind == fixedFlood {
		readings = append(readings, reading{floodRate, perSecondOf(admitted, floodTurnShare*s.turn) + perSecondOf(throttled, floodTurnShare*s.turn)})
	}
	_, err = flood.watch(ctx, 0)
	return readings, err
}
