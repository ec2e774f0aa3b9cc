package telemetry

import (
	"log/slog"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/require"
)

// setOTEL leaves these NAME=VALUE pairs, with OTEL_ before each, as the only such variables.
func setOTEL(t *testing.T, pairs string) {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "OTEL_") {
			t.Setenv(name, "")
		}
	}
	for pair := range strings.FieldsSeq(pairs) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv("OTEL_"+name, value)
	}
}

func TestTracingFollowsTheEnvironment(t *testing.T) {
	const endpoint = "EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:4318 "
	for variables, want := range map[string]*traceExport{
		"":                                       nil,
		"TRACES_SAMPLER=always_on":               nil,
		endpoint + "SDK_DISABLED=TRUE":           nil,
		endpoint + "TRACES_EXPORTER=none":        nil,
		endpoint:                                 {},
		endpoint + "EXPORTER_OTLP_PROTOCOL=grpc": {overGRPC: true},
		"TRACES_EXPORTER=otlp":                   {toDefault: true},
		endpoint + "EXPORTER_OTLP_TRACES_ENDPOINT=http://127.0.0.1:4317":                     {overGRPC: true},
		endpoint + "EXPORTER_OTLP_PROTOCOL=grpc EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf": {},
	} {
		setOTEL(t, variables)
		got, err := traceExportFromEnvironment()
		require.NoError(t, err, variables)
		require.Equal(t, want, got, variables)
	}
	for _, variables := range []string{
		"TRACES_EXPORTER=zipkin",
		"EXPORTER_OTLP_ENDPOINT=127.0.0.1:4317",
		"EXPORTER_OTLP_ENDPOINT=localhost:4317",
		endpoint + "EXPORTER_OTLP_PROTOCOL=thrift",
	} {
		setOTEL(t, variables)
		got, err := traceExportFromEnvironment()
		require.Error(t, err, variables)
		require.Nil(t, got, variables)
	}
}

func TestInstancesShareOneEndpointThatCanBeScraped(t *testing.T) {
	setOTEL(t, "")
	process := New(slog.New(slog.DiscardHandler))
	defer process.Close()
	for hints, instance := range []string{"storage-1", "storage-2"} {
		env, err := process.Env("storage", instance)
		require.NoError(t, err)
		env.Gauge("henge.storage.hints", "Hints.", func() int64 { return int64(hints) })
	}
	server := httptest.NewServer(promhttp.HandlerFor(process.Metrics(), promhttp.HandlerOpts{}))
	defer server.Close()

	require.NoError(t, testutil.GatherAndCompare(Scrape([]string{server.Listener.Addr().String()}, nil), strings.NewReader(`
# HELP henge_storage_hints Hints.
# TYPE henge_storage_hints gauge
henge_storage_hints{service_instance_id="storage-1",service_name="henge-storage"} 0
henge_storage_hints{service_instance_id="storage-2",service_name="henge-storage"} 1
`)))
}
