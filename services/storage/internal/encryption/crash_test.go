package encryption

import (
	"bytes"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/masterkey"
	space "github.com/hengedb/henge/services/storage/internal/disk"
)

// crashing is a disk that keeps what a crash would leave of it before each change.
type crashing struct {
	*vfs.MemFS
	acknowledged atomic.Int64

	mu       sync.Mutex
	random   *rand.Rand
	crashes  []crash
	recycled int
}

type crash struct {
	disk         *vfs.MemFS
	acknowledged int
	before       string
}

func newCrashing() *crashing {
	return &crashing{MemFS: vfs.NewCrashableMem(), random: rand.New(rand.NewPCG(1, 2))}
}

func (c *crashing) watched() vfs.FS {
	return space.New(errorfs.Wrap(c.MemFS, errorfs.InjectorFunc(func(op errorfs.Op) error {
		// Pebble deletes in the background, and MemFS deadlocks if it is cloned while it recycles a file.
		if op.Kind.ReadOrWrite() == errorfs.OpIsRead || op.Kind == errorfs.OpRemove {
			return nil
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		if op.Kind == errorfs.OpReuseForWrite {
			c.recycled++
		}
		acknowledged := int(c.acknowledged.Load())
		for _, percent := range []int{0, 50, 100} {
			left := c.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: percent, RNG: c.random})
			c.crashes = append(c.crashes, crash{left, acknowledged, fmt.Sprintf("%+v, keeping %d%%", op, percent)})
		}
		return nil
	})), "/node", slog.New(slog.DiscardHandler))
}

type quiet struct{ pebble.Logger }

func (quiet) Infof(string, ...any) {}

func openPebble(disk vfs.FS) (*pebble.DB, error) {
	return pebble.Open(database, &pebble.Options{
		FS: disk, FormatMajorVersion: pebble.FormatValueSeparation, MemTableSize: 256 << 10, CacheSize: 1 << 20, DisableAutomaticCompactions: true,
		L0StopWritesThreshold: 100, Logger: quiet{pebble.DefaultLogger},
	})
}

const marker = "tQ7vKx2mZp9LcW4r"

func keyOf(i int) []byte { return fmt.Appendf(nil, "%s %03d", marker, i) }

// valueOf is large enough that a crash tears it, and that a few cross a block of the log.
func valueOf(i int) []byte { return bytes.Repeat(keyOf(i), 600-20*i) }

func requireRows(t *testing.T, disk vfs.FS, count int, when string) {
	db, err := openPebble(disk)
	require.NoError(t, err, when)
	for i := range count {
		stored, closer, err := db.Get(keyOf(i))
		require.NoError(t, err, "row %d, %s", i, when)
		require.True(t, bytes.Equal(valueOf(i), stored), when)
		require.NoError(t, closer.Close())
	}
	require.NoError(t, db.Close())
}

func holdsMarker(t *testing.T, c Config) bool {
	paths, err := c.dataFiles()
	require.NoError(t, err)
	for _, path := range paths {
		if bytes.Contains(contentOf(t, c.FS, path), []byte(marker)) {
			return true
		}
	}
	return false
}

func TestACrashAtAnyPointLosesNoRowAndNoKey(t *testing.T) {
	disk := newCrashing()
	c := newConfig(t, disk.watched())
	e := open(t, c)
	db, err := openPebble(e)
	require.NoError(t, err)
	for i := range 16 {
		require.NoError(t, db.Set(keyOf(i), valueOf(i), pebble.Sync))
		if disk.acknowledged.Add(1); i%4 == 3 {
			require.NoError(t, db.Flush())
		}
		if i == 9 {
			_, err := masterkey.Rotate(c.MasterKey)
			require.NoError(t, err)
			rotated, err := e.Refresh()
			require.NoError(t, err)
			require.True(t, rotated)
		}
	}
	require.NoError(t, db.Close())
	require.Positive(t, disk.recycled)

	for _, crash := range disk.crashes {
		c.FS = crash.disk
		e := open(t, c)
		require.False(t, holdsMarker(t, c))
		requireRows(t, e, crash.acknowledged, crash.before)
	}
}

