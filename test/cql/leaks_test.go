package cql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/cql/wire"
)

// allowed has statements on @ that must work for a user with the columns shown, tag and s of her own rows, and their rows.
var allowed = [][2]string{
	{"INSERT INTO @ (owner, c, shown) VALUES ('ada', 1, 'one')", ""},
	{"SELECT c, shown, s FROM @ WHERE owner = 'ada' ORDER BY c DESC", "2 | 'two' | 'both'\n1 | 'one' | 'both'"},
	{"SELECT count(*), max(shown) FROM @ WHERE owner = 'ada' GROUP BY owner", "2 | 'two'"},
	{"SELECT count(*) FROM @ WHERE owner IN ('ada') AND shown > 'p' ALLOW FILTERING", "1"},
	{"SELECT c FROM @ WHERE owner = 'ada' AND tag = 7", "2"},
	{"SELECT DISTINCT s FROM @ WHERE owner = 'ada'", "'both'"},
	{"SELECT token(owner) - token(owner), writetime(shown) - writetime(shown), ttl(shown) FROM @ WHERE owner = 'ada' LIMIT 1", "0 | 0 | null"},
	{"SELECT JSON shown FROM @ WHERE owner = 'ada' PER PARTITION LIMIT 1", `'{"shown": "one"}'`},
	{"UPDATE @ SET shown = 'x' WHERE owner = 'ada' AND c = 1 IF shown = 'no'", "false | 'one'"},
	{"INSERT INTO @ (owner, c, shown) VALUES ('ada', 1, 'x') IF NOT EXISTS", "false | 'ada' | 1 | null | 'one' | null"},
	{"BEGIN BATCH UPDATE @ SET s = 'x' WHERE owner = 'ada' IF s = 'no' APPLY BATCH", "false | 'ada' | 1 | 'both'"},
	{"BEGIN BATCH UPDATE @ SET s = 'x' WHERE owner = 'Ada' IF s = 'no' APPLY BATCH", "false | 'Ada' | 2 | 'both'"},
}

var forbidden = []string{
	"SELECT * FROM @ WHERE owner = 'ada'", "SELECT JSON * FROM @ WHERE owner = 'ada'", "SELECT hid FROM @ WHERE owner = 'ada'", "SELECT DISTINCT hs FROM @ WHERE owner = 'ada'",
	"SELECT count(hid) FROM @ WHERE owner = 'ada'", "SELECT writetime(hid) FROM @ WHERE owner = 'ada'", "SELECT ttl(hs) FROM @ WHERE owner = 'ada'",
	"SELECT blob_as_int(text_as_blob(hid)) FROM @ WHERE owner = 'ada'", "SELECT l FROM @ WHERE owner = 'ada'", "SELECT collection_count(l) FROM @ WHERE owner = 'ada'",
	"SELECT c FROM @ WHERE owner = 'ada' AND hid = 'MARKER-1'", "SELECT c FROM @ WHERE owner = 'ada' AND hs > 'M' ALLOW FILTERING", "SELECT c FROM @ WHERE hid = 'MARKER-1'",
	"SELECT c FROM @ WHERE owner = 'bob'", "SELECT count(*) FROM @ WHERE owner IN ('ada', 'bob')", "SELECT count(*) FROM @", "SELECT DISTINCT owner FROM @",
	"SELECT c FROM @ WHERE tag = 7", "SELECT c FROM @ WHERE token(owner) = token('ada')",
	"UPDATE @ SET shown = 'one' WHERE owner = 'ada' AND c = 1 IF hid = 'MARKER-1'", "UPDATE @ SET s = 'both' WHERE owner = 'ada' IF hs != null",
	"UPDATE @ SET l[1] = 1 WHERE owner = 'ada' AND c = 1", "DELETE l[1] FROM @ WHERE owner = 'ada' AND c = 1", "DELETE FROM @ WHERE owner = 'ada' AND c = 1",
	"INSERT INTO @ (owner, c) VALUES ('bob', 1) IF NOT EXISTS", `INSERT INTO @ JSON '{"owner": "ada", "c": 1}'`,
	"BEGIN UNLOGGED BATCH UPDATE @ SET shown = 'x' WHERE owner = 'ada' AND c = 1; UPDATE @ SET shown = 'x' WHERE owner = 'bob' AND c = 1 APPLY BATCH",
}

