package main

import (
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/workload"
)

var (
	throughputLost = figure{"throughput lost, %, by pair", 1}
	lostAtLeast    = figure{"its median is likely above", 1}
	lostAtMost     = figure{"and below", 1}
	// These are for the metered side, then the other.
	sideRate    = [2]figure{{"metered, per second", 0}, {"unmetered, per second", 0}}
	sideCPU     = [2]figure{{"metered, server CPU, µs each", 1}, {"unmetered, server CPU, µs each", 1}}
	meteringCPU = figure{"metering service, % of server CPU", 2}
)

const largerRows = 200

// measureOverhead drives one table through two gateways in turn, of which one is unmetered.
func measureOverhead(mode hengev1.Mode, mix workload.Mix, keys uint64, uneven bool) measurement {
	return func(ctx context.Context, s settings, c *cluster) ([]reading, error) {
		config := workload.Config{Mix: mix, Distribution: workload.Uniform, Records: keys, RowBytes: rowBytes, Concurrency: s.concurrency, Duration: s.turn}
		table, err := newTable(ctx, c.henge, mode)
		if err == nil && keys == fewKeys {
			_, err = workload.Load(ctx, table, config)
		}
		// With a larger row in its range, a put must read what it replaces to know its price.
		for key := keys; uneven && key < keys+largerRows && err == nil; key++ {
			err = table.Write(ctx, key, make([]byte, 4*rowBytes))
		}
		if err != nil {
			return nil, err
		}
		sides := make([]workload.Target, 2)
		for side, flag := range []string{"--unmetered=false", "--unmetered"} {
			henge, err := c.addGateway(ctx, s, flag)
			if err != nil {
				return nil, err
			}
			sides[side] = table.Through(henge)
		}
		if err := c.warmUp(ctx, s, sides, config); err != nil {
			return nil, err
		}
		return c.alternate(ctx, s, sides, config)
	}
}

func (c *cluster) alternate(ctx context.Context, s settings, sides []workload.Target, config workload.Config) (readings []reading, _ error) {
	// Metering may work in the unmetered side's turn too, so its share is given apart.
	meteringBefore, serversBefore, err := c.meteringCPUSeconds()
	if err != nil {
		return nil, err
	}
	rates, cpu, err := c.inTurns(ctx, s, sides, config)
	if err != nil {
		return nil, err
	}
	metering, servers, err := c.meteringCPUSeconds()

	var lost series
	for _, ratio := range rates[0].over(rates[1]) {
		lost = append(lost, 100*(1-ratio))
	}
	low, high := lost.medianInterval()
	return slices.Concat(
		lost.as(throughputLost), []reading{{lostAtLeast, low}, {lostAtMost, high}},
		rates[0].as(sideRate[0]), rates[1].as(sideRate[1]), cpu[0].as(sideCPU[0]), cpu[1].as(sideCPU[1]),
		[]reading{{meteringCPU, 100 * (metering - meteringBefore) / (servers - serversBefore)}},
	), err
}

func (c *cluster) meteringCPUSeconds() (metering, servers float64, err error) {
	own, err := usageOf(c.services["metering-1"])
	if err == nil {
		servers, _, err = c.cpuSeconds()
	}
	return own.cpuSeconds, servers, err
}
