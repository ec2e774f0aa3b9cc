package commands_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSchemaCommands(t *testing.T) {
	s := newShell(t)
	require.Equal(t, 3, strings.Count(s.run("status --json"), `"up":true`))
	require.Contains(t, s.words("status"), "etcd up")

	s.run("keyspace create shop --replication 2 --ranges 4 --mode tunable")
	require.Regexp(t, `main \S+=3 16 ordered \(CQL: tunable\) none shop \S+=2 4 tunable`, s.words("keyspace list"))
	require.Equal(t, 4, strings.Count(s.run("keyspace describe shop --json"), "first_token"))

	s.run("table create a.b id:text at:int owner:text old:int --key id --sort at --descending at --static owner --ttl 2d --keyspace shop")
	s.run("table alter a.b --add m:map<int,text> --drop old --keyspace shop")
	require.Equal(t, "table a.b keyspace shop mode tunable open false default ttl 2d capacity on demand stream off expiry off cache off COLUMN TYPE ROLE "+
		"id text key 1 at int sort 1, descending owner text static m map<int, text>", s.words("table describe a.b --keyspace shop"))
	require.Equal(t, "a.b\n", s.run("table list --keyspace shop"))
	require.Empty(t, s.run("table list"))

	s.run("put a.b id=x at=1 --keyspace shop")
	require.Contains(t, s.run("scan a.b --keyspace shop --json"), `"x"`)
	require.Equal(t, "truncated table a.b\n", s.run("table truncate a.b --keyspace shop"))
	require.NotContains(t, s.run("scan a.b --keyspace shop --json"), `"x"`)

	s.fails("--drop-tables", "keyspace drop shop")
	s.run("table drop a.b --keyspace shop")
	s.run("keyspace drop shop")

	s.fails("unknown command", "table lsit")
	s.fails("--key", "table create t id:text")
	s.fails("not declared", "table create t --key id")
	s.fails("not a type", "table create t id:string --key id")
	s.fails("use ordered or tunable", "table create t id:text --key id --mode sorted")
	s.fails("whole seconds", "table create t id:text --key id --ttl 500ms")
	s.fails("a count from 1", "keyspace create k --replication 0")
}

func TestRowCommands(t *testing.T) {
	s := newShell(t)
	s.run("table create t id:text day:date tags:set<text> --key id --open --mode tunable")
	s.run(`put t id=007 day=2024-01-31 n=5.0 zip=02134 quoted="5" {"doc":{"a":[1,null]}}`)
	require.Equal(t, `{"id":"007","day":"2024-01-31","doc":{"a":[1,null]},"n":5,"quoted":"5","zip":"02134"}`+"\n", s.run("get t id=007 --json"))

	s.run("update t id=007", "SET n = 6 REMOVE doc, quoted, zip, day ADD tags ['a', 'b']")
	s.run("update t id=007", "DISCARD tags ['a']")
	require.Equal(t, `id 007 tags ["b"] n 6`, s.words("get t id=007"))
	require.Equal(t, `{"n":{"number":"6"}}`+"\n", s.run("get t id=007 --columns n --typed"))

	s.run("put t id=007 n=0 --timestamp 1")
	require.Equal(t, "n 6", s.words("get t id=007 --columns n"))

	s.pipe(`{"id":"x","v\u001b":"\u001b[2J\u009b"}`, "put t -")
	for _, line := range []string{"get t id=x", "get t id=x --json", "scan t", "scan t --typed"} {
		require.False(t, strings.ContainsAny(s.run(line), "\x1b\u009b"), line)
	}

	s.run("delete t id=007")
	s.fails("no row with that key", "get t id=007")
	s.fails("not a valid date", "put t id=1 day=today")
	s.fails("given twice", "put t id=1 id=2")
	s.fails("not COLUMN=VALUE", "get t 007")
	s.fails("DISCARD needs a set or a map", "update t id=1", "DISCARD day [1]")
}

