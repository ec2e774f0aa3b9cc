// Package localetcd runs a durable, single-member etcd inside this process, and connects to any etcd
// in the way that Henge's services expect.
package localetcd

import (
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

// Start returns once etcd serves.
func Start(config Config) (_ *Server, err error) {
	s := &Server{}
	if s.dir, err = openDirectory(config.Dir); err != nil {
		return nil, err
	}
	if err := s.start(config); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func (s *Server) start(config Config) (err error) {
	if s.socket, err = net.Listen("tcp", config.ClientAddress); err != nil {
		return fmt.Errorf("starting etcd: %w", err)
	}
	settings := settingsFor(config, s.Address())
	settings.ZapLoggerBuilder = embed.NewZapLoggerBuilder(newLogger(config.Log, &s.stopping))
	if s.etcd, err = embed.StartEtcd(settings); err != nil {
		return fmt.Errorf("starting etcd: %w", err)
	}
	select {
	case <-s.etcd.Server.ReadyNotify():
		s.dir.reserve()
		err = s.dir.founded()
	case <-s.etcd.Server.StopNotify():
		err = fmt.Errorf("etcd in %s stopped as it started", config.Dir)
	case <-time.After(startTimeout):
		err = fmt.Errorf("etcd in %s was not ready after %v", config.Dir, startTimeout)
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

func settingsFor(config Config, address string) *embed.Config {
	c := embed.NewConfig()
	c.Name = "henge"
	c.Dir = config.Dir

	c.ListenClientUrls, c.ListenPeerUrls = nil, nil
	c.AdvertiseClientUrls = []url.URL{{Scheme: "http", Host: address}}
	// The member's identity is stored with its peer URL, so that is a constant, and never dialled.
	c.AdvertisePeerUrls = []url.URL{{Scheme: "http", Host: "127.0.0.1:0"}}
	c.InitialCluster = c.InitialClusterFromName(c.Name)

	// A lone member elects itself after one timeout, and cannot lose the lead by a short one.
	c.TickMs, c.ElectionMs = 10, 100
	// No follower needs old log entries, which are held in memory until a snapshot.
	c.SnapshotCount, c.SnapshotCatchUpEntries = 1000, 100
	c.AutoCompactionMode, c.AutoCompactionRetention = embed.CompactorModeRevision, "1000"
	return c
}
