//go:build linux

package processes

import (
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/program"
)

// load writes from many goroutines until the cluster stops answering. It returns once writes are
// flowing, with a function that waits for the end and gives the ids that were acknowledged.
func load(a api) (acknowledged func() []string) {
	var (
		writers sync.WaitGroup
		count   atomic.Int64
		ids     = make([][]string, 16)
	)
	for writer := range ids {
		writers.Go(func() {
			for n := range 100_000 {
				id := fmt.Sprint(writer, "-", n)
				if a.put(id, quorum) != nil {
					return
				}
				ids[writer] = append(ids[writer], id)
				count.Add(1)
			}
		})
	}
	program.Eventually(a.t, "writes flow", func() bool { return count.Load() >= 300 })
	return func() []string {
		writers.Wait()
		return slices.Concat(ids...)
	}
}

func TestKillUnderLoadLosesNoAcknowledgedWrite(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		c := newCluster(t).up(mode)
		require.NoError(t, c.createTable(table))
		acknowledged := load(c.api)
		c.Kill()
		ids := acknowledged()

		require.Subset(t, c.up(mode).scan(quorum), ids)
	})
}

func TestTerminateUnderLoadLosesNoAcknowledgedWrite(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		c := newCluster(t).up(mode)
		require.NoError(t, c.createTable(table))
		pids := c.pids()
		acknowledged := load(c.api)
		c.Terminate()
		for name, pid := range pids {
			require.Zero(t, state(pid), "%s is still there", name)
		}
		require.Empty(t, c.pids())
		require.NotContains(t, c.Output(), "level=ERROR")
		ids := acknowledged()

		// Draining answers every write that was begun, so none is left without its acknowledgement.
		stored := c.up(mode).scan(all)
		require.Equal(t, slices.Sorted(slices.Values(ids)), slices.Sorted(slices.Values(stored)))
	})
}

func TestADirectoryWorksInEitherModeAndOnAnyHost(t *testing.T) {
	t.Parallel()
	c := newCluster(t).up()
	require.NoError(t, c.createTable(table))
	ids := c.fill("first", all)
	for n, mode := range []string{"--processes", "--processes=false"} {
		c.Terminate()
		c.host = program.ClaimHost(t)
		ids = append(ids, c.up(mode).fill(fmt.Sprint(n), all)...)
		require.ElementsMatch(t, ids, c.scan(all))
	}
}

func TestClustersCoexist(t *testing.T) {
	t.Parallel()
	first, second := newCluster(t).up("--processes"), newCluster(t).up("--nodes", "1")
	require.NoError(t, first.createTable(table))
	first.fill("first", all)
	require.Equal(t, fault.TableNotFound, failure(t, second.get("first-0", one)).Reason)

	first.Terminate()
	require.NoError(t, second.createTable(table))
	require.ElementsMatch(t, second.fill("second", quorum), second.scan(quorum))
	described, err := second.schema.DescribeKeyspace(second.ctx, &hengev1.DescribeKeyspaceRequest{Name: "main"})
	require.NoError(t, err)
	require.Equal(t, []uint32{1}, slices.Collect(maps.Values(described.GetKeyspace().GetReplication())))
}

func TestRefusalsHarmNothing(t *testing.T) {
	t.Parallel()
	c := newCluster(t).up("--processes")
	require.NoError(t, c.createTable(table))
	ids, pids, other := c.fill("row", all), c.pids(), newCluster(t)

	require.Contains(t, refusal(t, "up", "--host", other.host, "--dir", c.dir), "another `henge up` is using")
	require.Contains(t, refusal(t, "up", "--host", c.host, "--dir", other.dir), c.host+":7400 is already in use")
	require.Contains(t, refusal(t, other.upArgs("--addr", other.host)...), "--addr is for commands that use a cluster")
	require.Equal(t, "henge: --no-restart needs --processes\n", refusal(t, other.upArgs("--no-restart")...))
	require.NoDirExists(t, other.dir)
	require.Equal(t, pids, c.pids())

	c.Terminate()
	require.Contains(t, refusal(t, c.upArgs("--nodes", "2")...), "has 3 storage nodes")
	require.ElementsMatch(t, ids, c.up("--nodes", "4").scan(all))
	c.Terminate()
	c.up().awaitNodes(4)
}

func TestAServiceThatCannotStartFailsUp(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		c := newCluster(t)
		require.NoError(t, os.MkdirAll(c.dir, 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(c.dir, "storage-2"), nil, 0o600))

		printed := refusal(t, c.upArgs(mode)...)
		require.Contains(t, printed, "henge: storage-2 could not start")
		require.Equal(t, 1, strings.Count(printed, "not a directory"), printed)
		require.Empty(t, c.pids())
		_, err := net.Dial("tcp", c.host+":7420")
		require.Error(t, err, "etcd is still there")
	})
}
