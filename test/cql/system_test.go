package cql

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/test/cluster"
	"github.com/hengedb/henge/test/cql/wire"
)

// shell is a connection whose statements must succeed.
type shell struct {
	*wire.Conn
	t *testing.T
}

func openShell(t *testing.T, c *cluster.Cluster, gateway int) shell {
	conn, err := wire.Dial(c.CQLAddress(gateway))
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	return shell{conn, t}
}

// column runs statements, and returns the last cell of each row of the last.
func (s shell) column(statements ...string) (cells []string) {
	s.t.Helper()
	for _, text := range statements {
		answer, err := s.Run(wire.Statement{Text: text}, wire.Options{PageSize: 3})
		require.NoError(s.t, err)
		require.NotEqual(s.t, wire.Refused, answer.Kind, "%s\n%s", text, answer)
		cells = nil
		for _, row := range answer.Rows {
			cells = append(cells, string(row[len(row)-1]))
		}
	}
	return cells
}

func TestGatewaysAgreeOnTheSchemaAtOnce(t *testing.T) {
	c := cluster.Start(t, cluster.Options{Nodes: 1, Gateways: 2})
	first, second := openShell(t, c, 0), openShell(t, c, 1)
	require.Eventually(t, func() bool { return len(second.column("SELECT peer FROM system.peers_v2")) == 1 }, cluster.Patience, 10*time.Millisecond)
	require.Equal(t, first.column("SELECT tokens FROM system.local"), second.column("SELECT tokens FROM system.peers_v2"))

	seen := map[string]bool{}
	for _, change := range []string{
		"USE main", "CREATE TYPE point (x int)", "ALTER TYPE point ADD y int", "CREATE TABLE t (k int PRIMARY KEY, v int)",
		"CREATE INDEX ON t (v)", "ALTER KEYSPACE main WITH durable_writes = false", "DROP TABLE t",
	} {
		version := first.column(change, "SELECT schema_version FROM system.local")
		require.Equal(t, version, second.column("SELECT schema_version FROM system.local"), change)
		require.Equal(t, version, second.column("SELECT schema_version FROM system.peers_v2"), change)
		require.False(t, seen[version[0]], change)
		seen[version[0]] = true
	}
}

func TestEstimatesFollowTheRows(t *testing.T) {
	s := openShell(t, cluster.Start(t, cluster.Options{Nodes: 1}), 0)
	s.column("USE main", "CREATE TABLE t (k int, c int, v text, PRIMARY KEY (k, c))", "CREATE TABLE empty (k int PRIMARY KEY)")
	for i := range 60 {
		s.column(fmt.Sprintf("INSERT INTO t (k, c, v) VALUES (%d, %d, '%s')", i%20, i, strings.Repeat("x", 1000)))
	}
	figure := func(name, table string) uint64 {
		cells := s.column(fmt.Sprintf("SELECT %s FROM system.size_estimates WHERE keyspace_name = 'main' AND table_name = '%s'", name, table))
		require.Equal(t, cells, s.column(fmt.Sprintf("SELECT %s FROM system.table_estimates WHERE keyspace_name = 'main' AND table_name = '%s' AND range_type = 'primary'", name, table)))
		return binary.BigEndian.Uint64([]byte(cells[0]))
	}
	require.EqualValues(t, 20, figure("partitions_count", "t"))
	require.InEpsilon(t, 3000, figure("mean_partition_size", "t"), 0.2)
	require.Zero(t, figure("partitions_count", "empty"))
}

func TestEstimatesCountPartitionsThatSeveralNodesHold(t *testing.T) {
	s := openShell(t, cluster.Start(t, cluster.Options{Nodes: 3, Ranges: 1}), 0)
	s.column("USE main", "CREATE TABLE t (k int PRIMARY KEY)", "INSERT INTO t (k) VALUES (1)")
	cells := s.column("SELECT partitions_count FROM system.size_estimates WHERE keyspace_name = 'main' AND table_name = 't'")
	require.EqualValues(t, 1, binary.BigEndian.Uint64([]byte(cells[0])))
}

