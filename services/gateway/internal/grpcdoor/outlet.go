package grpcdoor

import (
	"context"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/peer"

	"github.com/hengedb/henge/services/gateway/internal/admission"
)

// outlets is a listener whose connections each have a backlog. gRPC queues a message whole, however little its
// caller takes, and keeps it even if the call is aborted. So only the connection can account for it.
type outlets struct {
	net.Listener
	budget *admission.Budget
}

func (l outlets) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &outlet{conn, l.budget.NewBacklog(func() { conn.Close() })}, nil
}

type outlet struct {
	net.Conn
	backlog *admission.Backlog
}

func (o *outlet) Write(data []byte) (int, error) {
	written, err := o.Conn.Write(data)
	o.backlog.Sent(written)
	return written, err
}

func (o *outlet) Close() error {
	o.backlog.Close()
	return o.Conn.Close()
}

// LocalAddr carries the backlog, since addresses are all that gRPC shows a handler of its connection.
func (o *outlet) LocalAddr() net.Addr { return outletAddress{o.Conn.LocalAddr(), o.backlog} }

type outletAddress struct {
	net.Addr
	backlog *admission.Backlog
}

// backlogOf returns that of a call's connection, which outlets has accepted.
func backlogOf(ctx context.Context) *admission.Backlog {
	caller, _ := peer.FromContext(ctx)
	return caller.LocalAddr.(outletAddress).backlog
}

// answerUncompressed keeps gRPC from answering a compressed request in kind, with a copy that could not be counted.
func answerUncompressed(ctx context.Context) {
	if stream, ok := grpc.ServerTransportStreamFromContext(ctx).(wire); ok && stream.RecvCompress() != "" {
		_ = grpc.SetSendCompressor(ctx, encoding.Identity) // It fails only once the call has answered or ended.
	}
}
