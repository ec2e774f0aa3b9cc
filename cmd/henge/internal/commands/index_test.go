package commands_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/cmd/henge/internal/script"
	"github.com/hengedb/henge/services/router"
	"github.com/hengedb/henge/test/cluster"
)

const films = `{"year":2013,"title":"Rush","by":"Howard","rating":8.3,"day":"2013-09-02","genres":["Action","Sport"],"cast":{"Hunt":1}}
{"year":1995,"title":"Apollo 13","by":"Howard","rating":7.6,"day":"1995-06-22","genres":["Drama"],"cast":{"Hunt":2}}
{"year":2013,"title":"Her","by":"Jonze","rating":8,"genres":["Drama"]}
{"year":2013,"title":"Odd","by":7}
`

func (s shell) importFilms() {
	s.Helper()
	s.run("table create films year:int title:text day:date --key year --sort title --open")
	s.pipe(films, "import films -")
}

func TestIndexesAreCreatedReadAndDropped(t *testing.T) {
	s := newShell(t)
	s.importFilms()
	require.Equal(t, "created index by_by: 4 rows read, 1 left out for a key that is of another type, empty or too large\n",
		s.run("index create films by_by --key by:text --sort day --descending day --columns rating"))
	s.run("index create films by_rating --local --sort rating:number --keys-only")
	s.run("index create films by_genre --key values(genres):list<text>")
	s.run("index create films by_cast --key entries(cast):map<text,int> --sort year --all-columns")
	require.Equal(t, "INDEX KIND KEY SORT HOLDS STATE by_by global by:text day descending keys, rating ready, 1 left out by_rating local rating:number keys ready "+
		"by_genre global values(genres):list<text> keys ready by_cast global entries(cast):map<text,int> year all ready", s.words("index list films"))
	require.Contains(t, s.words("index list"), "films by_rating local")
	require.Contains(t, s.run("index list --json"), `{"indexes":{"films":[{"name":"by_by"`)

	require.Equal(t, "by day year title rating Howard 2013-09-02 2013 Rush 8.3 Howard 1995-06-22 1995 Apollo 13 7.6", s.words("query films --index by_by by=Howard"))
	require.Equal(t, "title Apollo 13", s.words("query films --index by_by by=Howard --before 2000-01-01 --columns title"))
	require.Empty(t, s.run("query films --index by_by by=7 --json"), "the key is text, as the index has it")
	require.Equal(t, "year rating title 2013 8.3 Rush", s.words("query films --index by_rating year=2013 --after 8"))
	require.Contains(t, s.run("query films --index by_rating year=2013 --after 8 --whole-rows"), "Sport")
	require.Equal(t, "title Apollo 13 Her", s.words("query films --index by_genre values(genres)=Drama --columns title"))
	require.Equal(t, "title Rush", s.words("query films --index by_cast keys(cast)=Hunt values(cast)=1 --columns title"))
	require.Equal(t, "title Apollo 13", s.words("scan films --index by_genre --columns title --filter", "day < '2000-01-01'"))
	require.Contains(t, s.run("explain query films --index by_by by=Howard"), "in main.films, index by_by")
	require.Contains(t, s.run("explain scan films --index by_by"), "in main.films, index by_by")
	require.Equal(t, "year,rating,title\n", strings.SplitAfter(s.run("export films --index by_rating --format csv"), "\n")[0])
	require.Equal(t, 3, strings.Count(s.run("export films --index by_rating --whole-rows"), "genres"))

	s.fails("is a key of index by_by", "put films year=1 title=x by=5")
	s.fails(`it has "by_by", "by_rating"`, "query films --index nope by=x")
	s.fails("give its type after a colon", "index create films x --key studio")
	s.fails("which --sort does not", "index create films x --key day --descending day")
	s.fails("with --key or", "index create films x")
	s.fails("already has an index", "index create films by_by --key day")
	require.Equal(t, "dropped index by_by of table films\n", s.run("index drop films by_by"))
	s.run("put films year=1 title=x by=5")
}

