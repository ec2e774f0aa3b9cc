package cql_test

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

func as[E error](t *testing.T, err error) E {
	t.Helper()
	found, ok := errors.AsType[E](err)
	require.True(t, ok, "%T: %[1]v", err)
	return found
}

// requireLevels takes the replicas that each level lacks and finds, or nothing where it is met.
func requireLevels(t *testing.T, session *gocql.Session, levels map[gocql.Consistency][]int) {
	t.Helper()
	for level, counts := range levels {
		for _, text := range []string{"INSERT INTO t (k, v) VALUES (1, 'a')", "SELECT v FROM t WHERE k = 1"} {
			if level == gocql.Any && text[0] == 'S' {
				require.ErrorAs(t, session.Query(text).Consistency(level).Exec(), new(*gocql.RequestErrInvalid))
				continue
			}
			// Until the coordinator has noticed that a node is gone, the outcome is another.
			eventually(t, func() bool {
				err := session.Query(text).Consistency(level).Exec()
				got, unavailable := errors.AsType[*gocql.RequestErrUnavailable](err)
				if counts == nil {
					return err == nil
				}
				require.Error(t, err, "%s at %s", text, level)
				return unavailable && got.Consistency == level && got.Required == counts[0] && got.Alive == counts[1]
			})
		}
	}
}

func TestProtocolLevelsNeedCassandrasCounts(t *testing.T) {
	c, _ := startTable(t, cluster.Options{Nodes: 3})
	session := openSession(t, c.CQLAddress(0))
	serial := func(level gocql.Consistency) error {
		return session.Query("SELECT v FROM t WHERE k = 1").Consistency(level).Exec()
	}
	requireLevels(t, session, map[gocql.Consistency][]int{gocql.Three: nil, gocql.All: nil})

	c.Nodes[2].Stop()
	requireLevels(t, session, map[gocql.Consistency][]int{
		gocql.Two: nil, gocql.Quorum: nil, gocql.LocalQuorum: nil, gocql.EachQuorum: nil, gocql.Three: {3, 2}, gocql.All: {3, 2},
	})
	eventually(t, func() bool { return serial(gocql.Serial) == nil && serial(gocql.LocalSerial) == nil })

	c.Nodes[1].Stop()
	requireLevels(t, session, map[gocql.Consistency][]int{
		gocql.Any: nil, gocql.One: nil, gocql.LocalOne: nil, gocql.Two: {2, 1}, gocql.Quorum: {2, 1}, gocql.LocalQuorum: {2, 1}, gocql.EachQuorum: {2, 1},
	})
}

func TestProtocolLocalLevelsMeanTheGatewaysDatacenter(t *testing.T) {
	c, _ := startTable(t, cluster.Options{Nodes: 2, Datacenters: 2})
	session := openSession(t, c.CQLAddress(0))
	requireLevels(t, session, map[gocql.Consistency][]int{gocql.EachQuorum: nil, gocql.Three: {3, 2}})
	c.Nodes[1].Stop()
	requireLevels(t, session, map[gocql.Consistency][]int{gocql.LocalOne: nil, gocql.LocalQuorum: nil, gocql.Quorum: {2, 1}, gocql.EachQuorum: {1, 0}})
}