func TestQueryScanAndDelete(t *testing.T) {
	s := newShell(t)
	s.pipe("p,a,b\n1,1,x\n1,2,x\n1,2,y\n1,2,yz\n1,3,x\n1,10,x\n2,1,x\n", "import t - --key p --sort a,b")
	query := func(line string, more ...string) string {
		return strings.TrimPrefix(s.words("query t --columns a,b "+line, more...), "a b ")
	}
	require.Equal(t, "2 x 2 y 2 yz 3 x", query("p=1 --after 1 --to 3"))
	require.Equal(t, "10 x 3 x", query("p=1 --reverse --limit 2"))
	require.Equal(t, "2 y 2 yz", query("p=1 a=2 --begins-with y"))
	require.Equal(t, "2 y", query("p=1 --limit 1", "--filter", "b != 'x' AND a IN (1, 2)"))

	whole := s.run("scan t --json")
	require.Equal(t, 7, strings.Count(whole, "\n"))
	require.Equal(t, whole, s.run("scan t --json --segment 0/2")+s.run("scan t --json --segment 1/2"))
	require.Equal(t, whole, s.run("scan t --json --tokens :0")+s.run("scan t --json --tokens 0:"))
	s.fails("I from 0", "scan t --segment 2/2")
	s.fails("--filter, at the end", "scan t --filter a=")

	s.fails("--partition", "delete t p=1")
	s.fails("--partition", "delete t p=1 --range")
	s.fails("--range", "delete t p=1 a=2")
	s.fails("empty bound", "delete t p=1 a=2 --begins-with=")
	s.fails("", "delete t p=1 a=2 --partition")
	require.Equal(t, whole, s.run("scan t --json"))

	s.run("delete t p=1 a=2 --range")
	s.run("delete t p=1 --from 10")
	require.Equal(t, "1 x 3 x", query("p=1"))
	s.run("delete t p=1 --partition")
	require.Equal(t, "p a b 2 1 x", s.words("scan t"))
}

func TestImportReportsRejectedRows(t *testing.T) {
	s := newShell(t)
	const file = "v,id\na,1\nb,2\nc,1.0\n"
	var out, errOut strings.Builder
	err := s.execute(file, &out, &errOut, "import t - --key id")
	require.ErrorContains(t, err, "rejected 1 row, 1 for a duplicate key")
	require.Equal(t, "created table t (v:text, id:number)\nwrote 2 rows to t\n", out.String())
	require.Equal(t, "line 4: duplicate key: line 2 already has id=\"1\"\n", errOut.String())

	require.JSONEq(t, `{"table":"t","created":false,"written":3,"replaced":1,"rejected":0}`, s.pipe(file, "import t - --last-wins --json"))
	require.ElementsMatch(t, []string{"v,id", "c,1", "b,2"}, strings.Fields(s.run("export t --format csv")))

	require.Contains(t, s.pipe(`{"id":[1,2]}`, "import lists - --key id"), "id:frozen<list<number>>")

	s.fails("exists and is ordered", "import t - --mode tunable")
	s.fails("not a format", "export t --format xml")
	require.ErrorIs(t, s.execute("", fullDisk{}, io.Discard, "export t"), errFull)
}

var errFull = errors.New("the disk is full")

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestTypedExportRestoresATable(t *testing.T) {
	s := newShell(t)
	s.run("table create t id:tuple<int,text> at:decimal owner:text m:map<date,blob> --key id --sort at --descending at --static owner --open --mode tunable")
	s.run(`put t id=[1,"a"] at=1.10 m={"2024-01-31":"AP8="} --typed {"x":{"set":[{"double":"NaN"}]},"n":{"null":true}}`)
	s.run(`put t id=[2,"b"] owner=static-only`)

	file := s.run("export t --format typed")
	require.Contains(t, file, `"at":{"decimal":"1.10"}`)
	require.Contains(t, s.pipe(file, "import copy -"), "wrote 2 rows")
	require.Equal(t, file, s.run("export copy --format typed"))

	s.pipe(file, "import ordered - --mode ordered")
	require.Equal(t, strings.Replace(file, "MODE_TUNABLE", "MODE_ORDERED", 1), s.run("export ordered --format typed"))
}
