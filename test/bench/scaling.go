package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

const (
	calmUnits     = 200
	jumpFactor    = 10
	targetPercent = 70
	// calmRate is what the calm load needs, and the table's minimum.
	calmRate = calmUnits*100/targetPercent + 1
)

var (
	lastThrottle  = figure{"last throttle after the jump, s", 2}
	jumpThrottles = figure{"writes throttled", 0}
	jumpBalance   = figure{"units saved up at the jump", 0}
	peakRate      = figure{"rate under the high load", 0}
	finalRate     = figure{"rate after it fell back", 0}
	finalExcess   = figure{"that / what the load needs", 2}
	scalings      = figure{"scalings", 0}
	reversals     = figure{"reversals, but for the one turn", 0}
)

// measureScaling makes the load jump for a third of the window, and then watches it for a window at its
// old level. The table waits a sixth of the window before it scales down.
func measureScaling(ctx context.Context, s settings, c *cluster) ([]reading, error) {
	p, err := newSpread(ctx, s, c)
	if err != nil {
		return nil, err
	}
	defer p.offerUnevenly(ctx, s, calmUnits, manyKeys)()
	if err = p.awaitThrottling(ctx); err == nil {
		err = c.setCapacity(ctx, p.table, &hengev1.Capacity{Mode: &hengev1.Capacity_AutoScaled{AutoScaled: &hengev1.AutoScaled{
			Min: writeRate(calmRate), Max: writeRate(1000 * calmRate),
			TargetPercent: targetPercent, ScaleDownAfterSeconds: max(1, int32(s.window.Seconds()/6)),
		}}})
	}
	if err != nil {
		return nil, err
	}
	calm, err := p.poolAfter(ctx, c, s.warmUp)
	if err != nil {
		return nil, err
	}

	jumped := time.Now()
	fallBack := p.offerUnevenly(ctx, s, (jumpFactor-1)*calmUnits, manyKeys)
	high, err := p.poolAfter(ctx, c, s.window/3)
	if fallBack(); err != nil {
		return nil, err
	}
	after, err := p.poolAfter(ctx, c, s.window)
	if err != nil {
		return nil, err
	}

	var last time.Duration
	_, throttled := p.between(jumped, time.Since(jumped))
	if len(throttled) > 0 {
		last = throttled[len(throttled)-1].Sub(jumped)
	}
	made := after.GetScalings()[min(len(calm.GetScalings()), len(after.GetScalings())):]
	for _, scaling := range made {
		fmt.Fprintf(os.Stderr, "  about %d s after the jump: scaled from %d to %d, for a demand of %.0f\n",
			scaling.GetTime()-jumped.Unix(), scaling.GetFromRate(), scaling.GetToRate(), scaling.GetDemand())
	}
	return []reading{
		{lastThrottle, last.Seconds()}, {jumpThrottles, float64(len(throttled))}, {jumpBalance, calm.GetBalance()},
		{peakRate, float64(high.GetRate())}, {finalRate, float64(after.GetRate())}, {finalExcess, float64(after.GetRate()) / calmRate},
		{scalings, float64(len(made))}, {reversals, float64(countReversals(made))},
	}, nil
}

func (p *spread) poolAfter(ctx context.Context, c *cluster, span time.Duration) (*hengev1.PoolStatus, error) {
	if _, err := p.watch(ctx, span); err != nil {
		return nil, err
	}
	described, err := c.henge.Capacity().DescribeCapacity(ctx, &hengev1.DescribeCapacityRequest{Keyspace: keyspace, Table: p.table.Name()})
	return described.GetWrites(), err
}

// countReversals counts the changes of direction, beyond the one from rising to falling that the load makes.
func countReversals(scalings []*hengev1.Scaling) int {
	turns, rising := 0, true
	for _, s := range scalings {
		if rises := s.GetToRate() > s.GetFromRate(); rises != rising {
			turns, rising = turns+1, rises
		}
	}
	return max(0, turns-1)
}
