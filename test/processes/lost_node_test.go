//go:build linux

package processes

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestUpStartsWithoutANodeWhoseDirectoryIsGone(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		c := newCluster(t).up(mode)
		require.NoError(t, c.createTable(table))
		ids := c.fill("before", quorum)
		c.terminate()
		home, away := filepath.Join(c.dir, "storage-2"), filepath.Join(t.TempDir(), "away")
		require.NoError(t, os.Rename(home, away))

		ids = append(ids, c.up(mode).fill("without", quorum)...)
		require.ElementsMatch(t, ids, c.scan(quorum))
		c.terminate()
		require.Contains(t, c.output.String(), "starts without it")
		require.NoDirExists(t, home)

		require.NoError(t, os.Rename(away, home))
		require.ElementsMatch(t, ids, c.up(mode).scan(all))
	})
}
