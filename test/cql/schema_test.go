package cql

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/test/cluster"
	"github.com/hengedb/henge/test/cql/wire"
)

const oneReplica = " WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}"

func doorsOf(t *testing.T, c *cluster.Cluster, gateway int) *bothDoors {
	conn, err := wire.Dial(c.CQLAddress(gateway))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return &bothDoors{c.Client(), t, conn}
}

func (d *bothDoors) definition(keyspace, table string) *hengev1.Table {
	d.t.Helper()
	described, err := d.Schema().DescribeTable(d.t.Context(), &hengev1.DescribeTableRequest{Keyspace: keyspace, Table: table})
	require.NoError(d.t, err)
	return described.Table
}

func TestManyClientsMakeTheSameChangeAtOnce(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t, cluster.Options{Nodes: 1, Gateways: 2, Routers: 2})
	var clients []*bothDoors
	for i := range 8 {
		clients = append(clients, doorsOf(t, c, i%2))
	}
	for _, statement := range []string{
		"CREATE KEYSPACE IF NOT EXISTS k" + oneReplica,
		"CREATE TYPE IF NOT EXISTS k.u (a int)",
		"ALTER TYPE k.u ADD IF NOT EXISTS b int",
		"CREATE TABLE IF NOT EXISTS k.t (k int PRIMARY KEY, v int, u frozen<u>) WITH mode = 'ordered'",
		"ALTER TABLE k.t ADD IF NOT EXISTS w int",
		"CREATE INDEX IF NOT EXISTS ON k.t (v)",
		"CREATE MATERIALIZED VIEW IF NOT EXISTS k.m AS SELECT * FROM t WHERE k IS NOT NULL AND v IS NOT NULL PRIMARY KEY (v, k)",
		"DROP MATERIALIZED VIEW IF EXISTS k.m",
		"DROP INDEX IF EXISTS k.t_v_idx",
		"ALTER TABLE k.t DROP IF EXISTS w",
		"DROP TABLE IF EXISTS k.t",
		"DROP TYPE IF EXISTS k.u",
		"DROP KEYSPACE IF EXISTS k",
	} {
		var sending errgroup.Group
		var changes atomic.Int32
		for _, d := range clients {
			sending.Go(func() error {
				answer, err := d.conn.Must(statement)
				if answer.Subject != "" {
					changes.Add(1)
				}
				return err
			})
		}
		require.NoError(t, sending.Wait(), statement)
		require.Positive(t, changes.Load(), statement)
		require.Equal(t, []string{"void"}, clients[0].run(statement))
	}
}

func TestStrategiesBecomeTheReplicationThatThereAreNodesFor(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t, cluster.Options{Nodes: 6, Datacenters: 2})
	d, first, second := doorsOf(t, c, 0), c.Datacenter(0), c.Datacenter(1)
	check := func(statement, options string, want map[string]uint32) {
		t.Helper()
		d.run(statement + " WITH replication = {" + options + "}")
		described, err := d.Schema().DescribeKeyspace(t.Context(), &hengev1.DescribeKeyspaceRequest{Name: strings.Fields(statement)[2]})
		require.NoError(t, err)
		require.Equal(t, want, described.Keyspace.Replication)
	}
	const simple, each = "'class': 'SimpleStrategy', ", "'class': 'NetworkTopologyStrategy', "
	check("CREATE KEYSPACE a", simple+"'replication_factor': 3", map[string]uint32{first: 2, second: 1})
	check("CREATE KEYSPACE b", each+"'replication_factor': 5, '"+second+"': 1", map[string]uint32{first: 3, second: 1})
	require.Contains(t, d.run("DESCRIBE ONLY KEYSPACE b")[1], "''"+first+"'': ''3''", "what is shown is what there is")
	check("ALTER KEYSPACE a", simple+"'replication_factor': 9", map[string]uint32{first: 3, second: 3})
	check("ALTER KEYSPACE b", each+"'"+first+"': 2", map[string]uint32{first: 2})
	d.refuses("ALTER KEYSPACE b WITH replication = {"+each+"'mars': 1}", first+", "+second)
	d.refuses("CREATE KEYSPACE c WITH replication = {"+simple+"'replication_factor': 0}", "needs a replica")
}

func TestATableHasTheModeOfItsStatementOrElseOfItsKeyspace(t *testing.T) {
	d := openBothDoors(t)
	d.run("CREATE KEYSPACE k"+oneReplica, "USE k",
		"CREATE TABLE plain (k int, c int, v int, PRIMARY KEY (k, c)) WITH CLUSTERING ORDER BY (c DESC)",
		"CREATE TABLE asked (k int PRIMARY KEY) WITH mode = 'ordered'",
		"CREATE TABLE tally (k int PRIMARY KEY, n counter)",
		"ALTER KEYSPACE k WITH mode = 'ordered'",
		"CREATE TABLE later (k int PRIMARY KEY)",
		"CREATE TABLE loose (k int PRIMARY KEY) WITH mode = 'tunable'")
	for table, mode := range map[string]string{"plain": "TUNABLE", "asked": "ORDERED", "tally": "ORDERED", "later": "ORDERED", "loose": "TUNABLE"} {
		require.Equal(t, "MODE_"+mode, d.definition("k", table).Mode.String(), table)
	}
	d.refuses("ALTER TABLE plain WITH mode = 'ordered'", "fixed")
	d.refuses("CREATE TABLE bad (k int PRIMARY KEY) WITH mode = 'sorted'", "'ordered' or 'tunable'")
	d.refuses("CREATE TABLE bad (k int PRIMARY KEY, n counter) WITH mode = 'tunable'", "always ordered")

	const view = "CREATE MATERIALIZED VIEW m AS SELECT * FROM %s WHERE k IS NOT NULL AND c IS NOT NULL PRIMARY KEY (c, k)"
	_, advice, _ := strings.Cut(d.ask(fmt.Sprintf(view, "plain"), 0).Message, "copy the rows: ")
	d.run(advice, fmt.Sprintf(view, "plain_ordered"))
	require.True(t, d.definition("k", "plain_ordered").ClusteringKey[0].Descending)
}

