package environment

import (
	"context"

	"go.opentelemetry.io/otel/metric"
)

// Counter returns the counter with that name.
func (e Env) Counter(name, description string) metric.Int64Counter {
	counter, err := e.Meter.Int64Counter(name, metric.WithDescription(description))
	mustRegister(err)
	return counter
}

// Gauge reports what read returns whenever metrics are collected.
func (e Env) Gauge(name, description string, read func() int64) {
	_, err := e.Meter.Int64ObservableGauge(name, metric.WithDescription(description),
		metric.WithInt64Callback(func(_ context.Context, observer metric.Int64Observer) error {
			observer.Observe(read())
			return nil
		}))
	mustRegister(err)
}

// Latency returns a histogram of seconds, with buckets from 100 µs to 10 s.
func (e Env) Latency(name, description string) metric.Float64Histogram {
	histogram, err := e.Meter.Float64Histogram(name, metric.WithDescription(description), metric.WithUnit("s"),
		metric.WithExplicitBucketBoundaries(.0001, .00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10))
	mustRegister(err)
	return histogram
}

// mustRegister panics, because only a malformed name in the source makes registration fail.
func mustRegister(err error) {
	if err != nil {
		panic(err)
	}
}
