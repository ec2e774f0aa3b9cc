package telemetry

import (
	"context"

	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/hengedb/henge/pkg/forced"
)

// tracer asks the configured sampler only where a trace enters Henge or begins in it. So a trace is whole
// even if the services' samplers differ, and a caller can force one.
type tracer struct {
	// Tracer has the configured sampler, which only the SDK can read from the environment.
	trace.Tracer
	always trace.Tracer
}

func newTracer(identity *resource.Resource, spans sdktrace.SpanProcessor) tracer {
	with := func(options ...sdktrace.TracerProviderOption) trace.Tracer {
		return sdktrace.NewTracerProvider(append(options, sdktrace.WithResource(identity), sdktrace.WithSpanProcessor(spans))...).Tracer(scope)
	}
	return tracer{with(), with(sdktrace.WithSampler(sdktrace.AlwaysSample()))}
}

func (t tracer) Start(ctx context.Context, name string, options ...trace.SpanStartOption) (context.Context, trace.Span) {
	chosen := t.Tracer
	if parent := trace.SpanContextFromContext(ctx); parent.IsSampled() {
		if config := trace.NewSpanStartConfig(options...); config.SpanKind() != trace.SpanKindServer || forced.Is(parent) {
			chosen = t.always
		}
	}
	return chosen.Start(ctx, name, options...)
}
