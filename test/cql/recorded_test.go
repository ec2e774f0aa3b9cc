package cql

import (
	"flag"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/cql/script"
)

var recordFlag = flag.Bool("cql.record", false, "write Cassandra's answers into the files")

const (
	// settling is how long Cassandra is given before an answer that is marked @eventually.
	settling = 2500 * time.Millisecond
	// lateness is how long such an answer is awaited in a replay.
	lateness = 20 * time.Second
	// clockStep keeps statements out of each other's millisecond. Within one, Cassandra may put the list elements of
	// a conditional write and of a plain one in either order.
	clockStep = 1100 * time.Microsecond
)

func TestRecorded(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.cql")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	var address string
	if *recordFlag {
		require.NotEmpty(t, *cassandraFlag, "-cql.record needs -cql.cassandra")
	} else {
		address = subject(t)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".cql"), func(t *testing.T) {
			t.Parallel()
			file, err := script.Read(path)
			require.NoError(t, err)
			if *recordFlag {
				record(t, file)
				return
			}
			if file.Tunable {
				t.Run("tunable", func(t *testing.T) { replay(t, file, address, false) })
			}
			if file.Ordered && (!file.Tunable || !*standInFlag) {
				t.Run("ordered", func(t *testing.T) { replay(t, file, address, true) })
			}
		})
	}
}

func record(t *testing.T, file *script.File) {
	for i, outcome := range askCassandra(t, file) {
		c := file.Cases[i]
		require.NotContains(t, outcome.Lines, "error 0x0000 server error", "Cassandra's own failure is no reference: %s", c.Statement)
		if c.Answer = outcome.Lines; !slices.Equal(outcome.Lines, outcome.Explained) {
			t.Logf("%s\n%s", c.Statement, indent(outcome.Explained...))
		}
	}
	require.NoError(t, file.Write())
}

var startsBuild = regexp.MustCompile(`(?i)^CREATE (CUSTOM )?(INDEX|MATERIALIZED)`)

func askCassandra(t *testing.T, file *script.File) []script.Outcome {
	conn := connect(t, *cassandraFlag, file.Keyspace, false)
	var outcomes []script.Outcome
	for _, c := range file.Cases {
		time.Sleep(clockStep)
		if c.Eventually {
			time.Sleep(settling)
		}
		outcome, err := c.Run(conn)
		require.NoError(t, err, c.Statement)
		outcomes = append(outcomes, outcome)
		if startsBuild.MatchString(c.Statement) {
			require.NoError(t, conn.AwaitBuilds(file.Keyspace))
		}
	}
	return outcomes
}

func replay(t *testing.T, file *script.File, address string, ordered bool) {
	var outcomes []script.Outcome
	if *standInFlag {
		outcomes = askCassandra(t, file)
	} else {
		outcomes = askHenge(t, file, address, ordered)
	}
	// The files hold no messages. A Cassandra that is at hand supplies them.
	var live []script.Outcome
	for i, outcome := range outcomes {
		c := file.Cases[i]
		if slices.Equal(outcome.Lines, c.Answer) {
			continue
		}
		want := c.Answer
		if live == nil && *cassandraFlag != "" && !*standInFlag {
			live = askCassandra(t, file)
		}
		if live != nil && slices.Equal(live[i].Lines, want) {
			want = live[i].Explained
		}
		t.Errorf("%s:%d\n%s\nCassandra:\n%s\nHenge:\n%s", file.Path, c.Line,
			indent(append(slices.Clone(c.Directives), c.Statement)...), indent(want...), indent(outcome.Explained...))
	}
}

// askHenge stops early if the connection breaks.
func askHenge(t *testing.T, file *script.File, address string, ordered bool) []script.Outcome {
	conn := connect(t, address, file.Keyspace, ordered)
	var outcomes []script.Outcome
	for _, c := range file.Cases {
		outcome, err := c.Run(conn)
		for deadline := time.Now().Add(lateness); c.Eventually && err == nil && time.Now().Before(deadline); {
			if slices.Equal(outcome.Lines, c.Answer) {
				break
			}
			time.Sleep(50 * time.Millisecond)
			outcome, err = c.Run(conn)
		}
		if err != nil {
			t.Errorf("%s:%d\n%s\nends the file: %v", file.Path, c.Line, indent(c.Statement), err)
			break
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes
}
