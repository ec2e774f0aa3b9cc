package admission

import (
	"context"
	"net"
	"slices"
	"sync/atomic"
	"syscall"

	"go.opentelemetry.io/otel/metric"
)

const (
	connections = 16_384
	// sendBytes is what a caller must take within stallTime.
	sendBytes = 256 << 10
)

// sockets counts the connections of all doors.
type sockets struct {
	most    int64
	open    atomic.Int64
	refused metric.Int64Counter
}

// mostConnections leaves a quarter of the process's files for its links and, under `henge up`, its storage nodes.
func mostConnections() int64 {
	var files syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files); err != nil {
		return connections
	}
	return int64(min(connections, files.Cur/4*3))
}

// Listen returns a door's socket, whose connections are each a *Conn. It closes any that is one too many.
func (b *Budget) Listen(address string) (net.Listener, error) {
	socket, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	return listener{socket.(*net.TCPListener), b}, nil
}

type listener struct {
	*net.TCPListener
	budget *Budget
}

func (l listener) Accept() (net.Conn, error) {
	for all := &l.budget.sockets; ; {
		socket, err := l.AcceptTCP()
		if err != nil {
			return nil, err
		}
		all.open.Add(1)
		conn := &Conn{TCPConn: socket, all: all}
		if all.open.Load() <= all.most {
			conn.stall = l.budget.newStall(func() { conn.Close() })
			return conn, nil
		}
		all.refused.Add(context.Background(), 1)
		conn.Close()
	}
}

// Conn is a caller's connection. One goroutine writes to it at a time.
type Conn struct {
	*net.TCPConn
	all    *sockets
	stall  *stall
	closed atomic.Bool
}

func (c *Conn) Write(data []byte) (written int, _ error) {
	defer c.stall.end()
	for part := range slices.Chunk(data, sendBytes) {
		c.stall.begin()
		count, err := c.TCPConn.Write(part)
		if written += count; err != nil {
			return written, err
		}
	}
	return written, nil
}

// Close may be called more than once.
func (c *Conn) Close() error {
	if !c.closed.Swap(true) {
		c.all.open.Add(-1)
	}
	return c.TCPConn.Close()
}
