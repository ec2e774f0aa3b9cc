package client

import (
	"context"

	"google.golang.org/grpc"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

// Login turns a password into a token for WithToken, at one gateway. It takes the options of Dial, and is never
// retried, since each wrong password counts against the caller's address.
func Login(ctx context.Context, address, user, password string, options ...Option) (*hengev1.LoginResponse, error) {
	var c Client
	for _, option := range options {
		option(&c)
	}
	if err := c.security.complete([]string{address}); err != nil {
		return nil, err
	}
	if c.security.tls == nil && !c.security.insecure && !isLoopback(address) {
		return nil, fault.New(fault.InvalidRequest, "refusing to send a password to %s without TLS", address)
	}
	request := &hengev1.LoginRequest{User: user, Password: password}
	if failure := checkWhole(request); failure != nil {
		return nil, failure
	}
	handshake := c.security.newHandshake()
	conn, err := grpc.NewClient("passthrough:///"+address, append(handshake.dialOptions(), grpc.WithNoProxy())...)
	if err != nil {
		return nil, fault.New(fault.InvalidRequest, "%q is not an address: %v", address, err)
	}
	defer conn.Close()

	ctx, cancel := context.WithTimeout(ctx, attemptTime)
	defer cancel()
	response, err := hengev1.NewAccessServiceClient(conn).Login(ctx, request)
	if err != nil {
		return nil, (&session{address: address}).explain(ctx, handshake.explain(ctx, &gateway{address: address, endpoint: address}, err), harmless)
	}
	return response, nil
}
