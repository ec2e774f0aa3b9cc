//go:build linux

package processes

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

func TestHintsBringAKilledNodeUpToDate(t *testing.T) {
	testNodeOutage(t,
		func(c *cluster) { c.killChild("storage-3") },
		func(c *cluster) { c.service("storage-3") })
}

func TestHintsBringAPausedNodeUpToDate(t *testing.T) {
	testNodeOutage(t,
		func(c *cluster) { c.pause("storage-3") },
		func(c *cluster) { c.signal("storage-3", syscall.SIGCONT) })
}

func testNodeOutage(t *testing.T, stop, resume func(*cluster)) {
	t.Parallel()
	c := newCluster(t).up("--processes", "--no-restart")
	require.NoError(t, c.createTable(table))
	ids := c.fill("before", all)

	stop(c)
	// These start before the outage is noticed, and the next ones after.
	ids = append(ids, c.fill("unnoticed", quorum)...)
	c.awaitNodes(2)
	ids = append(ids, c.fill("noticed", quorum)...)
	require.ElementsMatch(t, ids, c.scan(quorum))
	for _, err := range []error{c.put("refused", all), c.get(ids[0], all)} {
		refused := failure(t, err)
		require.Equal(t, fault.NotEnoughReplicas, refused.Reason)
		require.Subset(t, refused.Metadata, map[string]string{"required": "3", "answered": "2"})
		require.Regexp(t, `\b2\b.*\breplicas?\b|\breplicas?\b.*\b2\b`, refused.Message)
	}
	c.awaitStatus("hints are kept", func(status *hengev1.StatusResponse) bool { return hints(status) >= 100 })

	// Nothing is read from here until the node is alone, so read repair cannot do the hints' work.
	resume(c)
	c.awaitNodes(3)
	c.awaitStatus("hints are delivered", func(status *hengev1.StatusResponse) bool { return hints(status) == 0 })
	c.killChild("storage-1")
	c.killChild("storage-2")
	c.awaitNodes(1)
	require.ElementsMatch(t, ids, c.scan(one))
}

func TestOnlySchemaChangesNeedEtcd(t *testing.T) {
	t.Parallel()
	c := newCluster(t).up("--processes", "--no-restart")
	require.NoError(t, c.createTable(table))
	ids := c.fill("before", all)

	c.killChild("etcd-1")
	ids = append(ids, c.fill("during", all)...)
	require.ElementsMatch(t, ids, c.scan(all))
	refused := failure(t, c.createTable("other"))
	require.Equal(t, fault.CatalogUnavailable, refused.Reason)
	require.Contains(t, refused.Message, "etcd")
	c.awaitStatus("etcd is shown as down", func(status *hengev1.StatusResponse) bool { return !status.GetEtcdUp() })

	c.killChild("storage-1")
	c.awaitNodes(2)
	c.service("storage-1").AwaitReady(c.host + ":7501")
	c.awaitNodes(3)
	ids = append(ids, c.fill("restarted", all)...)
	require.ElementsMatch(t, ids, c.scan(all))

	c.service("etcd-1")
	c.awaitStatus("etcd is back", (*hengev1.StatusResponse).GetEtcdUp)
	require.NoError(t, c.createTable("other"))
}