func TestWhatIsForbiddenCannotBeLearned(t *testing.T) {
	g := guard(t)
	for _, mode := range []string{"tunable", "ordered"} {
		g.probeRows("main."+mode, mode)
	}
	g.probeSchema()
	g.probeTraces()

	prepared, err := g.admin.Prepare("SELECT c FROM main.ordered WHERE hid = 'MARKER-1'")
	require.NoError(t, err)
	answer, err := g.ada.Run(wire.Statement{ID: prepared.ID}, wire.Options{})
	require.NoError(t, err)
	require.Contains(t, answer.Message, "not found on this gateway", "whoever guesses a statement, and so its id, must not learn that another has prepared it")
}

func (g guarded) probeRows(table, mode string) {
	t, raw := g.t, g.raw("ada")
	on := func(text string) string { return strings.ReplaceAll(text, "@", table) }
	run := func(statements ...string) {
		for _, text := range statements {
			g.admin.run(on(text))
		}
	}
	run("CREATE TABLE @ (owner text, c int, shown text, tag int, hid text, l list<int>, s text static, hs text static, PRIMARY KEY (owner, c)) WITH mode = '"+mode+"'",
		"CREATE INDEX ON @ (hid)", "CREATE INDEX ON @ (tag)",
		"GRANT SELECT (shown, tag, s), MODIFY (shown, s, l) ON @ TO ada WHERE owner = CURRENT_USER OR owner = 'Ada'",
		"INSERT INTO @ (owner, c, shown, tag, s) VALUES ('ada', 2, 'two', 7, 'both')",
		"UPDATE @ SET shown = 'not inserted', s = 'both' WHERE owner = 'Ada' AND c = 1", "INSERT INTO @ (owner, c) VALUES ('Ada', 2)")
	refused := forbidden
	if mode == "ordered" {
		run("CREATE MATERIALIZED VIEW @_by_hid AS SELECT owner, c, hid, shown FROM @ WHERE owner IS NOT NULL AND c IS NOT NULL AND hid IS NOT NULL PRIMARY KEY (owner, hid, c)")
		refused = append([]string{"SELECT c FROM @_by_hid WHERE owner = 'ada'"}, refused...)
	}
	eventually(t, func() bool { return strings.Count(g.admin.run(`SELECT index_name FROM system."IndexInfo"`), mode) == 2 })

	// answers returns whole frames, with their paging states.
	answers := func(hidden ...string) (all []string) {
		run(hidden...)
		ask := func(text string) frame {
			answer := raw.ask(opQuery, raw.atOne(message{}.long(on(text)), 0x04).int(1))
			require.NotContains(t, string(answer.body), "MARKER", text)
			all = append(all, fmt.Sprintf("%s: %q", text, answer.bytes()))
			return answer
		}
		for _, text := range refused {
			t.Log(text)
			raw.refused(ask(text), unauthorized, "lacks")
		}
		for _, a := range allowed {
			raw.result(ask(a[0]))
			require.Equal(t, a[1], g.ada.run(on(a[0])), a[0])
		}
		return all
	}
	run(allowed[0][0])
	require.Equal(t,
		answers("UPDATE @ SET hid = 'MARKER-1', hs = 'MARKER-1' WHERE owner = 'ada' AND c = 1"),
		answers("UPDATE @ USING TTL 9999 SET hid = 'MARKER-22', hs = null, l = [1, 2] WHERE owner = 'ada' AND c IN (1, 2)", "INSERT INTO @ (owner, c, shown, tag) VALUES ('bob', 1, 'MARKER', 7)"))
}

