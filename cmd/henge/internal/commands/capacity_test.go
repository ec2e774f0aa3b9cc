package commands_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/cluster"
)

func newMeteredShell(t *testing.T) shell {
	return shell{t, strings.Join(cluster.Start(t, cluster.Options{Meterings: 1}).Addresses(), ",")}
}

// notes returns what a command prints on standard error, whether it succeeds or not.
func (s shell) notes(stdin, line string, more ...string) string {
	var errOut strings.Builder
	_ = s.execute(stdin, io.Discard, &errOut, line, more...)
	return errOut.String()
}

// await repeats a command until its words include some.
func (s shell) await(words, line string) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(s.words(line), words); time.Sleep(50 * time.Millisecond) {
		require.True(s, time.Now().Before(deadline), "%s printed:\n%s", line, s.run(line))
	}
}

func TestCapacityIsSetAndShownWithoutMetering(t *testing.T) {
	s := newShell(t)
	require.Equal(t, "created table t, provisioned at 100 read and 50 write units a second\n", s.run("table create t id:text --key id --provisioned --reads 100 --writes 50"))
	require.Equal(t, "table t is provisioned at 100 read and 70 write units a second\n", s.run("capacity set t --writes 70"))
	require.Contains(t, s.words("table describe t"), "capacity provisioned at 100 read and 70 write")
	s.run("capacity quota --reads 500")
	require.Equal(t, "the quota of keyspace main is 500 read and 90 write units a second\n", s.run("capacity quota main --writes 90"))
	require.Contains(t, s.words("keyspace describe main"), "tunable) 500 read and 90 write units a second")

	s.run("table create u id:text --key id")
	require.Equal(t, "quota of main 500 read and 90 write units a second table t provisioned at 100 read and 70 write units a second table u on demand", s.words("capacity show"))
	require.Contains(t, s.notes("", "capacity show t"), "live figures are missing")
	require.Contains(t, s.run("capacity show t --json"), `"live":false`)
	require.Contains(t, s.words("status"), "metering none running")

	s.fails("quota would allow only 90", "capacity set t --writes 91")
	s.fails("say what to change", "capacity set t")
	s.fails("lacks --writes", "table create v id:text --key id --provisioned --reads 5")
	s.fails("does not scale", "capacity quota --reads 1:5")
	s.fails("two keyspaces", "capacity quota main --keyspace other")
	s.fails("nope", "capacity show nope")
	require.JSONEq(t, `{"read_units": "0", "write_units": "90"}`, s.run("capacity quota --reads none --json"))
}

func TestExplainGivesTheCostAndChangesNothing(t *testing.T) {
	s := newShell(t)
	s.run("table create t p:int n:int --key p --sort n --open")
	large := "v=" + strings.Repeat("x", 2500)
	for n := range 9 {
		s.run(fmt.Sprint("put t p=1 n=", n), large)
	}
	const script = "put t p=3 n=1\ncheck t p=1 n=5 --if 'v EXISTS'\n"
	for _, command := range []struct {
		line string
		more []string
		cost string
	}{
		{"get t p=1 n=1 --consistency one", nil, "0.5 read units and 0 write units"},
		{"query t p=1 --limit 2 --reverse", nil, "2 read units and 0 write units"},
		{"scan t", nil, "6 read units and 0 write units"},
		{"scan t --limit 1", nil, "1 read unit and 0 write units"},
		{"put t p=2 n=1 --return old", []string{large}, "0 read units and 3 write units"},
		{"put t p=1 n=1 --if", []string{"NOT v EXISTS"}, "0 read units and 3 write units"},
		{"update t p=1 n=2", []string{"REMOVE v"}, "0 read units and 3 write units"},
		{"delete t p=1 n=2", nil, "0 read units and 1 write unit"},
		{"transact -", nil, "0 read units and 8 write units"},
	} {
		before := s.run("scan t --json")
		require.Contains(t, s.pipe(script, "explain "+command.line, command.more...), "total: "+command.cost+" in main.t\n", command.line)
		require.Equal(t, "cost: none reported\n", s.notes(script, "--cost explain "+command.line, command.more...))
		require.Equal(t, before, s.run("scan t --json"), command.line)
		require.Contains(t, s.notes(script, "--cost "+command.line, command.more...), "cost: "+command.cost+" in main.t\n", command.line)
	}
	require.Contains(t, s.run("explain scan t"), "warning: this scans the whole table")
	require.Contains(t, s.run("explain get t p=9 n=9 --json"), `"steps":[{"consumed":{"keyspace":"main"`)
	require.JSONEq(t, `{"consumed": [{"keyspace": "main", "table": "t", "index": "", "read_units": 1, "write_units": 0}]}`, s.notes("", "get t p=9 n=9 --cost --json"))
	require.Equal(t, 3, strings.Count(s.run("scan t --limit 3 --json --filter n>5"), "\n"))
	s.fails("unknown command", "explain import t -")
}

