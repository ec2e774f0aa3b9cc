//go:build linux

package processes

import (
	"context"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
)

const (
	callerSpan = "00f067aa0ba902b7"
	secret     = "hunter2"
)

// caller returns a trace id made of one digit, and a W3C traceparent in it.
func caller(digit, flags string) (trace, traceparent string) {
	trace = strings.Repeat(digit, 32)
	return trace, "00-" + trace + "-" + callerSpan + "-" + flags
}

func TestAWriteIsOneTrace(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		spans, env := newCollector(t, map[string]string{"--processes": "grpc", "--processes=false": "http/protobuf"}[mode])
		c := newCluster(t)
		c.env = append(env, "OTEL_RESOURCE_ATTRIBUTES=deployment.environment.name=test")
		require.NoError(t, c.up(mode).createTable(table))
		under := func(traceparent string) context.Context {
			return metadata.AppendToOutgoingContext(c.ctx, "traceparent", traceparent)
		}

		unary, traceparent := caller("1", "01")
		_, err := c.data.Put(under(traceparent), putRequest(secret, all))
		require.NoError(t, err)

		pipelined, traceparent := caller("2", "01")
		stream, err := c.data.Pipeline(c.ctx)
		require.NoError(t, err)
		require.NoError(t, stream.Send(&hengev1.PipelineRequest{Calls: []*hengev1.Call{
			{Id: 1, Traceparent: traceparent, Request: &hengev1.Call_Put{Put: putRequest(secret, all)}},
		}}))
		replies, err := stream.Recv()
		require.NoError(t, err)
		require.Nil(t, replies.GetReplies()[0].GetError())

		unsampled, traceparent := caller("3", "00")
		_, err = c.data.Put(under(traceparent), putRequest(secret, all))
		require.NoError(t, err)

		// A read and a refusal, whose spans must not hold the value either.
		require.NoError(t, c.get(secret, all))
		_, err = c.data.Put(c.ctx, &hengev1.PutRequest{Table: table, Row: client.Columns{"id": client.Number(secret)}})
		require.Error(t, err)

		// Stopping sends every span that is still queued.
		c.Terminate()
		requireWholeWrite(t, spans.trace(unary))
		requireWholeWrite(t, spans.trace(pipelined))
		require.Empty(t, spans.trace(unsampled))
		require.NotContains(t, spans.everything(), secret)
		require.NotContains(t, c.Output(), secret)
	})
}

// requireWholeWrite checks that each of three replicas has a Pebble span, and that the way from there
// up to the caller is unbroken and passes through every layer.
func requireWholeWrite(t *testing.T, spans map[string]span) {
	t.Helper()
	var replicas []string
	for _, s := range spans {
		layer, _, _ := strings.Cut(s.name, ".")
		if layer != "pebble" {
			continue
		}
		replicas = append(replicas, s.resource["service.instance.id"])
		var path []string
		for id := s.id; id != callerSpan; id = spans[id].parent {
			require.Contains(t, spans, id, "a span is missing above %v", path)
			require.Equal(t, "test", spans[id].resource["deployment.environment.name"])
			layer, _, _ := strings.Cut(spans[id].name, ".")
			path = append(path, spans[id].resource["service.name"]+"/"+layer)
		}
		require.Equal(t, []string{
			"henge-storage/pebble", "henge-storage/replica", "henge-storage/coordinator", "henge-router/router", "henge-gateway/gateway",
		}, path)
	}
	require.ElementsMatch(t, []string{"storage-1", "storage-2", "storage-3"}, replicas)
}

func TestASilentCollectorStopsNothing(t *testing.T) {
	t.Parallel()
	// It takes connections, and never answers.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	c := newCluster(t)
	c.env = []string{"OTEL_EXPORTER_OTLP_ENDPOINT=http://" + listener.Addr().String(), "OTEL_BSP_MAX_QUEUE_SIZE=8", "OTEL_BSP_MAX_EXPORT_BATCH_SIZE=8"}
	require.NoError(t, c.up().createTable(table))
	require.ElementsMatch(t, c.fill("row", all), c.scan(all))
	c.Terminate()
}
