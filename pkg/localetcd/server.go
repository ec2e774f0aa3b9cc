// Package localetcd runs a durable, single-member etcd inside this process, and connects to any etcd
// in the way that Henge's services expect.
package localetcd

import (
	"fmt"
	"log/slog"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/server/v3/embed"
	"google.golang.org/grpc"
)

const startTimeout = time.Minute

// Config says where a Server keeps its data and listens. Addresses are IP:port, and port 0 takes a
// free one. They may differ from one start to the next.
type Config struct {
	Dir           string
	ClientAddress string
	// PeerAddress may be empty, which binds nothing: a lone member hears from no peer.
	PeerAddress string
	// Log receives etcd's errors, and its warnings at debug level. Nil discards them.
	Log *slog.Logger
}

// Server is a running etcd. It speaks gRPC only.
type Server struct {
	etcd     *embed.Etcd
	dir      *directory
	grpc     atomic.Pointer[grpc.Server]
	stopping atomic.Bool
	stopOnce sync.Once
}

// Start returns once etcd serves.
func Start(config Config) (*Server, error) {
	dir, err := openDirectory(config.Dir)
	if err != nil {
		return nil, err
	}
	s, ready := &Server{dir: dir}, make(chan error, 1)
	settings := settingsFor(config)
	settings.ZapLoggerBuilder = embed.NewZapLoggerBuilder(newLogger(config.Log, &s.stopping))
	// etcd calls this after the member is ready, and before it takes the first client.
	settings.ServiceRegister = func(server *grpc.Server) {
		s.grpc.Store(server)
		dir.reserve()
		ready <- dir.founded()
	}
	if s.etcd, err = embed.StartEtcd(settings); err != nil {
		dir.close()
		return nil, fmt.Errorf("starting etcd: %w", err)
	}
	select {
	case err = <-ready:
	case <-s.etcd.Server.StopNotify():
		err = fmt.Errorf("etcd in %s stopped as it started", config.Dir)
	case <-time.After(startTimeout):
		err = fmt.Errorf("etcd in %s was not ready after %v", config.Dir, startTimeout)
	}
	if err != nil {
		// Stop waits for the listeners, which wait for the member to be ready or stopped.
		s.etcd.Server.HardStop()
		s.Stop()
		return nil, err
	}
	return s, nil
}

// Address is where clients connect.
func (s *Server) Address() string {
	return s.etcd.Clients[0].Addr().String()
}

// Stop cuts off clients and closes the data directory. A second call does nothing.
func (s *Server) Stop() {
	s.stopOnce.Do(func() {
		s.stopping.Store(true)
		if server := s.grpc.Load(); server != nil {
			// Close would wait five seconds for watches, which never end by themselves.
			server.Stop()
		}
		s.etcd.Close()
		s.dir.close()
	})
}

func settingsFor(config Config) *embed.Config {
	c := embed.NewConfig()
	c.Name = "henge"
	c.Dir = config.Dir

	c.ListenClientUrls = []url.URL{{Scheme: "http", Host: config.ClientAddress}}
	c.AdvertiseClientUrls = c.ListenClientUrls
	c.ListenPeerUrls = nil
	if config.PeerAddress != "" {
		c.ListenPeerUrls = []url.URL{{Scheme: "http", Host: config.PeerAddress}}
	}
	// The member's identity is stored with its peer URL, so that is a constant, and never dialled.
	c.AdvertisePeerUrls = []url.URL{{Scheme: "http", Host: "127.0.0.1:0"}}
	c.InitialCluster = c.InitialClusterFromName(c.Name)

	// A web page can send HTTP/1 to a loopback port, but not gRPC. An empty list would allow every
	// host, so the list holds one that cannot exist.
	c.EnableGRPCGateway = false
	c.HostWhitelist = map[string]struct{}{"none.invalid": {}}
	c.CORS = c.HostWhitelist

	// A lone member elects itself after one timeout, and cannot lose the lead by a short one.
	c.TickMs, c.ElectionMs = 10, 100
	// No follower needs old log entries, which are held in memory until a snapshot.
	c.SnapshotCount, c.SnapshotCatchUpEntries = 1000, 100
	c.AutoCompactionMode, c.AutoCompactionRetention = embed.CompactorModeRevision, "1000"
	return c
}
