//go:build linux

package processes

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/test/program"
)

const quickPlans = "--plan-interval=200ms"

// awaitReplicas waits until the nodes are all sound members with that many replicas of main each, and nothing
// moves. The ledger's keyspace may or may not be there yet.
func (a api) awaitReplicas(counts ...uint32) {
	a.t.Helper()
	a.awaitStatus("the replicas are in place", func(status *hengev1.StatusResponse) bool {
		return slices.EqualFunc(status.GetNodes(), counts, func(node *hengev1.NodeStatus, count uint32) bool {
			for _, r := range status.GetRanges() {
				if r.GetKeyspace() == schema.SystemKeyspace && slices.Contains(r.GetRange().GetNodes(), node.GetName()) {
					count++
				}
			}
			return node.GetUp() && node.GetState() == hengev1.NodeState_NODE_STATE_UNSPECIFIED && node.GetReplicas() == count
		}) && !slices.ContainsFunc(status.GetRanges(), func(r *hengev1.RangeStatus) bool {
			return r.GetUnsettled() || r.GetRange().GetJoining()+r.GetRange().GetLeaving() != ""
		})
	})
}

// metric sums the series of a name, among the instances whose own name has a prefix.
func (c *cluster) metric(name, instance string) float64 {
	c.t.Helper()
	series := program.Scrape(c.t, c.host+":7401").Named(name).Where("service_instance_id", instance+".*")
	require.NotEmpty(c.t, series, name)
	return series.Sum(name)
}

func TestANodeStartedByHandTakesItsShareAndGivesItBack(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		c := newCluster(t).up(mode, quickPlans)
		require.NoError(t, c.createTable(table))
		ids := c.fill("row", all)
		require.Contains(t, c.henge(1, "node", "decommission", "storage-1"), "start another first")
		require.Contains(t, c.henge(1, "node", "decommission", "storage-9"), "storage-9")
		require.Contains(t, refusal(t, "storage", "--host", c.host, "--port", "7530"), "the name storage-1 is in use")
		require.Contains(t, refusal(t, "storage", "--host", c.host, "--port", "7530", "--dir", filepath.Join(c.dir, "storage-1")), "another storage node is using")

		added := c.service("storage-4")
		c.awaitReplicas(12, 12, 12, 12)
		require.ElementsMatch(t, ids, c.scan(all))
		require.Regexp(t, `storage-4 +up .* 1[23] `, c.henge(0, "node", "list"))

		require.Contains(t, c.henge(0, "node", "decommission", "storage-4"), "storage-4 has left the cluster")
		c.awaitReplicas(16, 16, 16)
		require.ElementsMatch(t, ids, c.scan(all))
		program.Eventually(t, "the node says so", func() bool { return added.Said("it can be stopped") })
		added.Terminate()
		again := c.service("storage-4")
		require.Equal(t, 3, again.Wait())
		require.Contains(t, again.Output(), "has left the cluster")
	})
}

func TestUpDoesNotBringBackANodeThatHasLeft(t *testing.T) {
	t.Parallel()
	c := newCluster(t).up("--processes", "--nodes", "4", quickPlans)
	require.NoError(t, c.createTable(table))
	ids := c.fill("row", all)
	require.Contains(t, c.henge(1, "node", "remove", "storage-2"), "decommission")

	c.pause("storage-2")
	program.Eventually(t, "it is seen to be down", func() bool { return regexp.MustCompile(`storage-2 +down`).MatchString(c.henge(0, "status")) })
	program.Eventually(t, "no node vouches for it", func() bool {
		remove := program.Start(t, nil, "node", "remove", "storage-2", "--addr", c.host)
		if remove.Wait() != 0 {
			require.Contains(t, remove.Output(), "other nodes still see it")
		}
		return remove.Said("storage-2 has left the cluster")
	})
	c.signal("storage-2", syscall.SIGKILL)
	program.Eventually(t, "it is left dead", func() bool { return c.Said("will not be restarted") })
	c.Terminate()

	c.up("--nodes", "4").Terminate()
	require.Contains(t, c.Output(), "storage nodes: 3)")
	require.NoError(t, os.RemoveAll(filepath.Join(c.dir, "storage-2")))
	c.up().awaitReplicas(16, 16, 16)
	require.ElementsMatch(t, ids, c.scan(all))
}

func TestAlteringAndRepairingFromTheCommandLine(t *testing.T) {
	t.Parallel()
	c := newCluster(t).up("--processes", "--no-restart", "--hints-mb", "0", "--repair-interval", "1h", quickPlans)
	require.NoError(t, c.createTable(table))
	require.Contains(t, c.henge(1, "keyspace", "alter", "main", "--replication", "4"), "3")
	require.Contains(t, c.henge(0, "keyspace", "alter", "main", "--replication", "2"), "now has the replicas datacenter1=2")
	require.NotRegexp(t, `storage-., storage-., `, c.henge(0, "keyspace", "describe", "main"))
	c.henge(0, "keyspace", "alter", "main", "--replication", "datacenter1=3")
	c.awaitReplicas(16, 16, 16)

	c.killChild("storage-3")
	c.fill("missed", quorum)
	require.Zero(t, c.metric("henge_storage_hints", "storage"))
	c.service("storage-3")
	c.awaitNodes(3)
	require.Regexp(t, `repaired 16 ranges: \d+ rows compared`, c.henge(0, "repair", "run", table))
	require.Contains(t, c.henge(0, "repair", "run", "--json"), `"rows_mended":"0"`)
	require.Contains(t, c.henge(1, "repair", "run", "absent"), "no table")

	status := c.henge(0, "status")
	require.Regexp(t, `repair +1 running`, status)
	require.Len(t, regexp.MustCompile(`\nmain .*s ago`).FindAllString(status, -1), 16, status)
	c.henge(0, "keyspace", "create", "wide", "--ranges", "100")
	require.Regexp(t, `main +16 .*\n(system_henge +1 .*\n)?wide +100 `, c.henge(0, "status"))
	require.Equal(t, 100, strings.Count(c.henge(0, "status", "--ranges"), "\nwide "))
}

func TestADatacenterIsAddedToADirectory(t *testing.T) {
	t.Parallel()
	c := newCluster(t).up("--nodes", "2")
	require.NoError(t, c.createTable(table))
	ids := c.fill("before", all)
	c.Terminate()

	c.up("--datacenters", "2", quickPlans).awaitReplicas(16, 16, 16, 16)
	require.Contains(t, c.Output(), c.host+":7450 (datacenter2")
	c.Terminate()
	require.Contains(t, refusal(t, c.upArgs("--datacenters", "1")...), "has 2 datacenters")

	c.up("--processes")
	far := connect(t, c.host+":7450")
	require.ElementsMatch(t, ids, far.scan(hengev1.Consistency_CONSISTENCY_LOCAL_QUORUM))
	ids = append(ids, far.fill("after", hengev1.Consistency_CONSISTENCY_EACH_QUORUM)...)
	require.ElementsMatch(t, ids, c.scan(hengev1.Consistency_CONSISTENCY_LOCAL_ONE))
	require.Positive(t, c.metric("henge_cross_datacenter_bytes_total", "storage"))
	c.henge(0, "get", table, "id=after-0", "--consistency", "local_quorum")
}
