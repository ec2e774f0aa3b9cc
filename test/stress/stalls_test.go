//go:build linux

package stress

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"math"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/test/cql/wire"
)

const (
	stalledCallers = 300
	// A large request writes one row of largeRowBytes, and a large answer has largeRows of them.
	largeRowBytes, largeRows = 350_000, 24
	// cutOffTime is the longest that a door waits for a caller who has stopped.
	cutOffTime = 70 * time.Second
)

// habit is how a bad caller's connection behaves. Once so many bytes have passed, one more does each drip, or none.
type habit struct {
	name           string
	sent, received int64
	drip           time.Duration
}

func (h habit) reads() bool { return h.sent == math.MaxInt64 }

var habits = []habit{
	{name: "silent", received: math.MaxInt64},
	{name: "stops-sending", sent: 20 << 10, received: math.MaxInt64},
	{name: "stops-sending-late", sent: 300 << 10, received: math.MaxInt64},
	{name: "sends-slowly", sent: 1 << 10, received: math.MaxInt64, drip: time.Second},
	{name: "stops-reading", sent: math.MaxInt64, received: 1 << 10},
}

// BenchmarkStalls has real requests go through connections with bad habits, on all doors at once. Other callers must
// see no error, and the gateway must free what the bad ones held without their leaving.
func BenchmarkStalls(b *testing.B) {
	s := startServer(b)
	s.create(definition("ordered", ordered), definition("large", ordered))
	s.fill("large", 0, 0, largeRows, largeRowBytes)
	session, items := s.cql(2), s.dynamoDB(s.host+dynamoDBPort)
	others := []operation{put(s.Client, "ordered"), get(s.Client, "ordered"), cqlInsert(session, "ordered"), putItem(items, "ordered")}
	for _, h := range habits {
		b.Run(h.name, func(b *testing.B) {
			var alone, beside tally
			watch := func(t *tally, during func()) {
				for _, do := range others {
					defer t.offer(b, 50, do)()
				}
				during()
			}
			watch(&alone, func() { time.Sleep(3 * time.Second) })
			before := s.usage(gateway)

			ctx, leave := context.WithCancel(b.Context())
			var callers sync.WaitGroup
			defer callers.Wait()
			defer leave()
			var held time.Duration
			watch(&beside, func() {
				for port, ask := range h.requests() {
					address := h.relay(ctx, b, s.host+port, &callers)
					for range stalledCallers {
						callers.Go(func() { _ = ask(ctx, address) })
						time.Sleep(5 * time.Millisecond)
					}
				}
				held = timed(func() { s.awaitCutOff(b, h, before) })
			})
			beside.requireAllServed(b)
			b.ReportMetric(s.usage(gateway)["live MiB"]-before["live MiB"], "heap-MiB-after")
			b.ReportMetric(held.Seconds(), "s-until-cut-off")
			b.ReportMetric(millis(percentile(alone.served, 50)), "others-ms-alone")
			b.ReportMetric(millis(percentile(beside.served, 50)), "others-ms-beside")
			s.reportPeak(b)
		})
	}
}

// awaitCutOff allows for connections that outlive their requests: gRPC's, and any whose answer the kernel has taken.
func (s *server) awaitCutOff(b *testing.B, h habit, before map[string]float64) {
	for began := time.Now(); ; time.Sleep(time.Second) {
		metrics := s.metrics(gateway)
		open, admitted := metrics.Sum("process_open_fds")-before["open files"], metrics.Sum("henge_gateway_admitted_bytes")
		if (h.reads() || open < 1.5*stalledCallers) && admitted < mib {
			return
		}
		require.Less(b, time.Since(began), cutOffTime+15*time.Second, "the gateway still has %v connections and %v bytes", open, admitted)
	}
}

// requests are by a door's port. They are large ones, or those with large answers if the habit is in reading.
func (h habit) requests() map[string]func(ctx context.Context, address string) error {
	reads, value := h.reads(), noise(largeRowBytes)
	statement := fmt.Sprintf("INSERT INTO main.large (p, c, v) VALUES (1, 0, 0x%x)", value)
	operation, body := "PutItem", `{"TableName": "large", "Item": {"p": {"N": "1"}, "c": {"N": "0"}, "v": {"B": "`+base64.StdEncoding.EncodeToString(value)+`"}}}`
	if reads {
		keys := listOf(largeRows, func(c int) string { return fmt.Sprintf(`{"p": {"N": "0"}, "c": {"N": "%d"}}`, c) })
		statement = "SELECT * FROM main.large WHERE p = 0"
		operation, body = "BatchGetItem", `{"RequestItems": {"large": {"Keys": [`+strings.Join(keys, ",")+`]}}}`
	}
	return map[string]func(context.Context, string) error{
		grpcPort: func(ctx context.Context, address string) error {
			conn, err := dialGRPC(address)
			if err != nil {
				return err
			}
			defer conn.Close()
			if data := hengev1.NewDataServiceClient(conn); reads {
				_, _ = data.Scan(ctx, &hengev1.ScanRequest{Table: "large"})
				_, _ = data.Scan(ctx, &hengev1.ScanRequest{Table: "large", SinglePage: true})
				_, err = data.Query(ctx, &hengev1.QueryRequest{Table: "large", Key: partition(0)})
			} else {
				_, err = data.Put(ctx, &hengev1.PutRequest{Table: "large", Row: with(key(1, 0), "v", client.Blob(value))})
			}
			<-ctx.Done()
			return err
		},
		cqlPort: func(_ context.Context, address string) error {
			conn, err := wire.Dial(address)
			if err != nil {
				return err
			}
			defer conn.Close()
			return refusalOf(conn.Query(statement))
		},
		dynamoDBPort: func(_ context.Context, address string) error {
			conn, err := net.Dial("tcp", address)
			if err != nil {
				return err
			}
			defer conn.Close()
			return postItem(conn, operation, body)
		},
	}
}

// relay returns an address whose connections reach the door with the habit. It closes none toward the door until ctx ends.
func (h habit) relay(ctx context.Context, b *testing.B, door string, running *sync.WaitGroup) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(b, err)
	context.AfterFunc(ctx, func() { listener.Close() })
	pass := func(to, from net.Conn, freely int64) {
		context.AfterFunc(ctx, func() { to.Close() })
		_, err := io.CopyN(to, from, freely)
		for err == nil && h.drip > 0 && lifecycle.Sleep(ctx, h.drip) {
			_, err = io.CopyN(to, from, 1)
		}
	}
	running.Go(func() {
		for caller, err := listener.Accept(); err == nil; caller, err = listener.Accept() {
			if server, err := net.Dial("tcp", door); err == nil {
				running.Go(func() { pass(server, caller, h.sent) })
				running.Go(func() { pass(caller, server, h.received) })
			}
		}
	})
	return listener.Addr().String()
}
