package admin_test

import (
	"log/slog"
	"net"
	"net/http"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/cmd/henge/internal/admin"
)

// start returns a server, and a function that gives the status of a path asked for under a Host.
func start(t *testing.T, config admin.Config) (*admin.Server, func(host, path string) int) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	config.Metrics, config.Log = prometheus.NewRegistry(), slog.New(slog.DiscardHandler)
	server := admin.Start(listener, config)
	t.Cleanup(server.Close)
	return server, func(host, path string) int {
		request, err := http.NewRequest(http.MethodGet, "http://"+listener.Addr().String()+path, nil)
		require.NoError(t, err)
		request.Host = host
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}
}

func TestAliveThroughoutButReadyOnlyWhileServing(t *testing.T) {
	server, status := start(t, admin.Config{})
	check := func(readiness int) {
		t.Helper()
		require.Equal(t, http.StatusOK, status("", "/healthz"))
		require.Equal(t, readiness, status("", "/readyz"))
	}
	check(http.StatusServiceUnavailable)
	server.Serving(func() bool { return false })
	check(http.StatusServiceUnavailable)
	server.Serving(func() bool { return true })
	check(http.StatusOK)
	server.Stopping()
	check(http.StatusServiceUnavailable)
}

func TestForeignHostHeadersAreRefused(t *testing.T) {
	_, status := start(t, admin.Config{HostName: "henge.test"})
	for _, host := range []string{"localhost:7401", "127.0.0.1", "[::1]:7401", "henge.test:7401"} {
		require.Equal(t, http.StatusOK, status(host, "/metrics"), host)
	}
	for _, host := range []string{"page.test:7401", "localhost.page.test", "127.0.0.1.page.test"} {
		require.Equal(t, http.StatusMisdirectedRequest, status(host, "/metrics"), host)
	}
}

func TestProfilesAreOffUnlessAskedFor(t *testing.T) {
	_, status := start(t, admin.Config{})
	require.Equal(t, http.StatusNotFound, status("", "/debug/pprof/heap"))
	_, status = start(t, admin.Config{Profiles: true})
	require.Equal(t, http.StatusOK, status("", "/debug/pprof/heap"))
}
