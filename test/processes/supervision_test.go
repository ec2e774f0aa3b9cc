//go:build linux

package processes

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/program"
)

func TestEveryChildIsRestarted(t *testing.T) {
	t.Parallel()
	c := newCluster(t).up("--processes")
	require.NoError(t, c.createTable(table))
	ids := c.fill("row", all)
	require.Len(t, c.pids(), len(children))

	killed := time.Now()
	for _, name := range children {
		c.killChild(name)
	}
	program.Eventually(t, "a child is back", func() bool { return len(c.pids()) > 0 })
	require.GreaterOrEqual(t, time.Since(killed), 2*time.Second)

	c.AwaitReady(c.host + ":7401")
	c.awaitNodes(3)
	require.Len(t, c.pids(), len(children))
	require.ElementsMatch(t, ids, c.scan(all))
	c.Terminate()
}

func TestNoRestartLeavesAChildDead(t *testing.T) {
	t.Parallel()
	c := newCluster(t).up("--processes", "--no-restart")
	readiness := func() int {
		status, _ := program.Get(c.host+":7401", "/readyz")
		return status
	}
	c.killChild("storage-1")
	c.killChild("etcd-1")
	require.Equal(t, http.StatusOK, readiness())
	c.killChild("gateway-1")
	program.Eventually(t, "the cluster is not ready", func() bool { return readiness() == http.StatusServiceUnavailable })

	require.Never(t, func() bool { return len(c.pids()) != len(children)-3 }, 2500*time.Millisecond, 100*time.Millisecond)
	c.Terminate()
}

func TestTerminateStopsPausedChildren(t *testing.T) {
	t.Parallel()
	c := newCluster(t).up("--processes")
	pids := c.pids()
	for _, name := range []string{"gateway-1", "storage-2", "etcd-1"} {
		c.pause(name)
	}
	c.Terminate()
	awaitGone(t, pids)
	require.Empty(t, c.pids())
}

func TestChildrenDoNotOutliveTheSupervisor(t *testing.T) {
	t.Parallel()
	c := newCluster(t).up("--processes")
	pids := c.pids()
	c.pause("storage-2")
	c.Kill()
	awaitGone(t, pids)

	require.Empty(t, c.up().pids(), "the next start removes stale pid files")
}
