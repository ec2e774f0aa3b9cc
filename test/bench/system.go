package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/hengedb/henge/pkg/workload"
)

const (
	rowBytes = 1024
	// With this many keys, few writes in a run replace another.
	records   = 10_000_000
	startTime = time.Minute
)

// system is one contender.
type system struct {
	name string
	// start fills in a new cluster, and returns when it takes writes.
	start   func(context.Context, settings, *cluster) error
	samples []sample
}

// sample is one round of one system.
type sample struct {
	perSecond float64
	// Milliseconds.
	p50, p99 float64
	// Microseconds for each write.
	serverCPU, clientCPU float64
	readySeconds         float64
	idleMegabytes        float64
}

// measure starts an empty cluster, writes to it and stops it, so that one system's background work
// never falls in another's turn.
func (sys *system) measure(ctx context.Context, s settings) (result sample, err error) {
	c := &cluster{}
	if c.dir, err = os.MkdirTemp(s.dir, "bench-"); err != nil {
		return result, err
	}
	defer func() {
		if err = errors.Join(err, c.stop()); err != nil && ctx.Err() == nil {
			err = fmt.Errorf("%w\nthe logs and data are in %s", err, c.dir)
		} else {
			err = errors.Join(err, os.RemoveAll(c.dir))
		}
	}()

	starting, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	if err := sys.start(starting, s, c); err != nil {
		return result, err
	}
	if err := pause(ctx, s.idle); err != nil {
		return result, err
	}
	idle, err := usageOf(c.pids...)
	if err != nil {
		return result, err
	}
	if s.warmUp > 0 {
		if _, err := c.write(ctx, s, s.warmUp, 1); err != nil {
			return result, err
		}
	}
	result, err = c.write(ctx, s, s.duration, 2)
	result.readySeconds, result.idleMegabytes = c.readyAfter.Seconds(), idle.residentBytes/1e6
	return result, err
}

func (c *cluster) write(ctx context.Context, s settings, duration time.Duration, seed uint64) (sample, error) {
	serversBefore, clientBefore, err := c.cpuSeconds()
	if err != nil {
		return sample{}, err
	}
	result, err := workload.Run(ctx, c.target, workload.Config{
		Mix: workload.WriteOnly, Records: records, RowBytes: rowBytes,
		Concurrency: s.concurrency, Duration: duration, Seed: seed,
	})
	if err != nil {
		return sample{}, err
	}
	if result.Failed() > 0 || result.Count == 0 {
		return sample{}, fmt.Errorf("%d writes succeeded and %d failed: %v", result.Count, result.Failed(), result.Errors)
	}
	servers, client, err := c.cpuSeconds()
	return sample{
		perSecond: result.PerSecond,
		p50:       result.Operations[0].P50,
		p99:       result.Operations[0].P99,
		serverCPU: (servers - serversBefore) * 1e6 / float64(result.Count),
		clientCPU: (client - clientBefore) * 1e6 / float64(result.Count),
	}, err
}

func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
