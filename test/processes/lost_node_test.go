//go:build linux

package processes

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/program"
)

func TestUpRebuildsAnEmptiedNodeOnlyWhenThatIsSafe(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		c := newCluster(t).up(mode)
		require.NoError(t, c.createTable(table))
		ids := c.fill("before", all)
		c.Terminate()
		away := t.TempDir()
		for _, name := range []string{"storage-2", "storage-3"} {
			require.NoError(t, os.Rename(filepath.Join(c.dir, name), filepath.Join(away, name)))
		}

		require.ElementsMatch(t, ids, c.up(mode).scan(one))
		c.Terminate()
		require.Contains(t, c.Output(), "storage nodes: 1, without storage-2 and storage-3")
		require.NoDirExists(t, filepath.Join(c.dir, "storage-2"))

		require.NoError(t, os.Rename(filepath.Join(away, "storage-2"), filepath.Join(c.dir, "storage-2")))
		c.up(mode, quickPlans).awaitReplicas(16, 16, 16)
		require.ElementsMatch(t, ids, c.scan(all))
		require.Contains(t, c.Output(), "its replicas are being rebuilt")
	})
}

func TestANodeWithACorruptFileIsRebuiltWithinItsProcess(t *testing.T) {
	t.Parallel()
	c := newCluster(t).up()
	require.NoError(t, c.createTable(table))
	var ids []string
	for round := range 10 {
		ids = append(ids, c.fill(fmt.Sprint(round), all)...)
	}
	c.Terminate()
	c.up().Terminate() // A start moves the log's rows into a table file.
	files, err := filepath.Glob(filepath.Join(c.dir, "storage-2", "pebble", "*.sst"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		content[len(content)/4] ^= 1
		require.NoError(t, os.WriteFile(file, content, 0o600))
	}

	c.up(quickPlans)
	program.Eventually(t, "the damaged database is deleted", func() bool {
		require.ElementsMatch(t, ids, c.scan(quorum))
		return c.Said("its damaged database is deleted")
	})
	c.awaitReplicas(16, 16, 16)
	require.ElementsMatch(t, ids, c.scan(all))
	require.Zero(t, c.metric("henge_storage_damaged", "storage-2"))
	require.Positive(t, c.metric("henge_storage_disk_bytes", "storage-2"))
}
