package cluster

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/trace"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/link"
)

// Message is a request on its way.
type Message struct {
	From, To string
	Request  *clusterv1.Request
	// Done answers the sender, and is called once. For a one-way request it does nothing.
	Done   link.Done
	OneWay bool

	wire *wire
	ctx  context.Context
}

// Deadline is when the sender must have had its answer. A one-way request has none.
func (m Message) Deadline() (time.Time, bool) { return m.ctx.Deadline() }

// Trace is the one that the request is part of, if any.
func (m Message) Trace() trace.SpanContext { return trace.SpanContextFromContext(m.ctx) }

// Deliver hands the request to its receiver, any number of times, and passes on any answer.
func (m Message) Deliver(answer link.Done) {
	if m.OneWay {
		answer = nil
	}
	m.wire.deliver(m.ctx, m.Request, answer)
}

// DeliverLate is Deliver for a request whose sender may have given up. The receiver gets a copy of
// its own, and the time allowed from now on.
func (m Message) DeliverLate(allowed time.Duration, answer link.Done) {
	if m.OneWay {
		m.wire.deliver(context.Background(), proto.CloneOf(m.Request), nil)
		return
	}
	// An answer does not end the context, since a receiver may go on working after it.
	ctx, cancel := context.WithTimeout(context.Background(), allowed)
	context.AfterFunc(ctx, cancel)
	m.wire.deliver(ctx, proto.CloneOf(m.Request), answer)
}
