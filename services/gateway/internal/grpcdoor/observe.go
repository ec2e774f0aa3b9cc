package grpcdoor

import (
	"context"
	"errors"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/forced"
	"github.com/hengedb/henge/services/gateway/internal/observation"
)

// operation is one method, whether its requests come as calls or through a pipeline.
type operation struct{ *observation.Operation }

// newOperation is called only while the door is set up.
func (d *Door) newOperation(name string) *operation {
	d.operations[name] = &operation{observation.NewOperation(d.env, name).CountedIn(d.core.Traffic())}
	return d.operations[name]
}

// observe runs a request. Its error is a *fault.Error, unless gRPC itself refused the request.
func (o *operation) observe(ctx context.Context, handle func(context.Context) error) error {
	err := o.Run(ctx, handle)
	if err == nil {
		return nil
	}
	if refusal, ok := status.FromError(err); ok && !errors.As(err, new(*fault.Error)) {
		o.Refused(ctx, refusal.Code().String())
		return err
	}
	failure := fault.From(err)
	failure.Consumed = billOf(ctx).Take()
	o.Failed(ctx, failure)
	return failure
}

// callersTrace continues the W3C trace context in a call's metadata.
func callersTrace(ctx context.Context) context.Context {
	if parents := metadata.ValueFromIncomingContext(ctx, "traceparent"); len(parents) > 0 {
		return observation.WithTraceparent(ctx, parents[0], strings.Join(metadata.ValueFromIncomingContext(ctx, "tracestate"), ","))
	}
	return ctx
}

// nameViewer tells a caller who has logged in where traces are seen, if they are exported.
func (d *Door) nameViewer(ctx context.Context) {
	if d.TraceViewer != "" {
		_ = grpc.SetHeader(ctx, metadata.Pairs(forced.ViewerHeader, d.TraceViewer)) // It fails only if the call has ended.
	}
}
