// Package observation traces and measures the requests of every door.
package observation

import (
	"context"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/hengedb/henge/pkg/activity"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/forced"
)

// Operation is one kind of request, with its labels made ahead of time.
type Operation struct {
	env              environment.Env
	name, spanName   string
	labels           []metric.RecordOption
	latency          metric.Float64Histogram
	failures, errors metric.Int64Counter
	// failureLabels has a *failureLabels for each fault.Reason so far. Under overload, most requests are failures.
	failureLabels sync.Map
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
		failures: env.LabelledCounter("henge.gateway.request.failures", "Requests that failed, by reason."),
		errors:   errorCounter(env),
	}
}

func errorCounter(env environment.Env) metric.Int64Counter {
	return env.LabelledCounter("henge.gateway.errors", "Requests of any operation that failed, by reason.")
}

// ExportErrors starts each reason's count at 0, so that an alert sees its first. With operations as
// well there would be thousands of series.
func ExportErrors(ctx context.Context, env environment.Env) {
	counter := errorCounter(env)
	for number := range hengev1.Reason_name {
		if failure := (fault.Error{Reason: fault.Reason(number)}); number != 0 {
			counter.Add(ctx, 0, metric.WithAttributes(attribute.String("reason", failure.Name())))
		}
	}
}

var serverSpan = []trace.SpanStartOption{trace.WithSpanKind(trace.SpanKindServer)}

// Run traces and times a request.
func (o *Operation) Run(ctx context.Context, handle func(context.Context) error) error {
	return o.RunSince(ctx, time.Now(), handle)
}

// RunSince is Run for a request whose time began before its trace could.
func (o *Operation) RunSince(ctx context.Context, began time.Time, handle func(context.Context) error) error {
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

// Trace is Run for a request that may last for ever. It is not timed, and is traced only for a caller who traces it.
func (o *Operation) Trace(ctx context.Context, handle func(context.Context) error) error {
	if !trace.SpanContextFromContext(ctx).IsSampled() {
		return handle(ctx)
	}
	ctx, span := o.env.StartTrace(ctx, o.spanName, serverSpan...)
	err := handle(ctx)
	if ctx.Err() != nil { // That is how the caller ends it.
		span.End(nil)
	} else {
		span.End(err)
	}
	return err
}

// Failed counts a request's failure, and logs it if it is Henge's own. Only the caller gets the message, which may quote a value.
func (o *Operation) Failed(ctx context.Context, failure *fault.Error) {
	o.countFailures(ctx, failure, 1)
}

func (o *Operation) countFailures(ctx context.Context, failure *fault.Error, count int64) {
	labels := o.labelsOf(failure)
	o.errors.Add(ctx, count, labels.errors...)
	if o.failures.Add(ctx, count, labels.failures...); failure.Reason == fault.Internal {
		o.env.Log.Error("a request failed", "operation", o.name, "reason", failure.Name())
	}
}

type failureLabels struct{ failures, errors []metric.AddOption }

func (o *Operation) labelsOf(failure *fault.Error) *failureLabels {
	labels, known := o.failureLabels.Load(failure.Reason)
	if !known {
		reason := attribute.String("reason", failure.Name())
		labels, _ = o.failureLabels.LoadOrStore(failure.Reason, &failureLabels{
			[]metric.AddOption{metric.WithAttributes(attribute.String("operation", o.name), reason)}, []metric.AddOption{metric.WithAttributes(reason)},
		})
	}
	return labels.(*failureLabels)
}

// Shed counts requests that were refused before they were read. They have no span and no time, since that must cost next to nothing.
func (o *Operation) Shed(ctx context.Context, refusal *fault.Error, count int) {
	if o.countFailures(ctx, refusal, int64(count)); o.traffic != nil {
		for range count {
			o.traffic.Count(0, false, true)
		}
	}
}

// Refused counts a failure that has no fault.Reason, since the door's transport gave it.
func (o *Operation) Refused(ctx context.Context, reason string) {
	o.failures.Add(ctx, 1, metric.WithAttributes(attribute.String("operation", o.name), attribute.String("reason", reason)))
}

// WithTraceparent continues a caller's W3C trace context, which may be empty.
func WithTraceparent(ctx context.Context, traceparent, tracestate string) context.Context {
	if traceparent == "" {
		return ctx
	}
	ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": traceparent, "tracestate": tracestate})
	if caller := trace.SpanContextFromContext(ctx); forced.Is(caller) {
		return trace.ContextWithRemoteSpanContext(ctx, forced.Received(caller))
	}
	return ctx
}