func TestATunableTablesIndexIsQueriedAndRestored(t *testing.T) {
	s := newShell(t)
	s.run("table create t id:int m:map<date,text> --key id --open --mode tunable")
	s.run(`put t id=1 code="5" m={"2024-01-31":"a"}`)
	s.run("index create t by_code --key code:text")
	s.run("index create t by_day --key keys(m)")
	require.Equal(t, "id 1", s.words("query t --index by_code code=5 --columns id"))
	require.Equal(t, "id 1", s.words("query t --index by_day keys(m)=2024-01-31 id=1 --columns id"))
	s.fails("needs an ordered table", "view create t v --key code:text")

	for _, mode := range []string{"tunable", "ordered"} {
		s.pipe(s.run("export t --format typed"), "import "+mode+" - --mode "+mode)
		require.Equal(t, "id 1", s.words("query --index by_day --columns id", mode, "keys(m)=2024-01-31"))
	}
}

func TestAViewIsReadByItsName(t *testing.T) {
	s := newShell(t)
	s.importFilms()
	s.run("view create films best --key by:text --sort rating:number --keys-only --where", "rating >= 8 and not by = 'it''s'")
	require.Equal(t, "films best (view)", s.words("table list"))
	const line = "best view by:text rating:number keys ready, 1 left out rating >= 8 AND NOT by = 'it''s'"
	require.Contains(t, s.words("table describe films"), line)
	require.Regexp(t, "^view best of table films .* "+line+"$", s.words("table describe best"))

	require.Equal(t, "by Jonze rating 8 year 2013 title Her", s.words("get best by=Jonze rating=8 year=2013 title=Her"))
	require.Equal(t, "title Rush", s.words("query best by=Howard --from 1 --columns title"))
	require.Equal(t, "title Rush", s.words("scan best --columns title --filter", "day > '2000-01-01'"))
	require.Equal(t, 2, strings.Count(s.run("export best"), "\n"))
	require.Contains(t, s.notes(s.run("export best --format typed"), "import copy -"), "the new table is an ordinary one")
	require.ElementsMatch(t, strings.Fields(s.run("export best --format csv")), strings.Fields(s.run("export copy --format csv")))

	require.ErrorContains(t, s.execute(films, io.Discard, io.Discard, "import best -"), "best is a view, which only follows its table films")
	s.fails("has no indexes", "scan best --index best")
	s.fails("`henge index drop films best`", "table drop best")
	s.fails("not a view", "view drop films")
	s.fails("not of", "view drop copy best")
	require.Equal(t, "dropped view best of table films\n", s.run("index drop films best"))
	s.run("view create films best --key day")
	s.run("view drop films best")
	require.Equal(t, "copy films", s.words("table list"))
}

// interrupting ends a command as soon as it prints.
type interrupting struct {
	text      strings.Builder
	interrupt func()
}

func (i *interrupting) Write(text []byte) (int, error) {
	i.interrupt()
	return i.text.Write(text)
}

