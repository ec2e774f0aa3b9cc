package cql_test

import (
	"testing"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/cluster"
)

const skipMetadata, noMetadata, metadataChanged = 0x02, 0x04, 0x08

func TestProtocolIDsAreTheSameOnEveryGatewayAndAfterARestart(t *testing.T) {
	const qualified, bare = "SELECT v FROM main.t", "SELECT v FROM t"
	c, first := startTable(t, cluster.Options{Gateways: 2, Relays: true})
	first.must("CREATE KEYSPACE other WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}")
	first.must("CREATE TABLE other.t (k int PRIMARY KEY, v text)")
	first.must("USE main")
	second := startRaw(t, c.CQLAddress(1), 4)
	second.must("USE other")
	id := first.prepare(qualified)
	require.Equal(t, id, second.prepare(qualified))
	require.NotEqual(t, first.prepare(bare), second.prepare(bare))

	c.KillGateway(0)
	require.NoError(t, c.StartGateway(0))
	again := startRaw(t, c.CQLAddress(0), 4)
	require.Equal(t, id, again.refused(again.ask(opExecute, again.atOne(id, 0)), gocql.ErrCodeUnprepared, "prepare it again"))
	require.Equal(t, id, startRaw(t, c.CQLAddress(0), 4).prepare(qualified))
	again.result(again.ask(opExecute, again.atOne(id, 0)))
}

func TestProtocolHasADriverPrepareAgainWhenTypesChange(t *testing.T) {
	c, conn := startTable(t, cluster.Options{})
	session := openSession(t, c.CQLAddress(0))
	const insert = "INSERT INTO t (k, v) VALUES (1, ?)"
	require.NoError(t, session.Query(insert, "1234").Exec())
	conn.must("DROP TABLE main.t")
	conn.must("CREATE TABLE main.t (k int PRIMARY KEY, v int)")

	// As text these four bytes would pass for another int.
	require.NoError(t, session.Query(insert, "1234").Exec())
	var stored int
	require.NoError(t, session.Query("SELECT v FROM t").Scan(&stored))
	require.Equal(t, 1234, stored)
}

func TestProtocolLeavesOutColumnsOnlyIfTheDriverHasThem(t *testing.T) {
	c, v4 := startTable(t, cluster.Options{})
	v5 := startRaw(t, c.CQLAddress(0), 5)
	execute := func(conn *rawConn, ids message, flags int) (metadata, columns int, rest message) {
		body := conn.result(conn.ask(opExecute, conn.atOne(ids, flags)))[4:]
		metadata, columns = body.takeInt()&(noMetadata|metadataChanged), body.takeInt()
		return metadata, columns, body
	}
	expect := func(conn *rawConn, ids message, flags, metadata, columns int) message {
		t.Helper()
		gotMetadata, gotColumns, rest := execute(conn, ids, flags)
		require.Equal(t, []int{metadata, columns}, []int{gotMetadata, gotColumns})
		return rest
	}
	named, all4, all5 := v4.prepare("SELECT v FROM main.t"), v4.prepare("SELECT * FROM main.t"), v5.prepare("SELECT * FROM main.t")
	expect(v4, named, skipMetadata, noMetadata, 1)
	expect(v4, named, 0, 0, 1)
	expect(v4, all4, skipMetadata, 0, 2)
	expect(v5, all5, skipMetadata, noMetadata, 2)

	v4.must("ALTER TABLE main.t ADD w int")
	expect(v4, named, skipMetadata, noMetadata, 1)
	expect(v4, all4, skipMetadata, 0, 3)
	rest := expect(v5, all5, skipMetadata, metadataChanged, 3)
	renewed := message{}.string(all5.takeString()).string(rest.takeString())
	expect(v5, renewed, skipMetadata, noMetadata, 3)
	require.Equal(t, renewed, v5.prepare("SELECT * FROM main.t"))
}
