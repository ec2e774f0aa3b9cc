// Package forced is how a caller has a trace recorded whatever the cluster's sampler is: by an entry
// in its W3C trace state.
package forced

import "go.opentelemetry.io/otel/trace"

// ViewerHeader is the gRPC response header with the URL to which a trace's id is added to see it.
const ViewerHeader = "henge-trace-viewer"

const (
	key = "henge"
	// With child, the caller records the parent span. With root nobody does, so it must not be referred to.
	child, root = "force", "root"
)

// Within returns the parent for a forced trace: the caller's span if that is sampled, and otherwise
// one that stands for no span, in a new trace with that id.
func Within(caller trace.SpanContext, id trace.TraceID) trace.SpanContext {
	kind := child
	if !caller.IsValid() || !caller.IsSampled() {
		kind, caller = root, trace.NewSpanContext(trace.SpanContextConfig{TraceID: id, SpanID: trace.SpanID(id[8:]), TraceFlags: trace.FlagsSampled})
	} else if Is(caller) {
		return caller
	}
	state, _ := caller.TraceState().Insert(key, kind) // The entry is well formed.
	return caller.WithTraceState(state)
}

// Is reports whether a span's trace is forced.
func Is(span trace.SpanContext) bool {
	kind := span.TraceState().Get(key)
	return kind == child || kind == root
}

// Received returns a caller's span as its children are to have it.
func Received(caller trace.SpanContext) trace.SpanContext {
	if caller.TraceState().Get(key) == root {
		return caller.WithSpanID(trace.SpanID{})
	}
	return caller
}
