package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/workload"
)

// unitBytes leaves room for the key and the names, in a row that costs one write unit.
const unitBytes = 900

// traffic is writes that go on in the background, and may be throttled. It notes when each was answered.
type traffic struct {
	mu                  sync.Mutex
	admitted, throttled []time.Time
	// failure is the first of any other kind.
	failure error
}

// offer writes to target at a rate, or with 0 as fast as it goes, until stop is called.
func (t *traffic) offer(ctx context.Context, target workload.Target, rate float64, keys uint64, concurrency int) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		_, err := workload.Run(ctx, watched{target, t}, workload.Config{
			Mix: workload.WriteOnly, Distribution: workload.Uniform, Records: keys, RowBytes: unitBytes,
			Concurrency: concurrency, Rate: rate, Duration: time.Hour, Seed: uint64(time.Now().UnixNano()),
		})
		t.note(ctx, err)
	})
	return func() {
		cancel()
		running.Wait()
	}
}

type watched struct {
	workload.Target
	traffic *traffic
}

func (w watched) Write(ctx context.Context, key uint64, row []byte) error {
	err := w.Target.Write(ctx, key, row)
	w.traffic.note(ctx, err)
	return err
}

func (t *traffic) note(ctx context.Context, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case ctx.Err() != nil:
	case err == nil:
		t.admitted = append(t.admitted, time.Now())
	case fault.Is(err, fault.Throttled):
		t.throttled = append(t.throttled, time.Now())
	default:
		t.failure = cmp.Or(t.failure, err)
	}
}

// between returns the moments of the writes that were admitted and throttled in a span of time.
func (t *traffic) between(from time.Time, span time.Duration) (admitted, throttled []time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	cut := func(moments []time.Time) []time.Time {
		first, _ := slices.BinarySearchFunc(moments, from, time.Time.Compare)
		end, _ := slices.BinarySearchFunc(moments, from.Add(span), time.Time.Compare)
		return moments[first:end]
	}
	return cut(t.admitted), cut(t.throttled)
}

// watch lets a span of time pass, and returns when it began.
func (t *traffic) watch(ctx context.Context, span time.Duration) (began time.Time, err error) {
	began = time.Now()
	err = pause(ctx, span)
	t.mu.Lock()
	defer t.mu.Unlock()
	return began, errors.Join(err, t.failure)
}

// awaitThrottling returns once most writes are being throttled, so that no burst is left.
func (t *traffic) awaitThrottling(ctx context.Context) error {
	const span = 300 * time.Millisecond
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	for {
		began, err := t.watch(ctx, span)
		if err != nil {
			return fmt.Errorf("spending the burst: %w", err)
		}
		if admitted, throttled := t.between(began, span); len(throttled) > 4*len(admitted) {
			return nil
		}
	}
}

func perSecondOf(moments []time.Time, span time.Duration) float64 {
	return float64(len(moments)) / span.Seconds()
}
