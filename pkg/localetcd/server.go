// Package localetcd runs a durable etcd, or one member of it, inside this process, and connects to any etcd
// in the way that Henge's services expect.
package localetcd

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3rpc"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
)

const (
	startTimeout = time.Minute
	// handshakeTime is how long a stranger can hold a connection.
	handshakeTime = 10 * time.Second
)

// Config says where a Server keeps its data and listens. The address is IP:port, and port 0 takes a
// free one. It may differ from one start to the next. A lone member has no port for peers.
type Config struct {
	Dir           string
	ClientAddress string
	// Members is empty for a lone one.
	Members Members
	// Credentials decide who may be a client. Without them anyone may, in the clear.
	Credentials credentials.TransportCredentials
	// Log receives etcd's errors, and its warnings at debug level. Nil discards them.
	Log *slog.Logger
}

// Server is a running etcd. It speaks gRPC only, which a web page cannot send.
type Server struct {
	etcd     *embed.Etcd
	dir      *directory
	socket   net.Listener
	grpc     *grpc.Server
	stopping atomic.Bool
	stopOnce sync.Once
}

// Start is StartContext with a minute's patience, which is ample for a lone member.
func Start(config Config) (*Server, error) {
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	return StartContext(ctx, config)
}

// StartContext returns once etcd serves, for which a majority of its members must be up, and at first all. The context bounds only that.
func StartContext(ctx context.Context, config Config) (_ *Server, err error) {
	if err := config.Members.check(); err != nil {
		return nil, err
	}
	if config.Log == nil {
		config.Log = slog.New(slog.DiscardHandler)
	}
	s := &Server{}
	if s.dir, err = openDirectory(config.Dir, config.Members.String()); err != nil {
		return nil, err
	}
	if err := s.start(ctx, config); err != nil {
		s.Stop()
		return nil, fmt.Errorf("starting etcd in %s: %w", config.Dir, err)
	}
	return s, nil
}

func (s *Server) start(ctx context.Context, config Config) (err error) {
	settings := settingsFor(config)
	if s.dir.empty() && !config.Members.lone() {
		sign, err := showEmpty(config.ClientAddress)
		if err != nil {
			return err
		}
		defer sign.Close()
		if settings.ClusterState, err = foundOrRejoin(ctx, config); err != nil {
			return err
		}
	}
	settings.ZapLoggerBuilder = embed.NewZapLoggerBuilder(newLogger(config.Log, &s.stopping))
	if s.etcd, err = embed.StartEtcd(settings); err != nil {
		return err
	}
	if !config.Members.lone() {
		defer time.AfterFunc(5*time.Second, func() { config.Log.Info("etcd waits for a majority of its members") }).Stop()
	}
	select {
	case <-s.etcd.Server.ReadyNotify():
		s.dir.reserve()
		err = s.dir.founded()
	case <-s.etcd.Server.StopNotify():
		err = errors.New("it stopped as it started")
	case <-ctx.Done():
		err = fmt.Errorf("it is not ready: %w", ctx.Err())
	}
	if err == nil {
		s.socket, err = net.Listen("tcp", config.ClientAddress)
	}
	if err != nil {
		s.etcd.Server.HardStop()
		return err
	}

	// etcd's own listeners would serve HTTP too, and read their authorities only once.
	options := []grpc.ServerOption{
		grpc.ConnectionTimeout(handshakeTime),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: settings.GRPCKeepAliveMinTime}),
	}
	if config.Credentials != nil {
		options = append(options, grpc.Creds(config.Credentials))
	}
	s.grpc = v3rpc.Server(s.etcd.Server, nil, nil, options...)
	go func() { _ = s.grpc.Serve(s.socket) }()
	return nil
}

// Address is where clients connect.
func (s *Server) Address() string { return s.socket.Addr().String() }

// Ready reports whether the member runs, and knows a leader.
func (s *Server) Ready() bool {
	select {
	case <-s.etcd.Server.StoppingNotify():
		return false
	default:
		return s.etcd.Server.Leader() != 0
	}
}

// Stop cuts off clients and closes the data directory. A second call does nothing.
func (s *Server) Stop() {
	s.stopOnce.Do(func() {
		s.stopping.Store(true)
		if s.socket != nil {
			s.socket.Close()
		}
		if s.grpc != nil {
			s.grpc.Stop()
		}
		if s.etcd != nil {
			s.etcd.Close()
		}
		s.dir.close()
	})
}

func settingsFor(config Config) *embed.Config {
	c := embed.NewConfig()
	c.Dir = config.Dir
	c.ListenClientUrls, c.ListenPeerUrls = nil, nil
	c.AutoCompactionMode, c.AutoCompactionRetention = embed.CompactorModeRevision, "1000"
	if !config.Members.lone() {
		config.Members.configure(c, config.ClientAddress)
		return c
	}

	c.Name = "henge"
	c.AdvertiseClientUrls = []url.URL{{Scheme: "http", Host: config.ClientAddress}}
	// The member's identity is stored with its peer URL, so that is a constant, and never dialled.
	c.AdvertisePeerUrls = []url.URL{{Scheme: "http", Host: "127.0.0.1:0"}}
	c.InitialCluster = c.InitialClusterFromName(c.Name)

	// A lone member elects itself after one timeout, and cannot lose the lead by a short one.
	c.TickMs, c.ElectionMs = 10, 100
	// No follower needs old log entries, which are held in memory until a snapshot.
	c.SnapshotCount, c.SnapshotCatchUpEntries = 1000, 100
	return c
}
