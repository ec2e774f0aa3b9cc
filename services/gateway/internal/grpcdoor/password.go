package grpcdoor

import (
	"context"
	"encoding/binary"

	"google.golang.org/grpc"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/services/gateway/internal/observation"
)

// strangerBytes has room for the longest name and password.
const strangerBytes = 1 << 10

// Login implements AccessService.
func (d *Door) Login(ctx context.Context, r *hengev1.LoginRequest) (*hengev1.LoginResponse, error) {
	return d.core.Users.Login(ctx, d.originOf(ctx), r.User, r.Password)
}

// forStrangers guards a method that anyone may call. It has no session, begins no trace of the caller's, and takes
// none of the room that users' requests need.
func (d *Door) forStrangers(operation *operation, handle grpc.MethodHandler) grpc.MethodHandler {
	return func(server any, ctx context.Context, _ func(any) error, _ grpc.UnaryServerInterceptor) (response any, err error) {
		defer observation.Survive(d.env.Log, fault.Internal, &err)
		ctx, cancel := context.WithTimeout(ctx, limits.RequestTime)
		defer cancel()
		err = operation.observe(ctx, func(ctx context.Context) (err error) {
			response, err = handle(server, ctx, func(request any) error {
				return callOf(ctx).within(holdPatience, func() error { return receiveSmall(ctx, request) })
			}, nil)
			return err
		})
		return response, err
	}
}

func receiveSmall(ctx context.Context, request any) error {
	stream, ok := grpc.ServerTransportStreamFromContext(ctx).(wire)
	header := callOf(ctx).header[:]
	if !ok || stream.ReadMessageHeader(header) != nil {
		return errMalformed
	}
	size := binary.BigEndian.Uint32(header[1:])
	if header[0] != 0 || size > strangerBytes {
		return fault.New(fault.LimitExceeded, "a login is at most %d bytes, and is not compressed", strangerBytes)
	}
	content, err := stream.Read(int(size))
	if err != nil {
		return cutShort(err)
	}
	defer content.Free()
	return undecoded(content.Materialize()).decode(request)
}