func TestAnInterruptLeavesAnIndexBuilding(t *testing.T) {
	c := cluster.Start(t, cluster.Options{Router: func(config *router.Config) { config.BackfillBytes = 1 }})
	s := shell{t, strings.Join(c.Addresses(), ",")}
	s.run("table create t id:int n:int --key id --open")
	// These are more than a backfill reads before its throttle holds it.
	for id := range 16 {
		s.pipe(fmt.Sprintf(`{"id":%d,"n":1,"v":%q}`, id, strings.Repeat("x", 500_000)), "put t -")
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	errOut := &interrupting{interrupt: cancel}
	require.EqualError(t, s.executeUntil(ctx, "", io.Discard, errOut, "index create t by_n --key n --keys-only"), "interrupted")
	require.Regexp(t, `^building index by_n \[=* +\] \d+%, \d+ rows? read\nThe cluster goes on building index by_n`, errOut.text.String())
	require.Contains(t, s.run("table describe t"), "building, ")
	s.fails("still being built", "scan t --index by_n")
	require.Contains(t, s.run("index create t later --key n --no-wait"), "is being built")
}

func TestAnIndexHasItsOwnUnitsAndCapacity(t *testing.T) {
	s := newMeteredShell(t)
	s.run("table create t id:int n:int --key id")
	s.run("index create t by_n --key n --provisioned --reads 100 --writes 50")
	s.run("view create t v --key n")
	require.Contains(t, s.notes("", "put t id=1 n=2 --cost"), "cost: 0 read units and 1 write unit in main.t, index by_n\n")
	s.await("main t by_n anonymous 0 1", "usage t")

	require.Equal(t, "index by_n of t is provisioned at 100 read and 70 write units a second\n", s.run("capacity set t --index by_n --writes 70"))
	s.run("capacity set v --on-demand --reads 9 --writes none")
	require.Contains(t, s.words("capacity show t"), "table t on demand index by_n of t provisioned at 100 read and 70 write units a second index v of t on demand, up to 9 read")
	s.await("index by_n of t write 70", "capacity show t --index by_n")
	require.Contains(t, s.run("capacity show v --json"), `"indexes":{"t/v":`)
	require.Equal(t, "index by_n of t is drawing on its table's\n", s.run("capacity set t --index by_n --on-demand"))
	s.fails("no index", "capacity set t --index nope --on-demand")
	s.fails("needs its table", "capacity show --index by_n")
}

func TestTheCommandThatARefusalPrintsRuns(t *testing.T) {
	s := newShell(t)
	for name, columns := range map[string][]string{
		"plain": {"id:text", "at:int", "owner:text", "m:map<int, text>", "--key=id", "--sort=at", "--descending=at", "--static=owner", "--open", "--ttl=2d"},
		"odd":   {`--key="City, State",it's`, `--sort="a""b"`, "--", "City, State:text", "it's:int", `a"b:int`, "-x:$y:text"},
	} {
		s.run("table create --mode tunable "+name, columns...)
		refusal := s.execute("", io.Discard, io.Discard, "table alter --stream "+name)
		require.Error(t, refusal)
		_, command, _ := strings.Cut(refusal.Error(), ": henge ")
		lines, err := script.Split(command)
		require.NoError(t, err)
		s.run("", lines[0].Words...)
		require.Equal(t, strings.NewReplacer("table "+name, "table "+name+"_ordered", "tunable", "ordered").Replace(s.words("table describe "+name)), s.words("table describe "+name+"_ordered"))
	}
}

func TestATypedExportRestoresIndexesAndSettings(t *testing.T) {
	s := newShell(t)
	s.importFilms()
	s.run("index create films by_by --key by:text --provisioned --reads 100 --writes 100")
	s.run("view create films best --key year --where rating>=8")
	s.run("table alter films --retention 2h --expire-by ends --staleness 250ms")
	file := s.run("export films --format typed")
	require.NotRegexp(t, "status|capacity", file)

	s.run("keyspace create other --ranges 2")
	var out, notes strings.Builder
	require.NoError(t, s.execute(file, &out, &notes, "import films - --keyspace other"))
	require.Contains(t, out.String(), "wrote 4 rows")
	require.Contains(t, notes.String(), "created index by_by: 4 rows read, 1 left out")
	require.Contains(t, notes.String(), `expire by column "ends"`)
	require.Equal(t, file, s.run("export films --format typed --keyspace other"))
	require.Equal(t, s.run("export best"), s.run("export best --keyspace other"))
	require.Empty(t, s.run("tail films --oldest --no-follow --keyspace other"))

	require.Contains(t, s.notes(file, "import copy -"), "the file's view best was left out: view main.films/best already exists")
	require.Equal(t, 4, strings.Count(s.notes(file, "import loose - --mode tunable"), "was left out"))
	require.Equal(t, 4, strings.Count(s.run("export loose"), "\n"))
	require.Regexp(t, `line \d: .*is a key of index by_by`, s.notes(file, "import films -"))
}
