//go:build linux

package processes

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/test/program"
)

// tail starts `henge tail` on the table counts, and returns once that has its place in the stream.
func (c *cluster) tail(cursorFile string) *program.Process {
	c.t.Helper()
	p := program.Start(c.t, []string{"HENGE_ADDR=" + c.host}, "tail", "counts", "--cursor-file", cursorFile)
	program.Eventually(c.t, "the cursor is kept", func() bool {
		_, err := os.Stat(cursorFile)
		return err == nil
	})
	return p
}

func (c *cluster) client() *client.Client {
	db, err := client.Dial([]string{c.host + ":7400"}, client.WithRetryBudget(program.Patience), client.WithOutageBudget(program.Patience))
	require.NoError(c.t, err)
	c.t.Cleanup(func() { db.Close() })
	return db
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
	first.AwaitOutput("+n=", rounds*ids)
	first.Terminate()
	saved, err := os.ReadFile(cursorFile)
	require.NoError(t, err)
	require.Contains(t, first.Output(), "\ncursor: "+string(saved))

	increment(func() {})
	seen := map[string]int{}
	for _, change := range countChange.FindAllStringSubmatch(first.Output()+c.henge(0, "tail", "counts", "--cursor-file", cursorFile, "--no-follow"), -1) {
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
		tail.AwaitOutput("delete (expired)  id=1", 1)

		// A service that waited for the tail would use up all its time to drain.
		const drainTime = 10 * time.Second
		began := time.Now()
		c.Terminate()
		require.Less(t, time.Since(began), drainTime)
		tail.AwaitOutput("waiting to go on", 1)

		c.up(mode).henge(0, "put", "counts", "id=2")
		tail.AwaitOutput("insert  id=2", 1)
		tail.Signal(syscall.SIGINT)
		require.Zero(t, tail.Wait())
		require.Regexp(t, `^\S+  insert  id=1 .*\n\S+  delete .*\nnote: .*\n\S+  insert  id=2\ncursor: \S+\n$`, tail.Output())
	})
}
