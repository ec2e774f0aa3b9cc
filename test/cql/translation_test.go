package cql

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/test/cluster"
	"github.com/hengedb/henge/test/cql/wire"
)

// bothDoors is one node, through CQL in the keyspace main and through gRPC.
type bothDoors struct {
	*client.Client
	t    *testing.T
	conn *wire.Conn
}

func openBothDoors(t *testing.T) *bothDoors {
	t.Parallel()
	c := cluster.Start(t, cluster.Options{Nodes: 1})
	conn, err := wire.Dial(c.CQLAddress(0))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	d := &bothDoors{c.Client(), t, conn}
	d.run("USE main")
	return d
}

func (d *bothDoors) ask(statement string, pageSize int) wire.Answer {
	d.t.Helper()
	answer, err := d.conn.Run(wire.Statement{Text: statement}, wire.Options{PageSize: pageSize})
	require.NoError(d.t, err)
	return answer
}

// run returns the lines of the last answer.
func (d *bothDoors) run(statements ...string) (lines []string) {
	d.t.Helper()
	for _, statement := range statements {
		answer := d.ask(statement, 0)
		require.NotEqual(d.t, wire.Refused, answer.Kind, "%.200s: %s", statement, answer.Message)
		lines = answer.Lines()
	}
	return lines
}

func (d *bothDoors) refuses(statement, because string) {
	d.t.Helper()
	answer := d.ask(statement, 0)
	require.Equal(d.t, wire.Refused, answer.Kind)
	require.Contains(d.t, answer.Message, because)
}

func (d *bothDoors) get(table string, key map[string]*hengev1.Value) map[string]*hengev1.Value {
	response, err := d.Get(d.t.Context(), &hengev1.GetRequest{Table: table, Key: key})
	require.NoError(d.t, err)
	return response.GetColumns()
}

func TestAnOpenTableShowsItsAttributesAsJSON(t *testing.T) {
	d := openBothDoors(t)
	_, err := d.Schema().CreateTable(t.Context(), &hengev1.CreateTableRequest{Table: &hengev1.Table{
		Name: "moons", Open: true, Columns: []*hengev1.Column{{Name: "n", Type: "number"}, {Name: "Extra", Type: "any"}}, PartitionKey: []string{"n"},
	}})
	require.NoError(t, err)
	key := map[string]*hengev1.Value{"n": client.Number("2e2")}
	_, err = d.Put(t.Context(), &hengev1.PutRequest{Table: "moons", Row: map[string]*hengev1.Value{
		"n": key["n"], "Extra": client.Null(), "name": client.Text(`I"o`), "km": client.Number("1821.60"),
	}})
	require.NoError(t, err)
	require.Equal(t, []string{
		"rows (n decimal | Extra text | attributes map<text, text>)",
		`  200 | 'null' | {'km': '1821.6', 'name': '"I\"o"'}`,
	}, d.run("SELECT * FROM moons WHERE n = 200.00"))

	d.run(
		`UPDATE moons SET craters = '{"big": [1, true]}' WHERE n = 200 IF km = '1821.6'`,
		`INSERT INTO moons (n, attributes) VALUES (3, {'km': '9', 'name': '"Europa"'})`,
		"DELETE name FROM moons WHERE n = 200",
	)
	require.Equal(t, `  200 | '{"big": [1, true]}' | null`, d.run("SELECT n, craters, name FROM moons WHERE km > '10' ALLOW FILTERING")[1])
	require.Len(t, d.run("SELECT n FROM moons WHERE token(n) = token(200)"), 2)
	require.Equal(t, "Europa", d.get("moons", map[string]*hengev1.Value{"n": client.Number("3")})["name"].GetText())
	require.Contains(t, d.get("moons", key)["craters"].GetDocument().GetFields(), "big")

	d.refuses("UPDATE moons SET name = 'Io' WHERE n = 3", "double quotes")
	d.refuses("UPDATE moons SET attributes = {} WHERE n = 3", "name one attribute")
	d.refuses("INSERT INTO moons (n) VALUES (1e200)", "magnitude")
}

