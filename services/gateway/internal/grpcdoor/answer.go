package grpcdoor

import (
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/peer"

	"github.com/hengedb/henge/pkg/codec"
)

// answer sends a call's one response. gRPC queues a message whole, however little its caller takes, so a large
// one counts in the budget until it has gone. Nothing but hanging up frees it sooner.
func (d *Door) answer(stream grpc.ServerStream, response any) error {
	size := 0
	if message, ok := response.(interface{ SizeVT() int }); ok {
		size = message.SizeVT()
	}
	if size <= smallMessage {
		return stream.SendMsg(response)
	}
	// A compressed copy could not be watched.
	if err := grpc.SetSendCompressor(stream.Context(), encoding.Identity); err != nil {
		return err
	}
	ticket := d.budget.Unsent(size)
	defer ticket.Release()
	gone := make(chan struct{})
	if err := stream.SendMsg(codec.Watched{Message: response, Gone: gone}); err != nil {
		return err
	}
	caller, _ := peer.FromContext(stream.Context())
	stall := d.budget.NewStall(func() { caller.LocalAddr.(ownEnd).conn.Close() })
	stall.Begin()
	defer stall.End()
	select {
	case <-gone:
	case <-stream.Context().Done():
	}
	return nil
}

// closable is a listener whose connections a handler can reach through their local address, which is all that gRPC shows of them.
type closable struct{ net.Listener }

func (l closable) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return closableConn{conn}, err
}

type closableConn struct{ net.Conn }

func (c closableConn) LocalAddr() net.Addr { return ownEnd{c.Conn.LocalAddr(), c.Conn} }

type ownEnd struct {
	net.Addr
	conn net.Conn
}