func TestProtocolTellsAnUnknownOutcomeFromAFailure(t *testing.T) {
	c, conn := startTable(t, cluster.Options{})
	conn.must("CREATE TABLE main.counts (k int PRIMARY KEY, n counter)")
	// Requests for rows are carried out, and then answered with this.
	var answer atomic.Pointer[fault.Error]
	c.Network.Intercept(func(m cluster.Message) {
		m.Deliver(func(response *clusterv1.Response, err error) {
			if forced := answer.Load(); forced != nil && m.From == cluster.GatewayName(0) && m.Request.GetResolveTable() == nil && m.Request.GetDescribeSchema() == nil {
				response, err = nil, forced
			}
			m.Done(response, err)
		})
	})
	const increment, read = "UPDATE counts SET n = n + 1 WHERE k = 1", "SELECT n FROM counts WHERE k = 1"
	for i, version := range []int{4, 5} {
		session := openSession(t, c.CQLAddress(0), func(config *gocql.ClusterConfig) { config.ProtoVersion = version })
		answer.Store(cluster.ErrLost)
		for text, write := range map[string]string{
			"INSERT INTO t (k) VALUES (1)":               "SIMPLE",
			"INSERT INTO t (k) VALUES (2) IF NOT EXISTS": "CAS",
			increment: "COUNTER",
			"BEGIN UNLOGGED BATCH INSERT INTO t (k) VALUES (3); INSERT INTO t (k) VALUES (4); APPLY BATCH": "UNLOGGED_BATCH",
			"BEGIN BATCH INSERT INTO t (k) VALUES (3); INSERT INTO t (k) VALUES (4); APPLY BATCH":          "BATCH",
		} {
			got := as[*gocql.RequestErrWriteTimeout](t, session.Query(text).Exec())
			require.Equal(t, []any{write, gocql.Quorum, 0}, []any{got.WriteType, got.Consistency, got.Received}, text)
		}

		answer.Store(fault.New(fault.Timeout, "too late"))
		require.Equal(t, gocql.One, as[*gocql.RequestErrReadTimeout](t, session.Query(read).Consistency(gocql.One).Exec()).Consistency)
		answer.Store(fault.New(fault.Corrupt, "damaged"))
		require.Equal(t, 1, as[*gocql.RequestErrReadFailure](t, session.Query(read).Exec()).NumFailures)
		answer.Store(fault.New(fault.DiskFull, "full"))
		failed := as[*gocql.RequestErrWriteFailure](t, session.Query("DELETE FROM t WHERE k = 1").Exec())
		require.Equal(t, []any{"SIMPLE", 1}, []any{failed.WriteType, failed.NumFailures})

		answer.Store(nil)
		var count int
		require.NoError(t, session.Query(read).Scan(&count))
		require.Equal(t, i+1, count)
		exists := as[*gocql.RequestErrAlreadyExists](t, session.Query("CREATE TABLE t (k int PRIMARY KEY)").Exec())
		require.Equal(t, "main.t", exists.Keyspace+"."+exists.Table)
		require.Equal(t, []string{"int", "int"}, as[*gocql.RequestErrFunctionFailure](t, session.Query("SELECT k / (int) 0 FROM t").Exec()).ArgTypes)
	}
}

func TestProtocolRequestsAreMeteredAndThrottled(t *testing.T) {
	c, conn := startTable(t, cluster.Options{Meterings: 1})
	write := conn.query("INSERT INTO main.t (k, v) VALUES (1, '" + strings.Repeat("x", 240_000) + "')")
	conn.result(conn.ask(opQuery, write))
	conn.must("SELECT v FROM main.t WHERE k = 1")
	session := openSession(t, c.CQLAddress(0))
	eventually(t, func() bool {
		var reads, writes int
		err := session.Query("SELECT read_halves, write_halves FROM system_henge.usage WHERE table_name = 't' AND read_halves > 0 AND write_halves > 0 ALLOW FILTERING").Scan(&reads, &writes)
		return err == nil && reads == 59 && writes == 2*235
	})

	rates := &hengev1.Capacity_Provisioned{Provisioned: &hengev1.Rates{ReadUnits: 1000, WriteUnits: 1}}
	_, err := c.Client().Capacity().SetCapacity(t.Context(), &hengev1.SetCapacityRequest{Table: "t", Capacity: &hengev1.Capacity{Mode: rates}})
	require.NoError(t, err)
	var answer frame
	eventually(t, func() bool {
		answer = conn.ask(opQuery, write)
		return answer.op == opError
	})
	conn.refused(answer, gocql.ErrCodeOverloaded, "is over its provisioned capacity of 1 write unit a second; retry in")
}