func TestATableOfCQLIsReadAndWrittenThroughGRPC(t *testing.T) {
	d := openBothDoors(t)
	d.run(
		"CREATE TYPE place (x int, y int)",
		"CREATE TABLE sites (name ascii PRIMARY KEY, at place, near vector<float, 2>, tags set<text>)",
		"INSERT INTO sites (name, at, near, tags) VALUES ('Tycho', {y: 2}, [0.5, 1], {'b', 'a'})",
	)
	row := d.get("sites", map[string]*hengev1.Value{"name": client.Text("Tycho")})
	require.Len(t, row, 4)
	row["name"] = client.Text("Kepler")
	_, err := d.Put(t.Context(), &hengev1.PutRequest{Table: "sites", Row: row})
	require.NoError(t, err)
	require.Equal(t, "  {x: null, y: 2} | [0.5, 1] | {'a', 'b'}", d.run("SELECT at, near, tags FROM sites WHERE name = 'Kepler'")[1])
}

func TestPagesMeanOneTimeThoughTheClockMoves(t *testing.T) {
	d := openBothDoors(t)
	d.run("CREATE TABLE events (p int, at timeuuid, PRIMARY KEY (p, at))")
	for range 5 {
		d.run("INSERT INTO events (p, at) VALUES (1, now())")
	}
	require.Len(t, d.ask("SELECT * FROM events WHERE p = 1 AND at < now()", 1).Rows, 5)
}

func TestLargeRowsComeInShorterPagesAndNotAllAtOnce(t *testing.T) {
	d := openBothDoors(t)
	d.run("CREATE TABLE large (p int, c int, v text, PRIMARY KEY (p, c))")
	for c := range 4 {
		d.run(fmt.Sprintf("INSERT INTO large (p, c, v) VALUES (1, %d, '%s')", c, strings.Repeat("x", limits.RowBytes-100)))
	}
	tenfold := "SELECT v" + strings.Repeat(", v", 9) + " FROM large"
	require.Len(t, d.ask(tenfold, 100).Rows, 4)
	d.refuses(tenfold, "in pages")
}

func TestWhatAShortStatementComputesIsBounded(t *testing.T) {
	d := openBothDoors(t)
	d.run("CREATE TABLE t (a int, b int, c int, v text, PRIMARY KEY ((a, b), c))", "INSERT INTO t (a, b, c, v) VALUES (1, 1, 1, '"+strings.Repeat("x", 100_000)+"')")
	hundreds := "(0"
	for i := range 300 {
		hundreds += fmt.Sprint(",", i+1)
	}
	hundreds += ")"
	nested := func(opening, core, closing string, depth int) string {
		return strings.Repeat(opening, depth) + core + strings.Repeat(closing, depth)
	}
	for statement, because := range map[string]string{
		"SELECT * FROM t WHERE a IN " + hundreds + " AND b IN " + hundreds:                                   "multiply",
		"SELECT * FROM t WHERE a IN " + hundreds + " AND b = 1 AND c IN " + hundreds:                         "multiply",
		"UPDATE t SET v = '" + strings.Repeat("x", 100_000) + "' WHERE a = 1 AND b = 1 AND c IN " + hundreds: "over all the rows",
		"SELECT " + nested("to_json(", "v", ")", 40) + " FROM t":                                             "computes takes at most",
		"SELECT [v" + strings.Repeat(", v", 1000) + "] FROM t":                                               "computes takes at most",
		"SELECT mask_default((vector<vector<int, 1000000>, 1000000>) null) FROM t":                           "computes takes at most",
		"SELECT (decimal) 1e9999 * (decimal) 1e9999 FROM t":                                                  "scale within",
		"INSERT INTO t JSON '" + nested(`{"v":`, "1", "}", 100_000) + "'":                                    "JSON",
		"INSERT INTO t (a, b, c) VALUES (1, 1, 1" + strings.Repeat("+1", 1000) + ")":                         "nests at most",
	} {
		d.refuses(statement, because)
	}
	// Each level has 81 overloads to choose among.
	d.run("INSERT INTO t (a, b, c) VALUES (2, 2, " + nested("(1 + ", "1", ")", 40) + ")")
	require.Equal(t, "  41", d.run("SELECT c FROM t WHERE a = 2 AND b = 2")[1])
}
