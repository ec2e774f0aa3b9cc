package cql

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/cql/random"
	"github.com/hengedb/henge/test/cql/wire"
)

var (
	statementsFlag = flag.Int("cql.statements", 0, "how many random statements to compare")
	seedFlag       = flag.Uint64("cql.seed", 1, "the seed of the random schemas and statements")
	schemaFlag     = flag.Int("cql.schema", 0, "the only schema of the seed to run, from 1")
	durationFlag   = flag.Duration("cql.duration", 0, "when to stop, if the statements are not done")
)

const (
	statementsPerSchema = 2000
	// shownWrites is how many of a partition's latest writes a report holds.
	shownWrites = 40
	onePage     = 5000

	// mostUnanswered, and one in a hundred more, is how many statements Cassandra may fail before it counts as broken.
	mostUnanswered = 10

	syntaxError = 0x2000
)

func TestDifferential(t *testing.T) {
	if *statementsFlag == 0 {
		t.Skip("needs a running Cassandra: see make cql-differential")
	}
	require.NotEmpty(t, *cassandraFlag, "-cql.statements needs -cql.cassandra")
	address, began := subject(t), time.Now()
	late := func() bool { return *durationFlag > 0 && time.Since(began) > *durationFlag }
	first, last := 1, (*statementsFlag+statementsPerSchema-1)/statementsPerSchema
	if *schemaFlag > 0 {
		first, last = *schemaFlag, *schemaFlag
	}
	var counts tally
	for schema := first; schema <= last && !late(); schema++ {
		t.Run(fmt.Sprint("schema", schema), func(t *testing.T) {
			c := newComparison(t, address, schema, &counts)
			for goal := counts.Statements + statementsPerSchema; counts.Statements < goal && !late(); {
				c.compare(c.Next())
			}
		})
	}
	t.Logf("seed %d, in %s: %+v", *seedFlag, time.Since(began).Round(time.Second), counts)
}

// tally counts the statements that were answered alike, and apart from those, the ones that Cassandra left unanswered.
type tally struct{ Statements, Ordered, Prepared, Writes, Conditional, Refused, Rows, AskedInOnePage, Reindexed, Unanswered int }

// side is one server's keyspace.
type side struct {
	conn     *wire.Conn
	keyspace string
}

// comparison runs one schema's statements on both sides.
type comparison struct {
	*random.Generator
	t                *testing.T
	schema           int
	cassandra, henge side
	writes           []random.Statement
	counts           *tally
}

func newComparison(t *testing.T, address string, schema int, counts *tally) *comparison {
	c := &comparison{Generator: random.New(*seedFlag, schema, statementsPerSchema), t: t, schema: schema, counts: counts}
	open := func(address, prefix string) side {
		s := side{keyspace: fmt.Sprintf("%s_%d_%d", prefix, *seedFlag, schema)}
		s.conn = connect(t, address, s.keyspace, false)
		for _, text := range c.Schema(address != *cassandraFlag) {
			_, err := s.conn.Must(text)
			require.NoError(t, err)
		}
		if address == *cassandraFlag {
			require.NoError(t, s.conn.AwaitBuilds(s.keyspace))
		}
		return s
	}
	c.cassandra, c.henge = open(*cassandraFlag, "reference"), open(address, "subject")
	return c
}

// reply holds the answer to PREPARE, if there was one, and the last answer.
type reply struct {
	lines []string
	last  wire.Answer
}

func (r reply) String() string {
	return indent(r.lines...) + strings.TrimSuffix(": "+r.last.Message, ": ")
}

// failed tells a server's own failure from its refusal of a statement.
func (r reply) failed() bool { return r.last.Kind == wire.Refused && r.last.Code < syntaxError }

func (s side) ask(statement random.Statement) reply {
	r, err := s.try(statement)
	if err != nil {
		r.lines = append(r.lines, s.keyspace+" failed: "+err.Error())
		return r
	}
	r.lines = append(r.lines, r.last.Lines()...)
	for i, line := range r.lines {
		r.lines[i] = strings.ReplaceAll(line, s.keyspace+".", "")
	}
	return r
}

func (s side) try(statement random.Statement) (r reply, err error) {
	request := wire.Statement{Text: statement.Text}
	if statement.Prepared {
		if r.last, err = s.conn.Prepare(statement.Text); err != nil || r.last.Kind != wire.Prepared {
			return r, err
		}
		r.lines, request.ID = r.last.Lines(), r.last.ID
		if request.Values, err = wire.Bind(r.last.Markers, statement.Values); err != nil {
			return r, err
		}
	}
	r.last, err = s.conn.Run(request, wire.Options{PageSize: statement.PageSize})
	return r, err
}

