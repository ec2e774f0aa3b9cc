package cql_test

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/cluster"
)

func TestProtocolTracesCanBeReadFromAnyGateway(t *testing.T) {
	const text, traceID = "INSERT INTO main.t (k, v) VALUES (1, 'a')", "0af7651916cd43dd8448eb211c80319c"
	c, conn := startTable(t, cluster.Options{Gateways: 2})
	session := openSession(t, c.CQLAddress(1), func(config *gocql.ClusterConfig) {
		config.HostFilter = gocql.HostFilterFunc(func(host *gocql.HostInfo) bool { return host.ConnectAddressAndPort() == c.CQLAddress(1) })
	})
	require.ErrorIs(t, session.Query("SELECT duration FROM system_traces.sessions").Scan(new(int)), gocql.ErrNotFound)

	var sampled atomic.Value
	c.Network.Intercept(func(m cluster.Message) {
		if m.From == cluster.GatewayName(0) && m.Request.GetWrite() != nil {
			sampled.Store([]any{m.Trace().TraceID().String(), m.Trace().IsSampled()})
		}
		m.Deliver(m.Done)
	})
	// The caller's own trace is not sampled.
	payload := message{}.short(1).string("traceparent").long("00-" + traceID + "-b7ad6b7169203331-00")
	conn.write(frame{4, 0x02 | 0x04, 1, opQuery, append(payload, conn.query(text)...)}.bytes())
	answer := conn.next()
	require.EqualValues(t, 0x02, answer.flags, "%q", answer.body)
	require.Equal(t, []any{traceID, true}, sampled.Load())
	id := []byte(conn.result(answer)[:16])

	var parameters map[string]string
	var duration int
	require.NoError(t, session.Query("SELECT parameters, duration FROM system_traces.sessions WHERE session_id = ?", id).Scan(&parameters, &duration))
	require.Equal(t, map[string]string{"query": "INSERT INTO main.t (k, v) VALUES (?, ?)", "consistency_level": "ONE"}, parameters)
	require.Positive(t, duration)
	var shown strings.Builder
	gocql.NewTraceWriter(session, &shown).Trace(id)
	require.Regexp(t, `(?s)coordinator: 127.0.0.1.*`+traceID+`.*Parsed.*Ran the statement.*Consumed 0 read units and 1 write units of main.t`, shown.String())

	shown.Reset()
	require.Error(t, session.Query("SELECT v FROM t WHERE k = 1").Consistency(gocql.Three).Trace(gocql.NewTraceWriter(session, &shown)).Exec())
	require.Contains(t, shown.String(), "Failed: error 0x1000, NOT_ENOUGH_NODES")
	require.Equal(t, 3, session.Query("SELECT session_id FROM system_traces.sessions").Iter().NumRows(), "the driver traces PREPARE too")

	c.Advance(25 * time.Hour)
	eventually(t, func() bool {
		return session.Query("SELECT * FROM system_traces.events WHERE session_id = ?", id).Iter().NumRows() == 0
	})
}
