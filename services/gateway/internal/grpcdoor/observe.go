package grpcdoor

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
)

// observer traces and measures requests, whether they came as calls or through a pipeline.
type observer struct {
	env        environment.Env
	latency    metric.Float64Histogram
	failures   metric.Int64Counter
	operations map[string]*operation
}

func newObserver(env environment.Env) *observer {
	return &observer{
		env:        env,
		latency:    env.Latency("henge.gateway.request.duration", "Time to answer a request."),
		failures:   env.Counter("henge.gateway.request.failures", "Requests that failed, by reason."),
		operations: map[string]*operation{},
	}
}

// operation is one method, with its labels made ahead of time.
type operation struct {
	*observer
	name, spanName string
	labels         []metric.RecordOption
}

// operation is called only while the door is set up.
func (o *observer) operation(name string) *operation {
	labels := metric.WithAttributeSet(attribute.NewSet(attribute.String("operation", name)))
	o.operations[name] = &operation{o, name, "gateway." + name, []metric.RecordOption{labels}}
	return o.operations[name]
}

var serverSpan = []trace.SpanStartOption{trace.WithSpanKind(trace.SpanKindServer)}

// observe runs a request. Its error is a *fault.Error, unless gRPC itself refused the request.
func (o *operation) observe(ctx context.Context, handle func(context.Context) error) error {
	began := time.Now()
	ctx, span := o.env.StartTrace(ctx, o.spanName, serverSpan...)
	err := handle(ctx)
	o.latency.Record(ctx, time.Since(began).Seconds(), o.labels...)
	span.End(err)
	if err == nil {
		return nil
	}

	if refusal, ok := status.FromError(err); ok && !errors.As(err, new(*fault.Error)) {
		o.countFailure(ctx, refusal.Code().String())
		return err
	}
	failure := fault.From(err)
	failure.Consumed = billOf(ctx).Take()
	if o.countFailure(ctx, failure.Name()); failure.Reason == fault.Internal {
		o.env.Log.Error("a request failed", "operation", o.name, "error", err)
	}
	return failure
}

func (o *operation) countFailure(ctx context.Context, reason string) {
	o.failures.Add(ctx, 1, metric.WithAttributes(attribute.String("operation", o.name), attribute.String("reason", reason)))
}

// callersTrace continues the W3C trace context in a call's metadata.
func callersTrace(ctx context.Context) context.Context {
	if parents := metadata.ValueFromIncomingContext(ctx, "traceparent"); len(parents) > 0 {
		return withTraceparent(ctx, parents[0])
	}
	return ctx
}

func withTraceparent(ctx context.Context, traceparent string) context.Context {
	if traceparent == "" {
		return ctx
	}
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": traceparent})
}