func TestWhatHengeWouldNotDoIsRefusedByName(t *testing.T) {
	d := openBothDoors(t)
	d.run("CREATE TABLE t (k int PRIMARY KEY, v text, e vector<float, 2>)")
	for statement, because := range map[string]string{
		"CREATE TABLE bad (k int PRIMARY KEY, v int) WITH COMPACT STORAGE":                                "COMPACT STORAGE",
		"CREATE TABLE bad (k int PRIMARY KEY, v int MASKED WITH DEFAULT)":                                 "no masked columns",
		"ALTER TABLE t ALTER v MASKED WITH mask_null()":                                                   "no masked columns",
		"ALTER TABLE t WITH cdc = true":                                                                   "change stream",
		"CREATE INDEX ON t (e) USING 'sai'":                                                               "no vector search",
		"CREATE INDEX ON t (v) USING 'sai' WITH OPTIONS = {'case_sensitive': false}":                      "match text exactly",
		"CREATE CUSTOM INDEX ON t (v) USING 'org.apache.cassandra.index.sasi.SASIIndex'":                  "no SASI",
		"CREATE OR REPLACE FUNCTION f (a int) CALLED ON NULL INPUT RETURNS int LANGUAGE java AS $$ a; $$": "no user-defined functions",
		"CREATE AGGREGATE a (int) SFUNC f STYPE int":                                                      "aggregates",
		"CREATE TRIGGER g ON t USING 'Audit'":                                                             "triggers",
		"TRUNCATE system_henge.usage":                                                                     "not user-modifiable",
	} {
		d.refuses(statement, because)
	}
}

func TestDeletionProtectionHoldsThroughCQL(t *testing.T) {
	d, protect := openBothDoors(t), true
	d.run("CREATE KEYSPACE k"+oneReplica, "USE k", "CREATE TABLE a (k int PRIMARY KEY)", "CREATE TABLE b (k int PRIMARY KEY)", "INSERT INTO a (k) VALUES (1)")
	_, err := d.Schema().AlterTable(t.Context(), &hengev1.AlterTableRequest{Keyspace: "k", Table: "b", DeletionProtection: &protect})
	require.NoError(t, err)
	for _, statement := range []string{"DROP KEYSPACE k", "DROP TABLE b", "TRUNCATE b"} {
		d.refuses(statement, "deletion protection")
	}
	require.Len(t, d.ask("SELECT * FROM a", 0).Rows, 1)
}

func TestMoreTablesThanOneChangeTakesFollowTheirType(t *testing.T) {
	d := openBothDoors(t)
	d.run("CREATE TYPE inside (a int)", "CREATE TYPE outside (i frozen<inside>)")
	const tables = 130
	for i := range tables {
		d.run(fmt.Sprintf("CREATE TABLE t%d (k int PRIMARY KEY, o outside)", i))
	}
	d.run("ALTER TYPE inside ADD b text")
	for i := range tables {
		require.Contains(t, d.definition("main", fmt.Sprint("t", i)).Columns[1].Type, "<a int, b text>")
	}
}

func TestAPreparedSchemaStatementRunsAgainstTheSchemaOfItsTime(t *testing.T) {
	d := openBothDoors(t)
	prepared, err := d.conn.Prepare("ALTER TABLE t DROP IF EXISTS v USING TIMESTAMP 5")
	require.NoError(t, err)
	execute := func() string {
		answer, err := d.conn.Run(wire.Statement{ID: prepared.ID}, wire.Options{})
		require.NoError(t, err)
		return answer.Lines()[0]
	}
	require.Equal(t, "error 0x2200 invalid", execute())
	d.run("CREATE TABLE t (k int PRIMARY KEY, v int)")
	require.Equal(t, "schema UPDATED TABLE main.t", execute())
	require.Equal(t, "void", execute())
}

func TestAnIndexFindsEqualValuesHoweverTheyWereWritten(t *testing.T) {
	d := openBothDoors(t)
	for _, mode := range []string{"tunable", "ordered"} {
		d.run("CREATE KEYSPACE "+mode+oneReplica+" AND mode = '"+mode+"'", "USE "+mode, "CREATE TYPE grows (a int)",
			"CREATE TABLE t (k int PRIMARY KEY, g frozen<grows>, d decimal)", "CREATE INDEX ON t (g)", "CREATE INDEX ON t (d)")
		require.NoError(t, d.conn.AwaitBuilds(mode))
		d.run("INSERT INTO t (k, g, d) VALUES (1, {a: 1}, 1.0)", "ALTER TYPE grows ADD b text", "INSERT INTO t (k, g, d) VALUES (2, {a: 1}, 1.00)")
		for _, where := range []string{"g = {a: 1}", "d = 1"} {
			require.Len(t, d.ask("SELECT k FROM t WHERE "+where, 0).Rows, 2, "%s: %s", mode, where)
		}
	}
}
