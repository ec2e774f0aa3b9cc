package client

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/hengedb/henge/pkg/forced"
	"github.com/hengedb/henge/pkg/limits"
)

const (
	// A fixed window spares the pings with which gRPC would otherwise keep measuring the link.
	windowBytes = limits.RequestBytes
	// Updates can grow a row past what one write may hold.
	replyBytes = 64 << 20
)

var errSilent = errors.New("the gateway has stopped answering")

// session is one connection to a gateway, and the pipeline on it. It never reconnects.
type session struct {
	address  string
	conn     *grpc.ClientConn
	pipeline *pipeline
	patience patience
	// viewer is the URL to which a trace's id is added, or empty if the gateway exports none.
	viewer string
	// hangUp closes the connection, which fails whatever is in flight.
	hangUp func()
	// calls counts what is in flight, for balancing.
	calls atomic.Int64
	// unary is held for reading by each unary call, so that retire can wait for them.
	unary sync.RWMutex
}

// openSession returns a session with a gateway that has just answered. It lasts no longer than life.
func openSession(life context.Context, g *gateway, patience patience, security security) (*session, error) {
	address, handshake := g.address, security.newHandshake()
	conn, err := grpc.NewClient("passthrough:///"+address, append(handshake.dialOptions(),
		grpc.WithNoProxy(),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", g.endpoint)
		}),
		grpc.WithStaticStreamWindowSize(windowBytes),
		grpc.WithStaticConnWindowSize(4*windowBytes),
		grpc.WithDefaultCallOptions(grpc.ForceCodecV2(wireCodec{}), grpc.MaxCallRecvMsgSize(replyBytes)),
	)...)
	if err != nil {
		return nil, err
	}
	// Close fails only when it is repeated.
	closeConn := sync.OnceFunc(func() { _ = conn.Close() })
	detach := context.AfterFunc(life, closeConn)
	s := &session{address: address, conn: conn, patience: patience, hangUp: func() { detach(); closeConn() }}

	var header metadata.MD
	if err = s.probe(life, grpc.Header(&header)); err == nil {
		s.viewer = strings.Join(header.Get(forced.ViewerHeader), "")
		s.pipeline, err = openPipeline(life, conn, address)
	}
	if err != nil {
		s.hangUp()
		asking, cancel := context.WithTimeout(life, patience.probe)
		defer cancel()
		return nil, handshake.explain(asking, g, err)
	}
	return s, nil
}

// watch returns when the pipeline ends or the gateway goes silent. A paused process keeps its
// connections open, and gRPC's keepalive takes more than ten seconds to notice.
func (s *session) watch(life context.Context) error {
	ticks := time.NewTicker(s.patience.quiet)
	defer ticks.Stop()
	for {
		select {
		case <-s.pipeline.ended:
			return s.pipeline.cause
		case <-ticks.C:
		}
		if s.pipeline.heard.Swap(false) {
			continue
		}
		// A stopping gateway refuses the probe, but still owes its replies.
		if err := s.probe(life); errors.Is(err, errSilent) && !s.pipeline.heard.Load() {
			s.hangUp()
			return err
		}
	}
}

// probe asks for a sign of life. A gateway that is unwell still gives better errors than none.
func (s *session) probe(life context.Context, options ...grpc.CallOption) error {
	ctx, cancel := context.WithTimeout(life, s.patience.probe)
	defer cancel()
	_, err := grpc_health_v1.NewHealthClient(s.conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{}, options...)
	if status.Code(err) == codes.DeadlineExceeded {
		return errSilent
	}
	return err
}

// retire closes the session once its unary calls have finished, as a stopping gateway lets them.
func (s *session) retire() {
	s.unary.Lock()
	defer s.unary.Unlock()
	s.hangUp()
	s.pipeline.running.Wait()
}
