package main

import (
	"context"
	"strings"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/workload"
	"github.com/hengedb/henge/pkg/workload/scratch"
)

const idleRanges = 1000

var (
	idleCPU       = figure{"busiest storage node, % of a core", 2}
	settleSeconds = figure{"time until led and quiet, s", 1}
)

func measureIdleRanges(ctx context.Context, s settings, c *cluster) ([]reading, error) {
	began := time.Now()
	request := &hengev1.CreateKeyspaceRequest{Name: "idle", ReplicationFactor: replication, RangeCount: idleRanges}
	if _, err := c.henge.Schema().CreateKeyspace(ctx, request); err != nil {
		return nil, err
	}
	if _, err := scratch.Create(ctx, c.henge, request.GetName(), ordered, quorum, workload.WriteOnly); err != nil {
		return nil, err
	}
	if err := awaitLeaders(ctx, c.henge, true); err != nil {
		return nil, err
	}
	settled := time.Since(began)

	if err := pause(ctx, s.warmUp); err != nil {
		return nil, err
	}
	before, err := c.storageCPUSeconds()
	if err != nil {
		return nil, err
	}
	began = time.Now()
	if err := pause(ctx, s.duration); err != nil {
		return nil, err
	}
	after, err := c.storageCPUSeconds()
	var busiest float64
	for name := range after {
		busiest = max(busiest, after[name]-before[name])
	}
	return []reading{{idleCPU, 100 * busiest / time.Since(began).Seconds()}, {settleSeconds, settled.Seconds()}}, err
}

func (c *cluster) storageCPUSeconds() (map[string]float64, error) {
	seconds := map[string]float64{}
	for name, pid := range c.services {
		if !strings.HasPrefix(name, "storage-") {
			continue
		}
		used, err := usageOf(pid)
		if err != nil {
			return nil, err
		}
		seconds[name] = used.cpuSeconds
	}
	return seconds, nil
}