func TestSystemTablesRefuseWrites(t *testing.T) {
	s := openShell(t, cluster.Start(t, cluster.Options{Nodes: 1}), 0)
	for _, text := range []string{
		"UPDATE system.local SET rack = 'other' WHERE key = 'local'", "DELETE FROM system_schema.tables WHERE keyspace_name = 'main'",
		"BEGIN BATCH INSERT INTO system_virtual_schema.keyspaces (keyspace_name) VALUES ('a') APPLY BATCH",
		"TRUNCATE system.peers", "ALTER TABLE system.local ADD v int", "CREATE INDEX ON system.local (rack)", "DROP KEYSPACE system_traces",
	} {
		answer, err := s.Query(text)
		require.NoError(t, err)
		require.Equal(t, []string{"error 0x2100 unauthorized"}, answer.Lines(), text)
	}
}

func TestDescribedSchemaLoadsAgain(t *testing.T) {
	c := cluster.Start(t, cluster.Options{Nodes: 1})
	s, db := openShell(t, c, 0), c.Client()
	s.column(
		"CREATE KEYSPACE plain WITH replication = {'class': 'NetworkTopologyStrategy', 'datacenter1': 1} AND durable_writes = false",
		"USE plain",
		`CREATE TYPE "Z" ("a""; --" int)`, `CREATE TYPE a (z frozen<"Z">)`,
		`CREATE TABLE tunable (k int, "select" text, s a STATIC, m map<int, text>, PRIMARY KEY (k, "select")) WITH comment = '''; DROP TABLE x; --'`,
		"CREATE INDEX ON tunable (KEYS(m))", "CREATE TABLE tally (k int PRIMARY KEY, n counter)",
		"CREATE TABLE strict (k text PRIMARY KEY, v text) WITH mode = 'ordered' AND default_time_to_live = 5",
		"CREATE MATERIALIZED VIEW by_v AS SELECT * FROM strict WHERE k = 'it''s' AND v IS NOT NULL PRIMARY KEY (v, k) WITH CLUSTERING ORDER BY (k DESC)",
		`CREATE KEYSPACE "Ordered" WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1} AND mode = 'ordered'`,
		`CREATE TABLE "Ordered".strict (k int PRIMARY KEY, v int)`, `CREATE INDEX ON "Ordered".strict (v) USING 'sai'`,
		`CREATE TABLE "Ordered".tunable (k int PRIMARY KEY) WITH mode = 'tunable'`,
	)
	_, err := db.Schema().CreateTable(t.Context(), &hengev1.CreateTableRequest{Table: &hengev1.Table{
		Name: "Other-door.v1", Open: true, PartitionKey: []string{"Id"}, Columns: []*hengev1.Column{{Name: "Id", Type: "number"}, {Name: "anything", Type: "any"}},
	}})
	require.NoError(t, err)

	dump := s.column("DESCRIBE SCHEMA")
	var withMode []string
	for _, statement := range dump {
		if strings.Contains(statement, " mode = ") {
			withMode = append(withMode, strings.Fields(statement)[2])
		}
	}
	require.Equal(t, []string{`main."Other-door.v1"`, `"Ordered"`, `"Ordered".tunable`, "plain.strict"}, withMode)

	for _, form := range []string{"DESCRIBE SCHEMA", "DESCRIBE SCHEMA WITH INTERNALS"} {
		other := openShell(t, cluster.Start(t, cluster.Options{Nodes: 1}), 0)
		other.column(s.column(form)...)
		require.Equal(t, dump, other.column("DESCRIBE SCHEMA"))
	}
	require.Subset(t, s.column("DESCRIBE FULL SCHEMA"), append(dump, s.column("DESCRIBE system.local")...))
	require.Subset(t, s.column("DESCRIBE KEYSPACES"), []string{"main", `"Ordered"`, "plain", "system", "system_schema", "system_traces", "system_virtual_schema"})
}
