//go:build linux

package processes

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
)

// tail starts `henge tail` on the table counts, and returns once that has its place in the stream.
func (c *cluster) tail(cursorFile string) *program {
	c.t.Helper()
	p := start(c.t, []string{"HENGE_ADDR=" + c.host}, "tail", "counts", "--cursor-file", cursorFile)
	eventually(c.t, "the cursor is kept", func() bool {
		_, err := os.Stat(cursorFile)
		return err == nil
	})
	return p
}

func (c *cluster) client() *client.Client {
	db, err := client.Dial([]string{c.host + ":7400"}, client.WithRetryBudget(patience), client.WithOutageBudget(patience))
	require.NoError(c.t, err)
	c.t.Cleanup(func() { db.Close() })
	return db
}

func (p *program) awaitOutput(text string, count int) {
	p.t.Helper()
	eventually(p.t, fmt.Sprintf("%q is printed %d times", text, count), func() bool { return strings.Count(p.output.String(), text) >= count })
}

var countChange = regexp.MustCompile(`(?m)^\S+Z  \w+  id=(\d+)  .*\+n=(\d+)$`)

func TestATailGoesOnThroughTheDeathOfALeader(t *testing.T) {
	t.Parallel()
	const ids = 50
	c := newCluster(t).up("--processes", "--no-restart")
	c.henge(0, "table", "create", "counts", "id:int", "n:int", "--key", "id", "--stream")
	c.awaitStatus("every node leads", everyNodeLeads)
	db, cursorFile, rounds := c.client(), filepath.Join(t.TempDir(), "cursor"), 0
	increment := func(halfway func()) {
		rounds++
		for id := range int64(ids) {
			if id == ids/2 {
				halfway()
			}
			_, err := db.Update(c.ctx, &hengev1.UpdateRequest{Table: "counts", Key: client.Columns{"id": client.Bigint(id)}, Changes: []*hengev1.Change{client.Add("n", client.Bigint(1))}})
			require.NoError(t, err)
		}
	}

	first := c.tail(cursorFile)
	increment(func() {})
	increment(func() { c.killChild("storage-2") })
	increment(func() {})
	first.awaitOutput("+n=", rounds*ids)
	first.terminate()
	saved, err := os.ReadFile(cursorFile)
	require.NoError(t, err)
	require.Contains(t, first.output.String(), "\ncursor: "+string(saved))

	increment(func() {})
	seen := map[string]int{}
	for _, change := range countChange.FindAllStringSubmatch(first.output.String()+c.henge(0, "tail", "counts", "--cursor-file", cursorFile, "--no-follow"), -1) {
		seen[change[1]]++
		require.Equal(t, strconv.Itoa(seen[change[1]]), change[2], "a gap or a repeat in row %s", change[1])
	}
	for id := range ids {
		require.Equal(t, rounds, seen[strconv.Itoa(id)])
	}
}

func TestATailDoesNotHoldUpAStopAndOutlastsIt(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		c := newCluster(t).up(mode)
		c.henge(0, "table", "create", "counts", "id:int", "ends:bigint", "--key", "id", "--stream", "--expire-by", "ends")
		tail := c.tail(filepath.Join(t.TempDir(), "cursor"))
		c.henge(0, "put", "counts", "id=1", fmt.Sprint("ends=", time.Now().Unix()))
		tail.awaitOutput("delete (expired)  id=1", 1)

		// A service that waited for the tail would use up all its time to drain.
		const drainTime = 10 * time.Second
		began := time.Now()
		c.terminate()
		require.Less(t, time.Since(began), drainTime)
		tail.awaitOutput("waiting to go on", 1)

		c.up(mode).henge(0, "put", "counts", "id=2")
		tail.awaitOutput("insert  id=2", 1)
		require.NoError(t, tail.cmd.Process.Signal(syscall.SIGINT))
		require.Zero(t, tail.wait())
		require.Regexp(t, `^\S+  insert  id=1 .*\n\S+  delete .*\nnote: .*\n\S+  insert  id=2\ncursor: \S+\n$`, tail.output.String())
	})
}
