package grpcdoor

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/tap"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/codec"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/forced"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/services/gateway/internal/admission"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/observation"
)

const (
	// Beyond patientReceiving calls whose requests are still arriving, a further one has only hastyPatience, so
	// that stalled senders cannot keep others out.
	patientReceiving, maxReceiving = 256, 1024
	hastyPatience                  = time.Second
	// maxStreams bounds those that may be idle: a pipeline for each connection, and some.
	maxStreams = 20_000
	// stallPatience is how long a caller may take over sending a request, or taking a message.
	stallPatience = 30 * time.Second
)

var errDraining = fault.New(fault.Unavailable, "this gateway is stopping; retry on another")

// call is what the handlers of one gRPC call share through its context.
type call struct {
	// abort ends the call, even while it is blocked on its caller.
	abort  context.CancelFunc
	ticket admission.Ticket
	bill   core.Bill
	// header is the prefix of the message being read: whether it is compressed, and its length.
	header [5]byte
	// mostBytes bounds a message, as it is sent.
	mostBytes uint32
}

type callKey struct{}

func makeAbortable(ctx context.Context, info *tap.Info) (context.Context, error) {
	c := &call{mostBytes: limits.RequestBytes}
	if info.FullMethodName == clusterv1.BackupService_BackupStep_FullMethodName {
		c.mostBytes = limits.BackupStepBytes
	}
	ctx, c.abort = context.WithCancel(ctx)
	return context.WithValue(ctx, callKey{}, c), nil
}

func callOf(ctx context.Context) *call { return ctx.Value(callKey{}).(*call) }

func billOf(ctx context.Context) *core.Bill { return &callOf(ctx).bill }

// consumed returns what a response reports. If the call has failed, its error will report that.
func consumed(ctx context.Context, err error) []*hengev1.Consumed {
	if err != nil {
		return nil
	}
	return billOf(ctx).Take()
}

// within runs a transfer, and aborts the call if its caller holds that up.
func (c *call) within(patience time.Duration, transfer func() error) error {
	defer time.AfterFunc(patience, c.abort).Stop()
	return transfer()
}

// guard returns the service with each method logged in, admitted, bounded in time, traced and measured, and
// its errors given their codes. An interceptor would not do: it runs after a request is decoded.
func (d *Door) guard(service grpc.ServiceDesc) *grpc.ServiceDesc {
	service.Methods, service.Streams = slices.Clone(service.Methods), slices.Clone(service.Streams)
	for i, method := range service.Methods {
		service.Methods[i].Handler = d.guardUnary(method)
	}
	for i, method := range service.Streams {
		service.Streams[i].Handler = d.guardStream(method)
	}
	return &service
}

func (d *Door) guardUnary(method grpc.MethodDesc) grpc.MethodHandler {
	operation := d.newOperation(method.MethodName)
	if method.MethodName == "Login" {
		return d.forStrangers(operation, method.Handler)
	}
	return func(server any, ctx context.Context, _ func(any) error, _ grpc.UnaryServerInterceptor) (response any, err error) {
		err = d.run(ctx, operation, func(ctx context.Context) error {
			ctx, cancel := context.WithTimeout(ctx, limits.RequestTime)
			defer cancel()
			response, err = method.Handler(server, ctx, func(request any) error { return d.receive(ctx, request) }, nil)
			return err
		})
		return codec.Counted{Message: response, Counter: backlogOf(ctx)}, err
	}
}

func (d *Door) guardStream(method grpc.StreamDesc) grpc.StreamHandler {
	operation := d.newOperation(method.StreamName)
	return func(server any, stream grpc.ServerStream) error {
		handle := func(ctx context.Context) error {
			defer d.streams.Add(-1)
			if d.streams.Add(1) > maxStreams {
				return admission.ErrOverloaded
			}
			return method.Handler(server, &guardedStream{stream, d, ctx, backlogOf(ctx)})
		}
		switch method.StreamName {
		case "Pipeline": // Its calls are observed one by one.
			return d.run(stream.Context(), nil, handle)
		case "Tail": // It has no end to be timed by.
			return d.run(stream.Context(), nil, func(ctx context.Context) error { return operation.Trace(ctx, handle) })
		default:
			return d.run(stream.Context(), operation, handle)
		}
	}
}

func (d *Door) run(ctx context.Context, operation *operation, handle func(context.Context) error) (failure error) {
	defer observation.Survive(d.env.Log, fault.OutcomeUnknown, &failure)
	d.running.Add(1)
	defer d.running.Add(-1)
	defer callOf(ctx).ticket.Release()
	answerUncompressed(ctx)
	// Nothing of a request is read, and no trace of its own begun, for a caller who has not logged in.
	ctx, err := d.login(ctx)
	if err != nil {
		handle = func(context.Context) error { return err }
	} else if ctx = callersTrace(ctx); forced.Is(trace.SpanContextFromContext(ctx)) {
		d.nameViewer(ctx)
	}
	if operation != nil {
		return operation.observe(ctx, handle)
	}
	return handle(ctx)
}

// receive reads a call's one request, and decodes it if the budget has room.
func (d *Door) receive(ctx context.Context, request any) error {
	c := callOf(ctx)
	var arrived arrival
	err := error(admission.ErrOverloaded)
	if receiving, patience := d.receiving.Add(1), stallPatience; receiving <= maxReceiving {
		if receiving > patientReceiving {
			patience = hastyPatience
		}
		err = c.within(patience, func() (err error) {
			arrived, err = d.next(ctx)
			return err
		})
	}
	d.receiving.Add(-1)
	if errors.Is(err, io.EOF) {
		return errMalformed
	}
	if err != nil {
		return err
	}
	c.ticket, err = arrived.admit(d.budget.Admit, request)
	return err
}

type guardedStream struct {
	grpc.ServerStream
	door    *Door
	ctx     context.Context
	backlog *admission.Backlog
}

func (s *guardedStream) Context() context.Context { return s.ctx }

// RecvMsg is for a call's one request. A handler that takes many uses Door.next, and admits each.
func (s *guardedStream) RecvMsg(request any) error {
	defer callOf(s.ctx).ticket.Idle()
	return s.door.receive(s.ctx, request)
}

func (s *guardedStream) SendMsg(message any) error {
	// A send waits only behind this much, which may be in messages too small to have been counted.
	const queued = 64 << 10
	s.backlog.Add(queued)
	defer s.backlog.Add(-queued)
	return callOf(s.ctx).within(stallPatience, func() error {
		return s.ServerStream.SendMsg(codec.Counted{Message: message, Counter: s.backlog})
	})
}
