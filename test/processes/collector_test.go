//go:build linux

package processes

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	collectorv1 "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	commonv1 "go.opentelemetry.io/proto/otlp/common/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

// collector receives OTLP traces.
type collector struct {
	collectorv1.UnimplementedTraceServiceServer
	mu    sync.Mutex
	spans []span
	// raw is everything received, encoded.
	raw []byte
}

type span struct {
	trace, id, parent, name string
	resource, labels        map[string]string
	failure                 string
}

// newCollector returns a collector, and the variables that make Henge send to it.
func newCollector(t *testing.T, protocol string) (*collector, []string) {
	c := &collector{}
	var endpoint string
	if protocol == "grpc" {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		server := grpc.NewServer()
		collectorv1.RegisterTraceServiceServer(server, c)
		go server.Serve(listener) //nolint:errcheck // It returns only when Stop is called.
		t.Cleanup(server.Stop)
		endpoint = "http://" + listener.Addr().String()
	} else {
		server := httptest.NewServer(c)
		t.Cleanup(server.Close)
		endpoint = server.URL
	}
	return c, []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + endpoint, "OTEL_EXPORTER_OTLP_PROTOCOL=" + protocol}
}

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request collectorv1.ExportTraceServiceRequest
	body, err := io.ReadAll(r.Body)
	if err != nil || r.URL.Path != "/v1/traces" || proto.Unmarshal(body, &request) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	_, _ = c.Export(r.Context(), &request)
}

func (c *collector) Export(_ context.Context, request *collectorv1.ExportTraceServiceRequest) (*collectorv1.ExportTraceServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, source := range request.GetResourceSpans() {
		resource := asText(source.GetResource().GetAttributes())
		for _, scope := range source.GetScopeSpans() {
			for _, s := range scope.GetSpans() {
				c.spans = append(c.spans, span{
					trace: hex.EncodeToString(s.GetTraceId()), id: hex.EncodeToString(s.GetSpanId()),
					parent: hex.EncodeToString(s.GetParentSpanId()), name: s.GetName(), resource: resource,
					labels: asText(s.GetAttributes()), failure: s.GetStatus().GetMessage(),
				})
			}
		}
	}
	var err error
	c.raw, err = proto.MarshalOptions{}.MarshalAppend(c.raw, request)
	return &collectorv1.ExportTraceServiceResponse{}, err
}

func asText(attributes []*commonv1.KeyValue) map[string]string {
	text := map[string]string{}
	for _, attribute := range attributes {
		switch v := attribute.GetValue().GetValue().(type) {
		case *commonv1.AnyValue_IntValue:
			text[attribute.GetKey()] = fmt.Sprint(v.IntValue)
		case *commonv1.AnyValue_DoubleValue:
			text[attribute.GetKey()] = fmt.Sprint(v.DoubleValue)
		default:
			text[attribute.GetKey()] = attribute.GetValue().GetStringValue()
		}
	}
	return text
}

// trace returns the spans of one trace, by id.
func (c *collector) trace(id string) map[string]span {
	c.mu.Lock()
	defer c.mu.Unlock()
	spans := map[string]span{}
	for _, s := range c.spans {
		if s.trace == id {
			spans[s.id] = s
		}
	}
	return spans
}

// named returns the first span of that name, or none.
func (c *collector) named(name string) span {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.spans, func(s span) bool { return s.name == name }); i >= 0 {
		return c.spans[i]
	}
	return span{}
}

func (c *collector) everything() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return string(c.raw)
}
