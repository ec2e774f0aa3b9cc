// Package observation traces and measures the requests of every door.
package observation

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/hengedb/henge/pkg/activity"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
)

// Operation is one kind of request, with its labels made ahead of time.
type Operation struct {
	env            environment.Env
	name, spanName string
	labels         []metric.RecordOption
	latency        metric.Float64Histogram
	failures       metric.Int64Counter
	// traffic is nil unless its requests count toward the cluster's activity.
	traffic *activity.Counter
	timed   bool
}

// NewOperation is called while a door is set up.
func NewOperation(env environment.Env, name string) *Operation {
	return &Operation{
		env: env, name: name, spanName: "gateway." + name,
		labels:   []metric.RecordOption{metric.WithAttributeSet(attribute.NewSet(attribute.String("operation", name)))},
		latency:  env.Latency("henge.gateway.request.duration", "Time to answer a request."),
		failures: env.Counter("henge.gateway.request.failures", "Requests that failed, by reason."),
	}
}

var serverSpan = []trace.SpanStartOption{trace.WithSpanKind(trace.SpanKindServer)}

// Run traces and times a request.
func (o *Operation) Run(ctx context.Context, handle func(context.Context) error) error {
	began := time.Now()
	ctx, span := o.env.StartTrace(ctx, o.spanName, serverSpan...)
	err := handle(ctx)
	took := time.Since(began)
	o.latency.Record(ctx, took.Seconds(), o.labels...)
	if o.traffic != nil {
		o.traffic.Count(took, o.timed, err != nil)
	}
	span.End(err)
	return err
}

// Failed counts a request's failure, and logs it if it is Henge's own. Only the caller gets the message, which may quote a value.
func (o *Operation) Failed(ctx context.Context, failure *fault.Error) {
	if o.Refused(ctx, failure.Name()); failure.Reason == fault.Internal {
		o.env.Log.Error("a request failed", "operation", o.name, "reason", failure.Name())
	}
}

// Refused counts a failure that has no fault.Reason, since the door's transport gave it.
func (o *Operation) Refused(ctx context.Context, reason string) {
	o.failures.Add(ctx, 1, metric.WithAttributes(attribute.String("operation", o.name), attribute.String("reason", reason)))
}

// WithTraceparent continues a caller's W3C trace context, which may be empty.
func WithTraceparent(ctx context.Context, traceparent string) context.Context {
	if traceparent == "" {
		return ctx
	}
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": traceparent})
}
