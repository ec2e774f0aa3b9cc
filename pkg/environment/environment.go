// Package environment holds what a service takes from the process around it, so that a test can
// replace any of it.
package environment

import (
	"crypto/rand"
	"io"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel/metric"
	metricnoop "go.opentelemetry.io/otel/metric/noop"
	"go.opentelemetry.io/otel/trace"
	tracenoop "go.opentelemetry.io/otel/trace/noop"
)

// Env is one service's view of the world.
type Env struct {
	// Now is the wall clock, which stamps writes and decides expiry. Timeouts do not use it.
	Now func() time.Time
	// Random must be safe for concurrent use.
	Random io.Reader
	Log    *slog.Logger
	Tracer trace.Tracer
	Meter  metric.Meter
}

// Silent returns the real clock and randomness, with logs, traces and metrics discarded.
func Silent() Env {
	return Env{
		Now:    time.Now,
		Random: rand.Reader,
		Log:    slog.New(slog.DiscardHandler),
		Tracer: tracenoop.Tracer{},
		Meter:  metricnoop.Meter{},
	}
}
