package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/workload"
	"github.com/hengedb/henge/pkg/workload/scratch"
)

const (
	grownNodes   = 6
	growthRows   = 100_000
	settlingTime = 5 * time.Minute
	// cpuTurns is how many times each kind of table is measured at each size.
	cpuTurns = 3
)

var (
	growSeconds   = figure{"time to grow, s", 0}
	shrinkSeconds = figure{"time to shrink, s", 0}
	changeOps     = figure{"operations meanwhile", 0}
	slowestOp     = figure{"slowest of them, ms", 0}
	unevenBytes   = figure{"bytes at six, % from even", 1}
	unevenLeaders = figure{"leaders at six, % from even", 1}
	// These are by kind of table. Nodes batch what is in flight, so a put costs more where each has less.
	cpuPerNodeLoad = [2]figure{{"CPU of a tunable put, six / three", 2}, {"CPU of an ordered put, six / three", 2}}
	cpuSameLoad    = [2]figure{{"the first, with no more in flight", 2}, {"the second, with no more in flight", 2}}
)

// measureGrowth takes a loaded cluster from three nodes to six and back, under load. Any error, wrong row
// or wrong count ends the run.
func measureGrowth(ctx context.Context, s settings, c *cluster) ([]reading, error) {
	// It has its default retries, as an application would.
	henge, err := client.Dial([]string{s.address(grpcPort)})
	if err != nil {
		return nil, err
	}
	defer henge.Close()
	g := &growth{settings: s, cluster: c, henge: henge}
	for _, mode := range []hengev1.Mode{tunable, ordered} {
		table, err := newTable(ctx, henge, mode)
		if err == nil {
			_, err = workload.Load(ctx, table, g.config(workload.WriteOnly))
		}
		if g.tables = append(g.tables, table); err != nil {
			return nil, err
		}
	}

	atThree, err := g.cpuPerPut(ctx, s.concurrency)
	if err != nil {
		return nil, err
	}
	grew, err := g.underLoad(ctx, grownNodes, g.addNodes)
	if err != nil {
		return nil, fmt.Errorf("growing: %w", err)
	}
	sameLoad, err := g.cpuPerPut(ctx, s.concurrency)
	if err != nil {
		return nil, err
	}
	perNodeLoad, err := g.cpuPerPut(ctx, s.concurrency*grownNodes/replication)
	if err != nil {
		return nil, err
	}
	nodes, _, err := g.awaitSettled(ctx, grownNodes)
	if err != nil {
		return nil, err
	}
	shrank, err := g.underLoad(ctx, replication, g.decommissionNodes)
	if err != nil {
		return nil, fmt.Errorf("shrinking: %w", err)
	}
	// Measured on both sides of six, so that a drift of the machine weighs on neither.
	again, err := g.cpuPerPut(ctx, s.concurrency)
	if err != nil {
		return nil, err
	}
	readings := []reading{
		{growSeconds, grew.Seconds()}, {shrinkSeconds, shrank.Seconds()}, {changeOps, float64(g.operations)}, {slowestOp, g.slowest},
		{unevenBytes, unevenness(nodes, func(node *hengev1.NodeStatus) float64 { return float64(node.GetDataBytes()) })},
		{unevenLeaders, unevenness(nodes, func(node *hengev1.NodeStatus) float64 { return float64(node.GetLeaders()) })},
	}
	over := func(atSix [2]series, kind int) float64 {
		return atSix[kind].median() / slices.Concat(atThree[kind], again[kind]).median()
	}
	return append(readings,
		reading{cpuPerNodeLoad[0], over(perNodeLoad, 0)}, reading{cpuPerNodeLoad[1], over(perNodeLoad, 1)},
		reading{cpuSameLoad[0], over(sameLoad, 0)}, reading{cpuSameLoad[1], over(sameLoad, 1)},
	), nil
}

type growth struct {
	settings
	*cluster
	henge *client.Client
	// tables has a tunable one and an ordered one.
	tables     []workload.Target
	operations int64
	slowest    float64
}

func (g *growth) config(mix workload.Mix) workload.Config {
	return workload.Config{Mix: mix, Distribution: workload.Uniform, Records: growthRows, RowBytes: rowBytes, Concurrency: g.concurrency, Duration: g.duration}
}

func (g *growth) cpuPerPut(ctx context.Context, concurrency int) (byTable [2]series, _ error) {
	config := g.config(workload.WriteOnly)
	config.Concurrency = concurrency
	for turn := range uint64(2 * cpuTurns) {
		readings, err := g.drive(ctx, g.tables[turn%2], config, g.duration, turn)
		if err != nil {
			return byTable, err
		}
		byTable[turn%2] = append(byTable[turn%2], valueOf(readings, serverCPU))
	}
	return byTable, nil
}

// underLoad makes a change, and returns how long the ring took to settle on that many nodes. Meanwhile it
// reads and updates both tables, and counts in a table of each kind.
func (g *growth) underLoad(ctx context.Context, nodes int, change func(context.Context) error) (time.Duration, error) {
	began, settled := time.Now(), make(chan error, 1)
	var since time.Time
	go func() {
		err := change(ctx)
		if err == nil {
			_, since, err = g.awaitSettled(ctx, nodes)
		}
		settled <- err
	}()
	readAndUpdate, _ := workload.MixNamed("a")
	for turn := uint64(0); len(settled) == 0; turn++ {
		results := make([]workload.Result, 4)
		loads, ctx := errgroup.WithContext(ctx)
		for i, mode := range []hengev1.Mode{tunable, ordered} {
			run := func(slot int, target workload.Target, config workload.Config) (err error) {
				config.Concurrency, config.Seed = g.concurrency/4, turn
				if results[slot], err = workload.Run(ctx, target, config); err == nil && results[slot].Failed() > 0 {
					err = fmt.Errorf("the client saw errors: %v", results[slot].Errors)
				}
				return err
			}
			loads.Go(func() error { return run(i, g.tables[i], g.config(readAndUpdate)) })
			loads.Go(func() error {
				counters, err := scratch.Create(ctx, g.henge, keyspace, mode, quorum, workload.Increments)
				if err != nil {
					return err
				}
				config := g.config(workload.Increments)
				config.Records = 500
				return errors.Join(run(2+i, counters, config), counters.Drop(ctx))
			})
		}
		if err := loads.Wait(); err != nil {
			return 0, err
		}
		for _, result := range results {
			g.operations += result.Count
			for _, operation := range result.Operations {
				g.slowest = max(g.slowest, operation.Max)
			}
		}
	}
	err := <-settled
	return since.Sub(began), err
}