func TestUsageIsPricedInEveryFormat(t *testing.T) {
	s := newMeteredShell(t)
	s.run("table create t id:text --key id")
	const key = "id==1+1\x1b[2J"
	s.run("put t", key)
	s.run("get t --consistency one --keyspace main", key)
	s.await("main t anonymous 0.5 1 2 0 total", "usage")

	list := filepath.Join(t.TempDir(), "prices")
	require.NoError(t, os.WriteFile(list, []byte("currency = USD\nper_million_read_units = 0.25\nper_million_write_units = 1.25\nper_gib_month = 0\n"), 0o600))
	require.Contains(t, s.words("usage t --since 1h --prices", list), "THROTTLED COST, USD main t anonymous 0.5 1 2 0 0.000001375 total")
	require.Regexp(t, `\nusage,,main,t,,anonymous,0.5,1,2,0,,,USD,0.000001375,\nstorage,,main,t,,,,,,,\d+,0,USD,,0\n$`, s.run("usage --format csv --prices", list))
	require.Regexp(t, `"usage":\[{"start":"\d{4}-\d\d-\d\dT00:00:00Z","keyspace":"main","table":"t"`, s.run("usage --all-keyspaces --by day --json"))
	require.Contains(t, s.run("usage --principal nobody"), "No usage")
	require.Contains(t, s.run("usage --until 2020-01-01"), "No usage")

	s.run("table drop t")
	require.Contains(t, s.words("usage t"), "main t anonymous 0.5 1")
	for line, cause := range map[string]string{
		"nope": "nope", "--since 1h --until 2h": "before --until", "--since soon": "how long ago", "--by week": "minute, hour or day",
		"--format xml": "not a format", "--format csv --json": "contradicts", "t --all-keyspaces": "takes no table",
		"--hot --by day": "shows the present", "--limit 3": "is for --hot", "--prices=": "--prices: open",
	} {
		s.fails(cause, "usage "+line)
	}
}

func TestHotKeysStayText(t *testing.T) {
	s := newMeteredShell(t)
	s.run("table create t id:text --key id")
	require.Eventually(t, func() bool {
		var out strings.Builder
		s.notes(strings.Repeat("{\"id\": \"=1+1\\u001b[2J\"}\n", 20), "import t - --last-wins")
		return s.execute("", &out, io.Discard, "usage --hot") == nil && strings.Contains(out.String(), "=1+1")
	}, time.Minute, 50*time.Millisecond)
	require.NotContains(t, s.run("usage --hot")+s.run("usage t --hot --json"), "\x1b")
	require.NotRegexp(t, `,"?=`, s.run("usage --hot --format csv"))
}

// Each of these rows, and then each page, leaves a debt that would take minutes to pay off.
func TestImportAndExportOutwaitAThrottle(t *testing.T) {
	s := newMeteredShell(t)
	s.run("table create t id:int v:text --key id --mode tunable --reads 1 --writes 1")
	file := "id,v\n"
	for id := range 8 {
		file += fmt.Sprintf("%d,%s\n", id, strings.Repeat("x", 400_000))
	}
	outwait := func(stdin, line, lift string) string {
		var out strings.Builder
		notes, done := make(noteChannel, 16), make(chan error, 1)
		go func() { done <- s.execute(stdin, &out, notes, line) }()
		select {
		case note := <-notes:
			require.Contains(t, note, "going on at the pace that is allowed")
		case err := <-done:
			t.Fatalf("%s was not throttled: %v", line, err)
		}
		s.run("capacity set t " + lift)
		require.NoError(t, <-done)
		return out.String()
	}
	require.Equal(t, "wrote 8 rows to t\n", outwait(file, "import t -", "--writes none"))
	require.ElementsMatch(t, strings.Fields(file), strings.Fields(outwait("", "export t --format csv", "--reads none")))
}

type noteChannel chan string

func (n noteChannel) Write(text []byte) (int, error) {
	n <- string(text)
	return len(text), nil
}
