//go:build linux

package stress

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

// limit is one that the docs state.
type limit struct {
	name string
	// under is accepted, and is the limit itself where a request can be made to meet it exactly. Each of over is refused.
	under int
	over  []int
	// try makes a request of a size.
	try func(int) error
	// refusal is a pattern for what Henge says.
	refusal string
}

const (
	// tooMuch is the refusal of a request that is past the named limit, or so far that another is met first.
	tooMuch = "LIMIT_EXCEEDED|larger than max|TRANSACTION_CANCELLED.*(at most|up to)"
	// A refusal may take this much longer than a request just under the limit, since a larger one has to be sent.
	slowestRefusal = 3 * time.Second
)

// exactly is a limit that is tried at its value, one past it, and far over.
func exactly(name string, most, far int, try func(int) error) limit {
	return limit{name, most, []int{most + 1, far}, try, tooMuch}
}

// about is one on a size that a request's other parts count toward.
func about(name string, most, far int, try func(int) error) limit {
	return limit{name, most - most/20, []int{most + most/20, far}, try, tooMuch}
}

func (l limit) saying(refusal string) limit {
	l.refusal = refusal
	return l
}

// BenchmarkLimits tries each limit just under, just over and far over. Every process must survive under its cap.
func BenchmarkLimits(b *testing.B) {
	for _, group := range []struct {
		name   string
		limits func(*prober) []limit
		layout []string
	}{
		{"rows", rowLimits, processes}, {"transactions", transactionLimits, processes}, {"schema", schemaLimits, processes},
		{"replicas", replicaLimits, wideRing}, {"access", accessLimits, processes}, {"cql", cqlLimits, processes},
		{"dynamodb", dynamoDBLimits, processes}, {"callers", callerLimits, processes},
	} {
		b.Run(group.name, func(b *testing.B) {
			p := newProber(b, group.layout)
			var slowest time.Duration
			limits := group.limits(p)
			for _, l := range limits {
				var err error
				accepting := timed(func() { err = l.try(l.under) })
				if err != nil {
					b.Errorf("%s at %d: %s", l.name, l.under, described(err))
				}
				line := fmt.Sprintf("%-44s accepts %d in %v", l.name, l.under, accepting.Round(time.Millisecond))
				for _, over := range l.over {
					took := timed(func() { err = l.try(over) })
					if !regexp.MustCompile(l.refusal).MatchString(described(err)) || took > accepting+slowestRefusal {
						b.Errorf("%s at %d, after %v: %q", l.name, over, took, described(err))
					}
					line, slowest = fmt.Sprintf("%s, refuses %d in %v", line, over, took.Round(time.Millisecond)), max(slowest, took)
				}
				fmt.Println(line)
				p.reportPeak(b)
			}
			b.ReportMetric(float64(len(limits)), "limits")
			b.ReportMetric(millis(slowest), "ms/slowest-refusal")
		})
	}
}

// prober has generated clients, which send whatever they are given.
type prober struct {
	*server
	conn   *grpc.ClientConn
	data   hengev1.DataServiceClient
	schema hengev1.SchemaServiceClient
	names  int
}

func dialGRPC(address string) (*grpc.ClientConn, error) {
	return grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
}

func newProber(b *testing.B, layout []string) *prober {
	s := startLaidOut(b, layout)
	conn, err := dialGRPC(s.host + grpcPort)
	require.NoError(b, err)
	b.Cleanup(func() { conn.Close() })
	return &prober{server: s, conn: conn, data: hengev1.NewDataServiceClient(conn), schema: hengev1.NewSchemaServiceClient(conn)}
}

// fresh returns a number that it has not before.
func (p *prober) fresh() int {
	p.names++
	return p.names
}

func (p *prober) freshName() string { return fmt.Sprint("fresh_", p.fresh()) }

func described(err error) string {
	if err == nil {
		return ""
	}
	if refusal, ok := fault.FromStatus(err); ok {
		return fmt.Sprintf("%s: %.400v", refusal.Name(), err)
	}
	return fmt.Sprintf("%.400v", err)
}

func listOf[T any](count int, each func(int) T) []T {
	all := make([]T, count)
	for i := range all {
		all[i] = each(i)
	}
	return all
}

func copies[T any](count int, one T) []T { return slices.Repeat([]T{one}, count) }

func letters(count int) string { return strings.Repeat("a", count) }

func numbered(prefix string) func(int) string {
	return func(i int) string { return fmt.Sprint(prefix, i) }
}

// nested wraps something so many times.
func nested[T any](times int, inner T, wrap func(T) T) T {
	for range times {
		inner = wrap(inner)
	}
	return inner
}
