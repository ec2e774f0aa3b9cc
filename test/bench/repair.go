package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/workload"
)

const (
	changedRows = 1_000_000
	// The turns are short beside the machine's changes of speed, and the repair service's lease.
	pausedTurn, repairTurn = 2 * time.Second, 4 * time.Second
	repairTime             = 20 * time.Minute
)

var (
	repairCost    = figure{"throughput lost, %", 1}
	repairSeconds = figure{"time that the repair ran, s", 0}
	unhindered    = figure{"per second, without it", 0}
)

// measureRepair has one node miss a million rows, with hints off. Then it loads the cluster while the
// repair service is paused and resumed in turn, until that has been through every range.
func measureRepair(ctx context.Context, s settings, c *cluster) ([]reading, error) {
	repairer, absent := c.services["repair-1"], c.services["storage-3"]
	if repairer == 0 || absent == 0 {
		return nil, errors.New("a service has no pid file")
	}
	changed, err := c.newTarget(ctx, tunable)
	if err != nil {
		return nil, err
	}
	busy, err := c.newTarget(ctx, tunable)
	if err != nil {
		return nil, err
	}
	mix, _ := workload.MixNamed("a")
	config := workload.Config{Mix: mix, Distribution: workload.Uniform, Records: fewKeys, RowBytes: rowBytes, Concurrency: s.concurrency, Duration: repairTurn}
	if _, err := workload.Load(ctx, busy, config); err != nil {
		return nil, err
	}
	if err := errors.Join(syscall.Kill(repairer, syscall.SIGSTOP), missRows(ctx, c, absent, changed)); err != nil {
		return nil, err
	}

	// Without the repair, and with it.
	var rates [2]float64
	began, turns := time.Now(), 0
	for done := false; !done; turns++ {
		for i, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGCONT} {
			if err := syscall.Kill(repairer, signal); err != nil {
				return nil, err
			}
			readings, err := c.drive(ctx, busy, config, []time.Duration{pausedTurn, repairTurn}[i], uint64(turns))
			if err != nil {
				return nil, err
			}
			rates[i] += readings[0].value
		}
		if done, err = repairedSince(ctx, c, began); err != nil {
			return nil, err
		}
	}
	return []reading{
		{repairCost, 100 * (1 - rates[1]/rates[0])}, {repairSeconds, float64(turns) * repairTurn.Seconds()}, {unhindered, rates[0] / float64(turns)},
	}, nil
}

func missRows(ctx context.Context, c *cluster, absent int, table workload.Target) error {
	// A link takes two seconds to find that its peer is silent.
	err := errors.Join(syscall.Kill(absent, syscall.SIGSTOP), pause(ctx, 3*time.Second))
	if err == nil {
		_, err = workload.Load(ctx, table, workload.Config{Mix: workload.WriteOnly, Records: changedRows, RowBytes: rowBytes, Concurrency: 256, Duration: repairTime})
	}
	// Meanwhile the other nodes finish compacting, too.
	return errors.Join(err, syscall.Kill(absent, syscall.SIGCONT), pause(ctx, 15*time.Second), awaitLeaders(ctx, c.henge, false))
}

func repairedSince(ctx context.Context, c *cluster, began time.Time) (bool, error) {
	if time.Since(began) > repairTime {
		return false, fmt.Errorf("the repair was not through after %v", repairTime)
	}
	status, err := c.henge.Status(ctx)
	return !slices.ContainsFunc(status.GetRanges(), func(r *hengev1.RangeStatus) bool {
		return r.RepairAgeSeconds == nil || float64(r.GetRepairAgeSeconds()) >= time.Since(began).Seconds()
	}), err
}
