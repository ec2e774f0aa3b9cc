// Package tracing keeps what a driver asks to have traced, and shows it as Cassandra's system_traces.
package tracing

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"strings"
	"time"

	"github.com/google/uuid"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/time/rate"

	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/forced"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

const (
	// perSecond bounds the traces that a gateway keeps, since they are free and share a range with the usage ledger.
	perSecond          = 100
	maxEvents, maxText = 64, 4 << 10
	keepPatience       = 2 * time.Second
	// gregorianTicks is the time from 1582, where a timeuuid counts from, to 1970, in its units of 100 ns.
	gregorianTicks = 0x01b21dd213814000
)

var errTooMany = fmt.Errorf("a gateway keeps at most %d traces a second", perSecond)

// Tracer is safe for concurrent use.
type Tracer struct {
	env  environment.Env
	core *core.Core
	pace *rate.Limiter
}

// New returns a tracer that keeps its traces where every gateway can read them.
func New(env environment.Env, c *core.Core) *Tracer {
	return &Tracer{env, c, rate.NewLimiter(perSecond, perSecond)}
}

// Trace is one request's. A nil Trace records nothing.
type Trace struct {
	ID uuid.UUID

	tracer *Tracer
	// at is by the gateway's clock, and began is for measuring.
	at, began          time.Time
	parameters, events []value.Value
}

// Begin returns a context that is sampled whatever the sampler, within the caller's trace if there is one.
func (t *Tracer) Begin(ctx context.Context) (context.Context, *Trace, error) {
	if !t.pace.Allow() {
		return ctx, nil, errTooMany
	}
	begun, parent := &Trace{tracer: t, at: t.env.Now(), began: time.Now()}, trace.SpanContextFromContext(ctx)
	if _, err := io.ReadFull(t.env.Random, begun.ID[:]); err != nil {
		return ctx, nil, err
	}
	if begun.ID = begun.idAt(0); !parent.IsValid() {
		parent = parent.WithTraceID(trace.TraceID(begun.ID))
	}
	begun.Step("The OpenTelemetry trace id is %s", parent.TraceID())
	return trace.ContextWithRemoteSpanContext(ctx, forced.Received(forced.Within(parent, parent.TraceID()))), begun, nil
}

// idAt returns a timeuuid of so long after the start.
func (t *Trace) idAt(elapsed time.Duration) uuid.UUID {
	id, ticks := t.ID, uint64(t.at.Add(elapsed).UnixNano()/100+gregorianTicks)
	binary.BigEndian.PutUint64(id[:], ticks<<32|ticks>>32&0xffff<<16|0x1000|ticks>>48&0x0fff)
	id[8] = id[8]&0x3f | 0x80
	return id
}

// Step records an event, which must quote no value.
func (t *Trace) Step(format string, args ...any) {
	if t == nil || len(t.events) == maxEvents {
		return
	}
	// Their ids order the events, so no two may have the same tick.
	elapsed := time.Since(t.began)
	id, _ := value.NewUUID(value.TimeUUID, t.idAt(elapsed+time.Duration(100*len(t.events)))) // It is of version 1.
	t.events = append(t.events, value.NewTuple(id, text(fmt.Sprintf(format, args...)), cqltype.Integer(value.Int, elapsed.Microseconds())))
}

// Parameter records something about the request, under a name that it has not used yet.
func (t *Trace) Parameter(name, content string) {
	if t != nil {
		t.parameters = append(t.parameters, text(name), text(content))
	}
}

// Statement records one that has parsed, without its values.
func (t *Trace) Statement(source string) {
	if t != nil {
		t.Parameter("query", syntax.Redact(source, maxText))
	}
}

// Keep returns once the user can read the trace through any gateway.
func (t *Trace) Keep(user, request string, client netip.Addr, coordinator netip.AddrPort) error {
	id, err := value.NewUUID(value.UUID, t.ID)
	parameters, unsorted := cqltype.Collect(value.Map, t.parameters)
	if err = errors.Join(err, unsorted); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), keepPatience)
	defer cancel()
	return t.tracer.core.PutOwn(ctx, stored, schema.Row{
		{Name: "session_id", Value: id},
		{Name: "client", Value: value.NewInet(client)},
		{Name: "coordinator", Value: value.NewInet(coordinator.Addr())},
		{Name: "coordinator_port", Value: cqltype.Integer(value.Int, int64(coordinator.Port()))},
		{Name: "duration", Value: cqltype.Integer(value.Int, time.Since(t.began).Microseconds())},
		{Name: "events", Value: value.NewList(t.events...)},
		{Name: "parameters", Value: parameters},
		{Name: "request", Value: text(request)},
		{Name: "started_at", Value: cqltype.Integer(value.Timestamp, t.at.UnixMilli())},
		{Name: userColumn, Value: text(user)},
	})
}

func text(s string) value.Value {
	return cqltype.NewText(strings.ToValidUTF8(s[:min(len(s), maxText)], ""))
}