func (g guarded) probeSchema() {
	t, listener := g.t, g.raw("ada")
	require.EqualValues(t, opReady, listener.ask(opRegister, message{}.short(1).string("SCHEMA_CHANGE")).op)
	answers := func() (all []string) {
		for _, text := range []string{
			"SELECT * FROM system_schema.keyspaces", "SELECT * FROM system_schema.tables", "SELECT * FROM system_schema.columns", "SELECT * FROM system_schema.types",
			"SELECT * FROM system_schema.indexes", "SELECT * FROM system_schema.views", "SELECT * FROM system.size_estimates", `SELECT * FROM system."IndexInfo"`,
			"SELECT * FROM system.built_views", "DESCRIBE FULL SCHEMA", "DESCRIBE main", "DESCRIBE veiled", "DESCRIBE main.veiled", "DESCRIBE INDEX main.veiled_v", "USE veiled",
			"SELECT nonsense FROM main.veiled", "SELECT * FROM veiled.t", "INSERT INTO main.veiled (k) VALUES ('wrong')", "TRUNCATE main.veiled",
			"CREATE KEYSPACE IF NOT EXISTS veiled" + oneReplica, "CREATE TABLE main.veiled (k int PRIMARY KEY)", "CREATE TYPE veiled.u (a int)",
			"ALTER TABLE IF EXISTS main.veiled ADD v int", "DROP TABLE IF EXISTS main.veiled", "DROP INDEX IF EXISTS main.veiled_v", "DROP KEYSPACE IF EXISTS veiled",
			"DROP MATERIALIZED VIEW IF EXISTS main.veiled", "GRANT SELECT ON main.veiled TO ada WHERE k = 'wrong'", "LIST ALL ON KEYSPACE veiled OF ada",
		} {
			answer, err := g.ada.Query(text)
			require.NoError(t, err)
			all = append(all, text+": "+answer.String())
		}
		return all
	}
	const version = "SELECT schema_version FROM system.local"
	before, versionBefore := answers(), g.ada.run(version)
	g.admin.run("CREATE KEYSPACE veiled"+oneReplica, "CREATE TYPE veiled.u (a int)", "CREATE TABLE veiled.t (k int PRIMARY KEY)",
		"CREATE TABLE main.veiled (k int PRIMARY KEY, v int)", "CREATE INDEX veiled_v ON main.veiled (v)", "INSERT INTO main.ordered (owner, c) VALUES ('eve', 1)")
	require.Equal(t, before, answers())
	require.Equal(t, g.ada.run(version), g.admin.run(version))
	require.NotEqual(t, versionBefore, g.admin.run(version))

	g.admin.run("ALTER TABLE main.tunable ADD more int")
	listener.requireEvent("SCHEMA_CHANGE UPDATED TABLE main tunable")
	g.admin.run("GRANT DESCRIBE ON main.veiled TO ada")
	listener.requireEvent("SCHEMA_CHANGE CREATED TABLE main veiled")
	g.admin.run("DROP TABLE main.veiled")
	listener.requireEvent("SCHEMA_CHANGE DROPPED TABLE main veiled")
}

func (g guarded) probeTraces() {
	t := g.t
	trace := func(conn *rawConn, op byte, body message) string {
		conn.write(frame{4, 0x02, 1, op, body}.bytes())
		answer := conn.next()
		require.EqualValues(t, 0x02, answer.flags, "%q", answer.body)
		return fmt.Sprintf("%x-%x-%x-%x-%x", []byte(answer.body[:4]), []byte(answer.body[4:6]), []byte(answer.body[6:8]), []byte(answer.body[8:10]), []byte(answer.body[10:16]))
	}
	admin, ada := g.raw("admin"), g.raw("ada")
	var his string
	for _, text := range []string{
		"INSERT INTO main.tunable (owner, c, hid) VALUES ('MARKER', 987654321, $$MARKER$$) -- MARKER", "SELECT c FROM main.tunable WHERE owner = 'a' AND c = 'MARKER'",
		`INSERT INTO main.tunable (owner, c) VALUES ("MARKER", 1)`, "CREATE ROLE r WITH PASSWORD = 'MARKER'", "CREATE ROLE r WITH PASSWORD = MARKER",
	} {
		his = trace(admin, opQuery, admin.query(text))
	}
	trace(admin, opExecute, admin.atOne(admin.prepare("SELECT c FROM main.tunable WHERE owner = 'MARKER' AND c = ?"), 0x01).short(1).long("MARKER"))
	hers := trace(ada, opQuery, ada.query("SELECT shown FROM main.tunable WHERE owner = 'ada'"))

	stored := g.admin.run("SELECT * FROM system_henge.cql_traces")
	require.Contains(t, stored, "(owner, c, hid) VALUES (?, ?, ?)")
	require.NotRegexp(t, "(?i)MARKER|987654321", stored)
	require.Len(t, strings.Fields(g.admin.run("SELECT session_id FROM system_traces.sessions")), 7)
	require.Equal(t, hers, g.ada.run("SELECT session_id FROM system_traces.sessions"))
	require.NotContains(t, g.ada.run("SELECT activity FROM system_traces.events WHERE session_id = "+hers), "Consumed")
	require.NotEmpty(t, g.ada.run("SELECT activity FROM system_traces.events WHERE session_id = "+hers))
	require.Empty(t, g.ada.run("SELECT activity FROM system_traces.events WHERE session_id = "+his))
	g.admin.run("GRANT SELECT ON KEYSPACE system_henge TO ada", "GRANT SELECT (request) ON system_henge.cql_traces TO ada")
	g.ada.refuses("SELECT request FROM system_henge.cql_traces", unauthorized, "lacks")
}