func TestAConversionGoesOnAfterACrashAtAnyPoint(t *testing.T) {
	disk := newCrashing()
	db, err := openPebble(disk.MemFS)
	require.NoError(t, err)
	for i := range 6 {
		if require.NoError(t, db.Set(keyOf(i), valueOf(i), pebble.Sync)); i == 3 {
			require.NoError(t, db.Flush())
		}
	}
	require.NoError(t, db.Close())
	for _, dir := range []string{"/node/aside", "/node/unrelated"} {
		require.NoError(t, makeDir(disk.MemFS, dir))
		write(t, disk.MemFS, dir+"/file", []byte(marker))
	}
	c := newConfig(t, disk.MemFS)
	require.True(t, holdsMarker(t, c))
	c.FS = disk.watched()
	open(t, c)

	for _, crash := range disk.crashes {
		c.FS = crash.disk
		open(t, c)
		c.FS = crash.disk.CrashClone(vfs.CrashCloneCfg{})
		require.False(t, holdsMarker(t, c), crash.before)
		e := open(t, c)
		require.Equal(t, marker, string(contentOf(t, e, "/node/aside/file")))
		require.Equal(t, marker, string(contentOf(t, c.FS, "/node/unrelated/file")))
		requireRows(t, e, 6, crash.before)
	}
}

func TestDamageToASyncedLogIsNotTakenForItsEnd(t *testing.T) {
	disk := vfs.NewCrashableMem()
	c := newConfig(t, disk)
	db, err := openPebble(open(t, c))
	require.NoError(t, err)
	// A database's very first log does not say how much of it has been synced.
	require.NoError(t, db.Flush())
	for i := range 12 {
		require.NoError(t, db.Set(keyOf(i), valueOf(i), pebble.Sync))
	}
	defer db.Close()
	logs, err := filesIn(disk, database, func(name string) bool { return strings.HasSuffix(name, ".log") })
	require.NoError(t, err)
	log := slices.Max(logs)
	for _, zeroed := range [][2]int{{0, 4096}, {20, 21}, {4096, 8192}} {
		c.FS = disk.CrashClone(vfs.CrashCloneCfg{})
		content := contentOf(t, c.FS, log)
		content[zeroed[0]] ^= 0xff
		clear(content[zeroed[0]+1 : zeroed[1]])
		write(t, c.FS, log, content)
		_, err := openPebble(open(t, c))
		require.True(t, pebble.IsCorruptionError(err), "%v: %v", zeroed, err)
	}
}

func TestFilesFromAfterARotationAreClosedToTheOldKey(t *testing.T) {
	c := newConfig(t, vfs.NewMem())
	e := open(t, c)
	write(t, e, "/before", []byte(marker))
	stolen := open(t, c)
	oldFile, err := os.ReadFile(c.MasterKey)
	require.NoError(t, err)

	keys, err := masterkey.Rotate(c.MasterKey)
	require.NoError(t, err)
	_, err = e.Refresh()
	require.NoError(t, err)
	write(t, e, "/after", []byte(marker))
	_, err = stolen.Open("/after")
	require.ErrorIs(t, err, errUnknownKey)
	require.Equal(t, marker, string(contentOf(t, open(t, c), "/before")))

	otherFile, err := os.ReadFile(newConfig(t, nil).MasterKey)
	require.NoError(t, err)
	for message, text := range map[string][]byte{"too old": oldFile, "another `henge init`": otherFile, "not a whole": oldFile[:50]} {
		require.NoError(t, os.WriteFile(c.MasterKey, text, 0o600))
		_, err = e.Refresh()
		require.ErrorContains(t, err, message)
		require.ErrorContains(t, Check(c), message)
		require.Equal(t, keys.Current().ID, e.MasterKey())
	}
}
