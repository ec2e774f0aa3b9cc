package client

import (
	"context"
	"crypto/rand"
	"sync/atomic"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc/metadata"

	"github.com/hengedb/henge/pkg/forced"
)

// Trace is the one trace of some calls. It is safe for concurrent use.
type Trace struct {
	id trace.TraceID
	// viewer is that of a gateway which was called, and nil until one is.
	viewer atomic.Pointer[string]
}

type traceKey struct{}

// WithTrace returns a context whose calls are one trace, which the cluster records whatever its sampler
// is. If ctx has a sampled span, they are part of that span's trace.
func WithTrace(ctx context.Context) (context.Context, *Trace) {
	var id trace.TraceID
	rand.Read(id[:])
	parent := forced.Within(trace.SpanContextFromContext(ctx), id)
	t := &Trace{id: parent.TraceID()}
	return trace.ContextWithSpanContext(context.WithValue(ctx, traceKey{}, t), parent), t
}

// ID returns the trace's, in hexadecimal.
func (t *Trace) ID() string { return t.id.String() }

// Begun reports whether any call has gone to a gateway.
func (t *Trace) Begun() bool { return t.viewer.Load() != nil }

// Link returns the trace's page in Jaeger, or "" if no gateway that was called exports traces.
// Spans take a few seconds to get there.
func (t *Trace) Link() string {
	if viewer := t.viewer.Load(); viewer != nil && *viewer != "" {
		return *viewer + t.ID()
	}
	return ""
}

// noteTrace tells the trace of ctx, if it has one, that a call goes to this gateway.
func (s *session) noteTrace(ctx context.Context) {
	if t, ok := ctx.Value(traceKey{}).(*Trace); ok && (s.viewer != "" || !t.Begun()) {
		t.viewer.Store(&s.viewer)
	}
}

func withTraceMetadata(ctx context.Context) context.Context {
	for name, header := range traceHeaders(ctx) {
		ctx = metadata.AppendToOutgoingContext(ctx, name, header)
	}
	return ctx
}

func traceHeaders(ctx context.Context) map[string]string {
	if !trace.SpanContextFromContext(ctx).IsValid() {
		return nil
	}
	headers := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, headers)
	return headers
}
