//go:build linux

package processes

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/test/program"
)

func TestOneOfEachServiceRunsWithDefaultPorts(t *testing.T) {
	t.Parallel()
	host := program.ClaimHost(t)
	services := []struct{ name, httpPort string }{{"gateway", ":7401"}, {"metering", ":7441"}, {"repair", ":7431"}, {"storage", ":7501"}, {"router", ":7411"}, {"etcd", ":7421"}}

	// Each starts before those that it needs, and waits for them.
	var programs []*program.Process
	for _, service := range services {
		programs = append(programs, program.Start(t, nil, service.name, "--host", host))
		program.Eventually(t, service.name+" is alive", func() bool {
			status, _ := program.Get(host+service.httpPort, "/healthz")
			return status == http.StatusOK
		})
		if service.name != "etcd" {
			status, _ := program.Get(host+service.httpPort, "/readyz")
			require.Equal(t, http.StatusServiceUnavailable, status, service.name)
		}
	}
	for n, service := range services {
		programs[n].AwaitReady(host + service.httpPort)
	}

	gateway := connect(t, host+":7400")
	gateway.awaitNodes(1)
	_, err := gateway.schema.CreateKeyspace(gateway.ctx, &hengev1.CreateKeyspaceRequest{Name: "main", ReplicationFactor: 1})
	require.NoError(t, err)
	require.NoError(t, gateway.createTable(table))
	require.ElementsMatch(t, gateway.fill("row", quorum), gateway.scan(quorum))

	for n, service := range services {
		_, metrics := program.Get(host+service.httpPort, "/metrics")
		require.Contains(t, metrics, "process_resident_memory_bytes")
		if service.name != "etcd" {
			require.Contains(t, metrics, `service_name="henge-`+service.name+`"`)
		}
		programs[n].Terminate()
	}
}

func TestAServiceThatWaitsForEtcdStopsCleanly(t *testing.T) {
	t.Parallel()
	host := program.ClaimHost(t)
	router := program.Start(t, nil, "router", "--host", host)
	program.Eventually(t, "it says what it waits for", func() bool { return strings.Contains(router.Output(), "waits for etcd") })
	router.Terminate()
}

func TestUpShowsEveryInstanceOnOnePort(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		c := newCluster(t).up(mode, "--log-format", "json", "--log-level", "debug", "--pprof")
		require.NoError(t, c.createTable(table))
		c.fill("row", all)

		_, metrics := program.Get(c.host+":7401", "/metrics")
		require.Contains(t, metrics, "go_goroutines")
		for _, name := range children[1:] {
			require.Contains(t, metrics, `service_instance_id="`+name+`"`)
		}
		profiled := map[string]string{"--processes": ":7511", "--processes=false": ":7401"}[mode]
		status, _ := program.Get(c.host+profiled, "/debug/pprof/heap")
		require.Equal(t, http.StatusOK, status)

		c.Terminate()
		before, rest, _ := strings.Cut(c.Output(), "Henge is ready.\n")
		greeting, after, _ := strings.Cut(rest, "Ctrl-C.\n")
		require.Contains(t, greeting, c.host+":7400")
		for line := range strings.Lines(before + after) {
			require.True(t, json.Valid([]byte(line)), line)
		}
	})
}
