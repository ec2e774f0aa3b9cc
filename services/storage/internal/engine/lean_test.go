package engine

import (
	"path/filepath"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/environment"
)

func TestLeanLogsAreSmallAndLoseNothing(t *testing.T) {
	disk := vfs.NewCrashableMem()
	config := Config{Env: environment.Silent(), FS: disk, Dir: "/data", CacheBytes: 64 << 20}
	e, err := Open(config)
	require.NoError(t, err)
	set := func(key string, size int) {
		require.NoError(t, e.CommitAndWait(t.Context(), Write{Sets: []*clusterv1.Entry{{Key: []byte(key), Record: make([]byte, size)}}}))
	}
	logBytes := func() (size int64) {
		names, err := disk.List(config.Dir)
		require.NoError(t, err)
		for _, name := range names {
			if info, err := disk.Stat(disk.PathJoin(config.Dir, name)); err == nil && filepath.Ext(name) == ".log" {
				size += info.Size()
			}
		}
		return size
	}

	set("large", 2*leanLogBytes)
	e.turnLogs(t.Context())
	require.Greater(t, logBytes(), int64(leanLogBytes), "Pebble keeps its logs")
	e.disk.lean.Store(true)
	e.turnLogs(t.Context())
	require.Less(t, logBytes(), int64(quietBytes))

	set("small", 10)
	config.FS = disk.CrashClone(vfs.CrashCloneCfg{})
	set("large", 2*leanLogBytes)
	require.False(t, e.disk.lean.Load(), "a busy node has its logs kept again")
	require.NoError(t, e.Close())

	e, err = Open(config)
	require.NoError(t, err)
	stored, err := e.Get([]byte("small"))
	require.NoError(t, err)
	require.Len(t, stored, 10)
	require.NoError(t, e.Close())
}