func (c *comparison) askBoth(statement random.Statement) (want, got reply) {
	if statement.Conditional {
		time.Sleep(clockStep)
		defer time.Sleep(clockStep)
	}
	// What Cassandra fails to write, as it does an empty map in a tuple for a descending column, Henge must not have either.
	if statement.Write {
		if want = c.cassandra.ask(statement); want.failed() {
			return want, want
		}
		return want, c.henge.ask(statement)
	}
	replied := make(chan reply)
	go func() { replied <- c.cassandra.ask(statement) }()
	got = c.henge.ask(statement)
	return <-replied, got
}

func (c *comparison) compare(statement random.Statement) {
	want, got := c.askBoth(statement)
	if statement.PageSize > 0 && (want.failed() || !slices.Equal(want.lines, got.lines)) {
		// Cassandra's paging has faults of its own, above all with GROUP BY. Its answer in one page is the right one.
		whole := statement
		whole.PageSize = onePage
		if again := c.cassandra.ask(whole); !slices.Equal(want.lines, again.lines) {
			if !want.failed() {
				c.t.Logf("Cassandra's answer depends on the page size, %d: %s", statement.PageSize, statement)
			}
			c.counts.AskedInOnePage++
			if want = again; *standInFlag {
				got = c.henge.ask(whole)
			}
		}
	}
	if !statement.Write && !slices.Equal(want.lines, got.lines) && c.Reindex() != nil && !*standInFlag {
		// Cassandra's indexes drift from their tables when timestamps come out of order. Its answer from new ones is the right one.
		for _, text := range c.Reindex() {
			_, err := c.cassandra.conn.Must(text)
			require.NoError(c.t, err)
		}
		require.NoError(c.t, c.cassandra.conn.AwaitBuilds(c.cassandra.keyspace))
		if again := c.cassandra.ask(statement); !slices.Equal(want.lines, again.lines) {
			c.t.Logf("Cassandra's index had drifted: %s", statement)
			want = again
			c.counts.Reindexed++
		}
	}
	if want.failed() && c.counts.Unanswered < mostUnanswered+c.counts.Statements/100 {
		// Cassandra fails a few reads outright, as when a limit of groups is met inside a deleted range.
		c.t.Logf("Cassandra has no answer: %s", statement)
		require.True(c.t, *standInFlag || statement.Write || !got.failed(), "%s\n%s", statement, got)
		c.counts.Unanswered++
		return
	}
	if want.failed() {
		c.t.Fatalf("Cassandra failed, so the generator should avoid this:\n%s\n%s\n%s",
			indent(c.Schema(false)...), indent(statement.String()), want)
	}
	if !slices.Equal(want.lines, got.lines) {
		c.t.Fatalf("make cql-differential SEED=%d SCHEMA=%d\nSchema:\n%s\nStatement, with page size %d:\n%s\n"+
			"Cassandra:\n%s\nHenge:\n%s\n%s", *seedFlag, c.schema, indent(c.Schema(true)...), statement.PageSize,
			indent(statement.String()), want, got, c.history(statement))
	}
	refused := want.last.Kind == wire.Refused
	if statement.Write && !refused {
		c.writes = append(c.writes, statement)
	}
	c.counts.Rows += len(want.last.Rows)
	for count, holds := range map[*int]bool{
		&c.counts.Statements: true, &c.counts.Ordered: c.Ordered, &c.counts.Prepared: statement.Prepared,
		&c.counts.Writes: statement.Write, &c.counts.Conditional: statement.Conditional, &c.counts.Refused: refused,
	} {
		if holds {
			*count++
		}
	}
}

// history shows a partition that the sides hold differently, or else one that the statement names, and its writes.
func (c *comparison) history(statement random.Statement) string {
	for _, partition := range slices.Concat(statement.Partitions, c.Partitions()) {
		want, got := c.askBoth(random.Statement{Text: "SELECT * FROM t WHERE " + partition})
		if !slices.Equal(want.lines, got.lines) {
			return fmt.Sprintf("The partition %s differs.\nCassandra:\n%s\nHenge:\n%s\n%s", partition, want, got, c.writesTo(partition))
		}
	}
	if len(statement.Partitions) == 0 {
		return "Every partition reads alike in full."
	}
	return "Every partition reads alike in full.\n" + c.writesTo(statement.Partitions[0])
}

func (c *comparison) writesTo(partition string) string {
	var lines []string
	for _, write := range c.writes {
		if slices.Contains(write.Partitions, partition) {
			lines = append(lines, write.String())
		}
	}
	shown := lines[max(0, len(lines)-shownWrites):]
	return fmt.Sprintf("The last %d of %d earlier writes to %s:\n%s", len(shown), len(lines), partition, indent(shown...))
}
