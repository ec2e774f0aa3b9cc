package main

import (
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/workload"
)

// The machine's speed wanders by more than many a difference, so sides take short turns, and each is compared
// with its neighbours'.

// sideOf goes through the sides forward and then backward, as in 0 1 1 0, so that none always goes first.
func sideOf(turn, sides int) int {
	if turn/sides%2 == 1 {
		return sides - 1 - turn%sides
	}
	return turn % sides
}

func (c *cluster) warmUp(ctx context.Context, s settings, sides []workload.Target, config workload.Config) error {
	for side, target := range sides {
		if _, err := c.drive(ctx, target, config, max(s.warmUp, s.turn), uint64(side)); err != nil {
			return err
		}
	}
	return nil
}

// inTurns returns, by side, the rate of each turn and the servers' CPU for each operation.
func (c *cluster) inTurns(ctx context.Context, s settings, sides []workload.Target, config workload.Config) (rates, cpu []series, _ error) {
	rates, cpu = make([]series, len(sides)), make([]series, len(sides))
	for turn := range len(sides) * s.pairs {
		side := sideOf(turn, len(sides))
		driven, err := c.drive(ctx, sides[side], config, s.turn, uint64(len(sides)+turn))
		if err != nil {
			return nil, nil, err
		}
		rates[side], cpu[side] = append(rates[side], valueOf(driven, perSecond)), append(cpu[side], valueOf(driven, serverCPU))
	}
	return rates, cpu, nil
}

func valueOf(readings []reading, wanted figure) float64 {
	return readings[slices.IndexFunc(readings, func(r reading) bool { return r.figure == wanted })].value
}
