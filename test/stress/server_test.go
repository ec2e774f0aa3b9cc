//go:build linux

package stress

import (
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"testing"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/test/program"
)

func TestMain(m *testing.M) { program.Main(m) }

// memoryCap is on each process's data. One that asks for more crashes, and is not restarted.
const memoryCap = 2 << 30

const (
	grpcPort     = ":7400"
	dynamoDBPort = ":8000"
	cqlPort      = ":9042"

	ordered = hengev1.Mode_MODE_ORDERED
	tunable = hengev1.Mode_MODE_TUNABLE
)

var modes = map[string]hengev1.Mode{"ordered": ordered, "tunable": tunable}

// processes is the usual layout: one for each instance.
var processes = []string{"--processes", "--no-restart"}

// server is `henge up` on its default settings, with a Go client that never retries.
type server struct {
	*client.Client
	b         *testing.B
	host, dir string
	// wrapper is the command that henge runs under, and layout the flags for its processes.
	wrapper, layout []string
	process         *program.Process
}

func startServer(b *testing.B, wrapper ...string) *server {
	return startLaidOut(b, processes, wrapper...)
}

func startLaidOut(b *testing.B, layout []string, wrapper ...string) *server {
	s := &server{b: b, host: program.ClaimHost(b), dir: b.TempDir(), wrapper: wrapper, layout: layout}
	s.start()
	s.Client = s.dial(s.host + grpcPort)
	return s
}

func (s *server) start() {
	args := slices.Concat([]string{fmt.Sprint("--data=", memoryCap)}, s.wrapper,
		[]string{program.Henge(s.b), "up", "--pprof", "--host", s.host, "--dir", s.dataDir()}, s.layout)
	s.process = program.StartOther(s.b, "prlimit", s.dir, nil, args...)
	s.process.AwaitReady(s.host + ":7401")
}

func (s *server) dataDir() string { return filepath.Join(s.dir, "data") }

func (s *server) dial(address string) *client.Client {
	c, err := client.Dial([]string{address}, client.WithRetryBudget(0))
	require.NoError(s.b, err)
	s.b.Cleanup(func() { c.Close() })
	return c
}

// dialPatiently returns a client that retries.
func (s *server) dialPatiently() *client.Client {
	c, err := client.Dial([]string{s.host + grpcPort}, client.WithRetryBudget(time.Minute))
	require.NoError(s.b, err)
	return c
}

func (s *server) cql(connections int) *gocql.Session {
	cluster := gocql.NewCluster(s.host + cqlPort)
	cluster.Keyspace, cluster.NumConns = "main", connections
	session, err := cluster.CreateSession()
	require.NoError(s.b, err)
	s.b.Cleanup(session.Close)
	return session
}

// dynamoDB returns a client that never retries, and keeps every connection that it makes.
func (s *server) dynamoDB(address string) *dynamodb.Client {
	transport := &http.Transport{MaxIdleConnsPerHost: mostInFlight}
	s.b.Cleanup(transport.CloseIdleConnections)
	return dynamodb.New(dynamodb.Options{
		BaseEndpoint: new("http://" + address), Region: "us-east-1", Credentials: credentials.NewStaticCredentialsProvider("any", "any", ""),
		HTTPClient: &http.Client{Transport: transport}, Retryer: aws.NopRetryer{},
	})
}

// definition is of a table that every door can serve if it is ordered.
func definition(name string, mode hengev1.Mode) *hengev1.Table {
	return &hengev1.Table{
		Name: name, Mode: mode, Open: true, PartitionKey: []string{"p"}, ClusteringKey: []*hengev1.ClusteringColumn{{Name: "c"}},
		Columns: []*hengev1.Column{{Name: "p", Type: "bigint"}, {Name: "c", Type: "bigint"}, {Name: "n", Type: "bigint"}, {Name: "v", Type: "blob"}},
	}
}

func (s *server) tryCreate(table *hengev1.Table) error {
	return errorOf(s.Schema().CreateTable(s.b.Context(), &hengev1.CreateTableRequest{Table: table}))
}

func (s *server) create(tables ...*hengev1.Table) {
	for _, table := range tables {
		require.NoError(s.b, s.tryCreate(table))
	}
}

func errorOf[T any](_ T, err error) error { return err }

func partition(p int) client.Columns { return client.Columns{"p": client.Bigint(int64(p))} }

func key(p, c int) client.Columns { return with(partition(p), "c", client.Bigint(int64(c))) }

func with(row client.Columns, column string, v *hengev1.Value) client.Columns {
	row = maps.Clone(row)
	row[column] = v
	return row
}

// fill writes the rows from first to before end of a partition, each with n equal to its c.
func (s *server) fill(table string, p, first, end, valueBytes int) {
	patient := s.dialPatiently()
	defer patient.Close()
	perBatch := min(500, 1+(1<<20)/(valueBytes+1))
	inParallel(s.b, 4, (end-first+perBatch-1)/perBatch, func(i int) error {
		batch := &hengev1.BatchWriteRequest{}
		for c := first + i*perBatch; c < min(first+(i+1)*perBatch, end); c++ {
			row := with(with(key(p, c), "n", client.Bigint(int64(c))), "v", client.Blob(noise(valueBytes)))
			batch.Writes = append(batch.Writes, &hengev1.Write{Kind: &hengev1.Write_Put{Put: &hengev1.PutRequest{Table: table, Row: row}}})
		}
		failures, err := patient.BatchWrite(s.b.Context(), batch)
		if len(failures) > 0 {
			return fmt.Errorf("%d writes failed: %v", len(failures), failures[0])
		}
		return err
	})
}
