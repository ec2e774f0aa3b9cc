package cql_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"github.com/apache/cassandra-gocql-driver/v2/lz4"
	"github.com/apache/cassandra-gocql-driver/v2/snappy"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/cluster"
)

func TestProtocolStepsADriverDownToAVersionThatItServes(t *testing.T) {
	address := cluster.Start(t, cluster.Options{Nodes: 1, Ranges: 1}).CQLAddress(0)
	for asked, answered := range map[byte]byte{66: 5, 65: 5, 6: 5, 3: 3} {
		conn := dialRaw(t, address, asked)
		answer := conn.ask(opOptions, nil)
		require.Equal(t, 0x80|answered, answer.version)
		conn.refused(answer, gocql.ErrCodeProtocol, fmt.Sprintf("Invalid or unsupported protocol version (%d); supported versions are (4/v4, 5/v5)", asked))
		conn.requireClosed()
	}
	old := dialRaw(t, address, 2)
	old.write([]byte{2, 0, 7, opOptions, 0, 0, 0, 0})
	require.Equal(t, message{0x82, 0, 7, opError}, old.read(4), "version 2 has a shorter header")

	for _, version := range []byte{5, 4} {
		for _, conn := range []*rawConn{dialRaw(t, address, version), startRaw(t, address, version)} {
			answer := conn.ask(opOptions, nil)
			require.Equal(t, []byte{0x80 | version, opSupported}, []byte{answer.version, answer.op})
			require.Contains(t, string(answer.body), "\x00\x02\x00\x044/v4\x00\x045/v5")
		}
	}
}

func TestProtocolCarriesLargeValuesInEveryFraming(t *testing.T) {
	c, conn := startTable(t, cluster.Options{})
	conn.must("CREATE TABLE main.large (k int PRIMARY KEY, v blob, d duration, f vector<float, 2>)")
	noise := make([]byte, 600_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, framing := range []struct {
		version    int
		compressor gocql.Compressor
	}{{4, nil}, {4, lz4.LZ4Compressor{}}, {4, snappy.SnappyCompressor{}}, {5, nil}, {5, lz4.LZ4Compressor{}}} {
		session := openSession(t, c.CQLAddress(0), func(config *gocql.ClusterConfig) {
			config.ProtoVersion, config.Compressor = framing.version, framing.compressor
		})
		for k, blob := range [][]byte{{}, noise[:2000], noise, []byte(strings.Repeat("ab", 300_000))} {
			span, vector := gocql.Duration{Months: 1, Days: 2, Nanoseconds: int64(k)}, []float32{1.5, float32(k)}
			require.NoError(t, session.Query("INSERT INTO large (k, v, d, f) VALUES (?, ?, ?, ?)", k, blob, span, vector).Exec(), "%v", framing)
			var got struct {
				blob   []byte
				span   gocql.Duration
				vector []float32
			}
			require.NoError(t, session.Query("SELECT v, d, f FROM large WHERE k = ?", k).Scan(&got.blob, &got.span, &got.vector), "%v", framing)
			require.True(t, string(blob) == string(got.blob), "%v", framing)
			require.Equal(t, []any{span, vector}, []any{got.span, got.vector})
		}
		session.Close()
	}
}

func TestProtocolAnswersEachOfManyStreamsOnce(t *testing.T) {
	const streams = 2500 // More than a connection runs at once.
	c, setup := startTable(t, cluster.Options{})
	setup.must("INSERT INTO main.t (k) VALUES (0)")
	for _, version := range []byte{4, 5} {
		conn := startRaw(t, c.CQLAddress(0), version)
		ids := conn.prepare("SELECT (int) ? FROM main.t WHERE k = 0")
		var all []byte
		for stream := range streams {
			all = append(all, conn.pack(frame{version, 0, stream, opExecute, conn.atOne(ids, 0x01).short(1).int(4).int(stream)})...)
		}
		go func() { _, _ = conn.socket.Write(all) }()
		answered := map[int]bool{}
		for range streams {
			answer := conn.next()
			body := conn.result(answer)
			last := body[len(body)-4:]
			require.Equal(t, answer.stream, last.takeInt())
			answered[answer.stream] = true
		}
		require.Len(t, answered, streams)
	}
}

func TestProtocolTakesARequestsOwnParameters(t *testing.T) {
	c, _ := startTable(t, cluster.Options{})
	conn := startRaw(t, c.CQLAddress(0), 5)
	insert := func(flags int) message {
		return conn.atOne(message{}.long("INSERT INTO t (k, v) VALUES (:k, :v)"), flags|0x41).short(2).string("k").int(4).int(1).string("v")
	}
	stored := func() string { return string(conn.must("SELECT v FROM main.t")) }

	conn.refused(conn.ask(opQuery, insert(0).long("first")), gocql.ErrCodeInvalid, "No keyspace")
	conn.result(conn.ask(opQuery, insert(0x80).long("first").string("main")))
	conn.refused(conn.ask(opQuery, insert(0x180).long("second").string("main").int(1)), gocql.ErrCodeInvalid, "now_in_seconds")
	conn.refused(conn.ask(opQuery, conn.query("USE absent")), gocql.ErrCodeInvalid, "Keyspace 'absent' does not exist")
	require.Equal(t, message{}.int(3).string("main"), conn.must("USE main"))

	conn.write(conn.pack(frame{5, 0x04, 1, opQuery, append(message{}.short(1).string("any").long("payload"), insert(0).int(-2)...)}))
	conn.result(conn.next())
	require.Contains(t, stored(), "first", "an unset value changes nothing")
	conn.result(conn.ask(opQuery, insert(0).int(-1)))
	require.NotContains(t, stored(), "first")
}

func TestProtocolBatchMixesPreparedStatementsAndText(t *testing.T) {
	_, conn := startTable(t, cluster.Options{})
	batch := func(id message, text string) frame {
		body := append(append(message{0}.short(2), 1), id...).short(1).long("bound")
		return conn.ask(opBatch, conn.atOne(append(body, 0).long(text).short(0), 0))
	}
	id, unknown := conn.prepare("INSERT INTO main.t (k, v) VALUES (1, ?)"), message{}.string("sixteen bytes...")
	require.Equal(t, unknown, conn.refused(batch(unknown, "DELETE FROM main.t WHERE k = 3"), gocql.ErrCodeUnprepared, "not found"))
	conn.refused(batch(id, "SELECT * FROM main.t"), gocql.ErrCodeInvalid, "Invalid statement in batch")
	require.NotContains(t, string(conn.must("SELECT v FROM main.t")), "bound")
	conn.result(batch(id, "INSERT INTO main.t (k, v) VALUES (2, 'written')"))
	require.Regexp(t, "(?s)bound.*written", string(conn.must("SELECT v FROM main.t WHERE k IN (1, 2)")))
}
