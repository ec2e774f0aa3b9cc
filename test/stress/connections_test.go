//go:build linux

package stress

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/test/cql/wire"
	"github.com/hengedb/henge/test/program"
)

const connections = 5000

// connection is one to a door, and a request on it.
type connection struct {
	io.Closer
	ask operation
}

var doors = []struct {
	name, port string
	connect    func(address string) (connection, error)
}{
	{"grpc", grpcPort, func(address string) (connection, error) {
		c, err := client.Dial([]string{address}, client.WithRetryBudget(0))
		return connection{c, put(c, "ordered")}, err
	}},
	{"cql", cqlPort, func(address string) (connection, error) {
		conn, err := wire.Dial(address)
		return connection{conn, func(context.Context) error {
			return refusalOf(conn.Query(fmt.Sprintf("INSERT INTO main.ordered (p, c) VALUES (%d, 0)", anyKey())))
		}}, err
	}},
	{"dynamodb", dynamoDBPort, func(address string) (connection, error) {
		conn, err := net.Dial("tcp", address)
		return connection{conn, func(context.Context) error {
			return postItem(conn, "PutItem", fmt.Sprintf(`{"TableName": "ordered", "Item": {"p": {"N": "%d"}, "c": {"N": "0"}}}`, anyKey()))
		}}, err
	}},
}

// postItem keeps to one connection, which an SDK's pool would not.
func postItem(conn net.Conn, operation, body string) error {
	request, err := http.NewRequest(http.MethodPost, "http://localhost/", strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("X-Amz-Target", "DynamoDB_20120810."+operation)
	unsent := request.Write(conn) // A refusal may come before all is sent.
	response, err := http.ReadResponse(bufio.NewReader(conn), request)
	if err != nil {
		return fmt.Errorf("%w, after %w", err, unsent)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %.500s", response.Status, answer)
	}
	return err
}

// BenchmarkConnections has a request on every connection at the same moment, and requires that nothing is left once they close.
func BenchmarkConnections(b *testing.B) {
	s := startServer(b)
	s.create(definition("ordered", ordered))
	for _, door := range doors {
		b.Run(door.name, func(b *testing.B) {
			before, open := s.usage(gateway), make([]connection, connections)
			inParallel(b, 32, connections, func(i int) (err error) {
				if open[i], err = door.connect(s.host + door.port); err != nil {
					return err
				}
				return open[i].ask(b.Context())
			})
			took := medianOf(b, 3, func(int) error {
				inParallel(b, connections, connections, func(i int) error { return open[i].ask(b.Context()) })
				return nil
			})
			during := s.usage(gateway)
			inParallel(b, 32, connections, func(i int) error { return open[i].Close() })
			s.awaitRelease(b, before)
			b.ReportMetric(during["open files"]-before["open files"], "connections")
			b.ReportMetric((during["live MiB"]-before["live MiB"])*1024/connections, "heap-KiB/connection")
			b.ReportMetric(millis(took), "ms/wave")
			s.reportPeak(b)
		})
	}
}

// awaitRelease returns once the gateway holds no more than it did before, and the server's own client.
func (s *server) awaitRelease(b *testing.B, before map[string]float64) {
	program.Eventually(b, "the gateway lets go of its callers", func() bool {
		metrics := s.metrics(gateway)
		return metrics.Sum("process_open_fds") <= before["open files"]+slack["open files"] && metrics.Sum("go_goroutines") <= before["goroutines"]+idleWorkers &&
			metrics.Sum("henge_gateway_connections") <= 1 && metrics.Sum("henge_gateway_admitted_bytes") == 0
	})
}

// idleWorkers is how many goroutines a door's pool keeps, and a few more.
const idleWorkers = 512 + 20
