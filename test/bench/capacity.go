package main

import (
	"context"
	"math"
	"time"

	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/workload/scratch"
)

const (
	provisionedUnits = 1000
	loweredUnits     = 400
	offeredUnits     = 2 * provisionedUnits

	// A rate holds once no later holdSpan is further from it than holdTolerance, toward the old rate.
	holdSpan      = 500 * time.Millisecond
	holdTolerance = 0.15
	holdWatch     = 3 * time.Second
)

// gatewayShares is how unevenly the load falls on three gateways.
var gatewayShares = []float64{0.75, 0.2, 0.05}

var (
	admittedUnits = figure{"units admitted a second", 1}
	offeredRate   = figure{"units offered a second", 0}
	admittedOff   = figure{"% from the provisioned rate", 1}
	lowerSeconds  = figure{"until a lower rate holds, s", 2}
	raiseSeconds  = figure{"until a higher rate holds, s", 2}
	lowerStep     = figure{"the fall as a clean step, s", 2}
	raiseStep     = figure{"the rise as a clean step, s", 2}
)

// spread is a table that three gateways write to.
type spread struct {
	traffic
	table   *scratch.Table
	clients []*client.Client
}

func newSpread(ctx context.Context, s settings, c *cluster) (_ *spread, err error) {
	for range gatewayShares[1:] {
		if _, err := c.addGateway(ctx, s); err != nil {
			return nil, err
		}
	}
	p := &spread{clients: append([]*client.Client{c.henge}, c.gateways...)}
	p.table, err = c.newScarceTable(ctx)
	return p, err
}

func (p *spread) offerUnevenly(ctx context.Context, s settings, rate float64, keys uint64) (stop func()) {
	var stops []func()
	for i, share := range gatewayShares {
		stops = append(stops, p.offer(ctx, p.table.Through(p.clients[i]), share*rate, keys, s.concurrency))
	}
	return func() {
		for _, stop := range stops {
			stop()
		}
	}
}

// measureProvisioned offers twice a table's rate, and counts what is admitted. Then it changes the rate.
func measureProvisioned(keys uint64) measurement {
	return func(ctx context.Context, s settings, c *cluster) ([]reading, error) {
		p, err := newSpread(ctx, s, c)
		if err != nil {
			return nil, err
		}
		defer p.offerUnevenly(ctx, s, offeredUnits, keys)()
		if err = p.awaitThrottling(ctx); err == nil {
			err = c.provision(ctx, p.table, provisionedUnits)
		}
		if err != nil {
			return nil, err
		}
		began, err := p.watch(ctx, s.warmUp+s.window)
		if err != nil {
			return nil, err
		}
		admitted, throttled := p.between(began.Add(s.warmUp), s.window)
		rate := perSecondOf(admitted, s.window)

		lowered, err := p.change(ctx, c, provisionedUnits, loweredUnits)
		if err != nil {
			return nil, err
		}
		raised, err := p.change(ctx, c, loweredUnits, provisionedUnits)
		return []reading{
			{admittedUnits, rate}, {offeredRate, rate + perSecondOf(throttled, s.window)}, {admittedOff, 100 * math.Abs(rate/provisionedUnits-1)},
			{lowerSeconds, lowered.holds}, {lowerStep, lowered.step}, {raiseSeconds, raised.holds}, {raiseStep, raised.step},
		}, err
	}
}

// delay is in seconds from the start of the call that changes a rate.
type delay struct {
	// holds is when the new rate held, or holdWatch if it did not. Any later stall of the machine adds to it.
	holds float64
	// step is when a clean step between the rates would have admitted as much, which a stall hardly moves.
	step float64
}

func (p *spread) change(ctx context.Context, c *cluster, from, to float64) (d delay, _ error) {
	const tick, watch = 10 * time.Millisecond, holdWatch + holdSpan
	began := time.Now()
	if err := c.provision(ctx, p.table, int64(to)); err != nil {
		return d, err
	}
	_, err := p.watch(ctx, watch)
	rate := func(after, span time.Duration) float64 {
		admitted, _ := p.between(began.Add(after), span)
		return perSecondOf(admitted, span)
	}
	after, towardOld := holdWatch, math.Copysign(1, from-to)
	for after > 0 && towardOld*(rate(after-tick, holdSpan)-to) <= holdTolerance*to {
		after -= tick
	}
	return delay{after.Seconds(), watch.Seconds() * (rate(0, watch) - to) / (from - to)}, err
}
