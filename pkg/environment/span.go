package environment

import (
	"context"
	"strconv"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

// Span is a step of a request's trace. The zero Span records nothing and costs nothing.
type Span struct {
	span trace.Span
}

// StartTrace begins a span that the sampler decides on: where a request enters Henge, or where
// background work begins.
func (e Env) StartTrace(ctx context.Context, name string, options ...trace.SpanStartOption) (context.Context, Span) {
	ctx, span := e.Tracer.Start(ctx, name, options...)
	if !span.IsRecording() {
		return ctx, Span{}
	}
	return ctx, Span{span}
}

// StartSpan begins a step of the trace in ctx, if that is sampled.
func (e Env) StartSpan(ctx context.Context, name string) (context.Context, Span) {
	if !trace.SpanContextFromContext(ctx).IsSampled() {
		return ctx, Span{}
	}
	return e.StartTrace(ctx, name)
}

// SpanOf returns the span that ctx is in, for labelling.
func SpanOf(ctx context.Context) Span {
	if span := trace.SpanFromContext(ctx); span.IsRecording() {
		return Span{span}
	}
	return Span{}
}

// Recording reports whether a label is worth working out.
func (s Span) Recording() bool { return s.span != nil }

// Text labels the span. The text must not come from a row.
func (s Span) Text(key, text string) {
	if s.span != nil {
		s.span.SetAttributes(attribute.String(key, text))
	}
}

// Count labels the span with a number.
func (s Span) Count(key string, count int) {
	if s.span != nil {
		s.span.SetAttributes(attribute.Int(key, count))
	}
}

// Figure labels the span with a number that need not be whole.
func (s Span) Figure(key string, figure float64) {
	if s.span != nil {
		s.span.SetAttributes(attribute.Float64(key, figure))
	}
}

// Range labels the span with a range's id. That is text, since a viewer would round so large a number.
func (s Span) Range(id uint64) {
	if s.span != nil {
		s.Text("range", strconv.FormatUint(id, 10))
	}
}

// Level labels the span with a consistency level.
func (s Span) Level(level hengev1.Consistency) {
	if s.span != nil {
		s.Text("level", strings.TrimPrefix(level.String(), "CONSISTENCY_"))
	}
}

// End finishes the span. Of an error it records the reason alone, since messages quote user values.
func (s Span) End(err error) {
	if s.span == nil {
		return
	}
	if err != nil {
		s.span.SetStatus(codes.Error, fault.From(err).Name())
	}
	s.span.End()
}
