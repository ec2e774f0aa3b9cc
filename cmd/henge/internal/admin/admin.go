// Package admin serves a process's HTTP port: health, readiness, metrics, profiles and a gateway's console.
package admin

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"
)

// Config says what a Server offers.
type Config struct {
	// HostName is a name, besides localhost, by which callers may reach a loopback listener.
	HostName string
	Metrics  prometheus.Gatherer
	// Profiles adds /debug/pprof/.
	Profiles bool
	// Console, if it is set, takes every other path. It has a login and guards of its own.
	Console http.Handler
	// Guard, if it is set, makes it HTTPS, and leaves only the probes and the console open to all.
	Guard Guard
	Log   *slog.Logger
}

// Guard is a process's secrets.
type Guard interface {
	DoorTLS() *tls.Config
	MutualTLS() *tls.Config
	MayScrape(*http.Request) bool
}

// Server answers /healthz from the start, and /readyz and /metrics between Serving and Stopping.
type Server struct {
	http *http.Server

	// mu is held for reading while the services are asked anything, so that none is asked as it stops.
	mu    sync.RWMutex
	ready func() bool
}

// Start serves on the listener until Close.
func Start(listener net.Listener, config Config) *Server {
	s := &Server{}
	errorLog := slog.NewLogLogger(config.Log.Handler(), slog.LevelWarn)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", s.serveReadiness)
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.whileServing(config.Metrics),
		promhttp.HandlerOpts{ErrorLog: errorLog, ErrorHandling: promhttp.ContinueOnError, MaxRequestsInFlight: 16}))
	if config.Profiles {
		mux.HandleFunc("/debug/pprof/", pprof.Index)
		mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
		mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	}

	s.http = &http.Server{Handler: mux, ErrorLog: errorLog, ReadHeaderTimeout: 10 * time.Second, MaxHeaderBytes: 64 << 10, IdleTimeout: 2 * time.Minute}
	if config.Guard != nil {
		secure := &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
			door := config.Guard.DoorTLS()
			// Naming the authorities keeps a browser from having its user pick a certificate.
			door.ClientAuth, door.ClientCAs = tls.RequestClientCert, config.Guard.MutualTLS().ClientCAs
			return door, nil
		}}
		listener, s.http.Handler = tls.NewListener(listener, secure), refuseStrangers(mux, config.Guard)
		// Anyone can fail a handshake, and must not flood the log so.
		s.http.ErrorLog = slog.NewLogLogger(config.Log.Handler(), slog.LevelDebug)
	} else if listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		s.http.Handler = refuseForeignHosts(mux, config.HostName)
	}
	if config.Console != nil {
		s.http.Handler = withConsole(s.http.Handler, config.Console)
	}
	go s.http.Serve(listener) //nolint:errcheck // It returns only when Close is called.
	return s
}

// Serving hands /readyz to ready, which must not block.
func (s *Server) Serving(ready func() bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ready = ready
}

// Stopping returns once no request is asking the services anything.
func (s *Server) Stopping() { s.Serving(nil) }

// Close drops the listener and every connection.
func (s *Server) Close() { s.http.Close() }

func (s *Server) serveReadiness(w http.ResponseWriter, _ *http.Request) {
	s.mu.RLock()
	ready := s.ready != nil && s.ready()
	s.mu.RUnlock()
	if !ready {
		http.Error(w, "not ready", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ready")
}

// whileServing guards gauges, which read from a service's open files.
func (s *Server) whileServing(metrics prometheus.Gatherer) prometheus.GathererFunc {
	return func() ([]*dto.MetricFamily, error) {
		s.mu.RLock()
		defer s.mu.RUnlock()
		if s.ready == nil {
			return nil, nil
		}
		return metrics.Gather()
	}
}

func withConsole(own, console http.Handler) http.Handler {
	mux := http.NewServeMux()
	for _, path := range []string{"/healthz", "/readyz", "/metrics", "/debug/"} {
		mux.Handle(path, own)
	}
	mux.Handle("/", console)
	return mux
}

func refuseStrangers(next http.Handler, guard Guard) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/healthz" && r.URL.Path != "/readyz" && !guard.MayScrape(r) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, `this needs the header "Authorization: Bearer TOKEN", with the token in metrics.token of the secrets directory`, http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// refuseForeignHosts defeats DNS rebinding, by which a web page points its own name at a loopback
// address. The browser still sends that name as the Host.
func refuseForeignHosts(next http.Handler, hostName string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := (&url.URL{Host: r.Host}).Hostname()
		_, notAnAddress := netip.ParseAddr(host)
		if notAnAddress != nil && !strings.EqualFold(host, "localhost") && !strings.EqualFold(host, hostName) {
			http.Error(w, "this port answers only to localhost, an IP address, or the name given as --host", http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, r)
	})
}
