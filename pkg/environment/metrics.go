package environment

import (
	"context"
	"sync"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

// Counter returns the counter with that name. It is exported from 0, or its first event would be no increase.
func (e Env) Counter(name, description string) metric.Int64Counter {
	counter := e.LabelledCounter(name, description)
	counter.Add(context.Background(), 0)
	return counter
}

// LabelledCounter is Counter for one whose series have labels, and appear when they are first added to.
func (e Env) LabelledCounter(name, description string) metric.Int64Counter {
	counter, err := e.Meter.Int64Counter(name, metric.WithDescription(description))
	mustRegister(err)
	return counter
}

// Gauge reports what read returns whenever metrics are collected.
func (e Env) Gauge(name, description string, read func() int64) {
	gauge, err := e.Meter.Int64ObservableGauge(name, metric.WithDescription(description))
	mustRegister(err)
	_, err = e.Meter.RegisterCallback(func(_ context.Context, observer metric.Observer) error {
		observer.ObserveInt64(gauge, read())
		return nil
	}, gauge)
	mustRegister(err)
}

// Gauges is Gauge for a series with each value of a label.
func (e Env) Gauges(name, description, label string, read func() map[string]float64) {
	gauge, err := e.Meter.Float64ObservableGauge(name, metric.WithDescription(description))
	mustRegister(err)
	_, err = e.Meter.RegisterCallback(func(_ context.Context, observer metric.Observer) error {
		for labelled, figure := range read() {
			observer.ObserveFloat64(gauge, figure, metric.WithAttributes(attribute.String(label, labelled)))
		}
		return nil
	}, gauge)
	mustRegister(err)
}

// Scoped returns an Env whose gauges are withdrawn by end, for a part that is replaced while its
// process goes on.
func (e Env) Scoped() (scoped Env, end func()) {
	meter := &scopedMeter{Meter: e.Meter}
	e.Meter = meter
	return e, meter.end
}

type scopedMeter struct {
	metric.Meter
	mu     sync.Mutex
	gauges []metric.Registration
}

func (m *scopedMeter) RegisterCallback(read metric.Callback, instruments ...metric.Observable) (metric.Registration, error) {
	registration, err := m.Meter.RegisterCallback(read, instruments...)
	if err == nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.gauges = append(m.gauges, registration)
	}
	return registration, err
}

func (m *scopedMeter) end() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, gauge := range m.gauges {
		_ = gauge.Unregister() // The SDK's never fails.
	}
	m.gauges = nil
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
