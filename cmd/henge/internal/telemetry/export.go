package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

// traceExport is how spans leave the process. The exporters read the rest of the OTEL_* variables
// themselves.
type traceExport struct {
	overGRPC bool
	// toDefault is set when no endpoint is. The specification's default is plain text to localhost,
	// where the exporters would try TLS.
	toDefault bool
}

// traceExportFromEnvironment returns nil unless a variable asks for traces.
func traceExportFromEnvironment() (*traceExport, error) {
	endpoint := otlpSetting("ENDPOINT")
	exporter := strings.ToLower(strings.TrimSpace(os.Getenv("OTEL_TRACES_EXPORTER")))
	switch {
	case strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true"), exporter == "none", exporter == "" && endpoint == "":
		return nil, nil
	case exporter != "" && exporter != "otlp":
		return nil, fmt.Errorf("OTEL_TRACES_EXPORTER must be otlp or none, not %q", exporter)
	}

	// The exporters answer a malformed endpoint by dialling their default one.
	target, err := url.Parse(endpoint)
	if endpoint != "" && (err != nil || target.Host == "") {
		return nil, fmt.Errorf("the OTLP endpoint must be a URL such as http://127.0.0.1:4318, not %q", endpoint)
	}
	export := &traceExport{toDefault: endpoint == ""}
	switch protocol := strings.ToLower(otlpSetting("PROTOCOL")); protocol {
	case "":
		export.overGRPC = target.Port() == "4317"
	case "grpc":
		export.overGRPC = true
	case "http/protobuf", "http/json":
	default:
		return nil, fmt.Errorf("the OTLP protocol must be grpc, http/protobuf or http/json, not %q", protocol)
	}
	return export, nil
}

func otlpSetting(name string) string {
	return strings.TrimSpace(cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name)))
}

// newExporter does not connect yet. The exporter drops a batch that fails: retrying it would only
// make the queue behind it overflow, and hold up a shutdown.
func (e *traceExport) newExporter() (sdktrace.SpanExporter, error) {
	if e.overGRPC {
		options := []otlptracegrpc.Option{otlptracegrpc.WithRetry(otlptracegrpc.RetryConfig{})}
		if e.toDefault {
			options = append(options, otlptracegrpc.WithInsecure())
		}
		return otlptracegrpc.New(context.Background(), options...)
	}
	options := []otlptracehttp.Option{otlptracehttp.WithRetry(otlptracehttp.RetryConfig{})}
	if e.toDefault {
		options = append(options, otlptracehttp.WithInsecure())
	}
	return otlptracehttp.New(context.Background(), options...)
}
