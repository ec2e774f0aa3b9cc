package ring_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	random "math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/router"
	"github.com/hengedb/henge/services/storage"
	"github.com/hengedb/henge/test/cluster"
)

const databaseDir = cluster.Dir + "/pebble"

// stocked is a ring with the same rows in an ordered table and a tunable one, on every replica.
type stocked struct {
	*ring
	rows []string
}

func startStocked(t *testing.T, options cluster.Options) stocked {
	options.Ranges, options.LogBytes = 2, 1
	// No range splits: that could part the rows of one block, and spread its damage over two ranges.
	options.Router = func(config *router.Config) { config.PlanInterval, config.RangeBytes = quickPlans, 1<<40 }
	s := stocked{ring: startOrdered(t, options)}
	for p := range 40 {
		row := columns{"p": number(p), "c": number(0), "v": text(noise(4 << 10))}
		for _, table := range bothTables {
			_, err := s.Put(t.Context(), &hengev1.PutRequest{Table: table, Row: row, Consistency: all})
			require.NoError(t, err)
		}
	}
	s.rows = s.scan(&hengev1.ScanRequest{Table: "t"})
	require.Len(t, s.rows, 40)
	s.eventually(func() bool {
		return !slices.ContainsFunc(s.status().Nodes, func(node *hengev1.NodeStatus) bool { return node.ActiveReplicas > 0 })
	})
	return s
}

func noise(size int) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(rand.Text())
	}
	return text.String()
}

// serves checks that a level gives every row. An election may fail a try, but damage never may.
func (s stocked) serves(level hengev1.Consistency) {
	s.t.Helper()
	for _, table := range bothTables {
		var rows []string
		var failure *fault.Error
		s.eventually(func() bool {
			var err error
			rows, err = s.tryScan(&hengev1.ScanRequest{Table: table, Consistency: level})
			failure, _ = fault.FromStatus(err)
			return err == nil || !fault.Transient(failure)
		})
		require.Nil(s.t, failure)
		require.True(s.t, slices.Equal(s.rows, rows), "table %s has %d rows", table, len(rows))
	}
}

// awaitWhole returns once three sound nodes hold everything, and the first can serve it alone.
func (s stocked) awaitWhole() {
	s.t.Helper()
	s.eventually(func() bool {
		status := s.status()
		return len(status.Nodes) == 3 && !slices.ContainsFunc(status.Nodes, func(node *hengev1.NodeStatus) bool {
			return !node.Up || node.Damaged || node.Replicas != 2 || node.State != hengev1.NodeState_NODE_STATE_UNSPECIFIED
		})
	})
	s.only(0, func() { s.serves(one) })
}

func filesOf(t *testing.T, disk vfs.FS, dir, part string) (paths []string) {
	names, err := disk.List(dir)
	require.NoError(t, err)
	for _, name := range names {
		if strings.Contains(name, part) {
			paths = append(paths, disk.PathJoin(dir, name))
		}
	}
	return paths
}

// spoil stops a node with its rows in table files, and rewrites or removes the files with part in their name.
func (s stocked) spoil(node *cluster.Node, part string, change func([]byte) []byte) {
	node.Stop()
	require.NoError(s.t, node.Start())
	node.Stop()
	paths := filesOf(s.t, node.Disk, databaseDir, part)
	require.NotEmpty(s.t, paths)
	for _, path := range paths {
		file, err := node.Disk.Open(path)
		require.NoError(s.t, err)
		content, err := io.ReadAll(file)
		require.NoError(s.t, err)
		require.NoError(s.t, file.Close())
		require.NoError(s.t, node.Disk.Remove(path))
		if content = change(content); content != nil {
			file, err = node.Disk.Create(path, vfs.WriteCategoryUnspecified)
			require.NoError(s.t, err)
			_, err = file.Write(content)
			require.NoError(s.t, errors.Join(err, file.Sync(), file.Close()))
		}
	}
	syncDirectory(s.t, node.Disk, databaseDir)
}

func syncDirectory(t *testing.T, disk vfs.FS, path string) {
	if dir, err := disk.OpenDir(path); assert.NoError(t, err) {
		assert.NoError(t, errors.Join(dir.Sync(), dir.Close()))
	}
}

// flipRow changes the blocks that hold an early row of each table. That is no longer in Raft's log, without
// which the node would not start. Compression leaves most of its text as it is.
func (s stocked) flipRow(content []byte) []byte {
	early := regexp.MustCompile(`p=\d v=`)
	row := s.rows[8+slices.IndexFunc(s.rows[8:], early.MatchString)]
	for piece := range slices.Chunk([]byte(row[100:260]), 16) {
		content = bytes.ReplaceAll(content, piece, bytes.ToLower(piece))
	}
	return content
}

func overwrite(_ stocked, content []byte) []byte { return slices.Repeat([]byte{7}, len(content)) }

// flipAt changes one byte of each large file, or of each file if that is in its header.
func flipAt(offset int) func(stocked, []byte) []byte {
	return func(_ stocked, content []byte) []byte {
		if len(content) > 10*offset {
			content[offset] ^= 0xff
		}
		return content
	}
}

// meetDamage reads until the first node has found its damage, and perhaps begun again.
func (s stocked) meetDamage(found func() bool) {
	for deadline := time.Now().Add(cluster.Patience); !found(); {
		require.True(s.t, time.Now().Before(deadline), "the damage was not found")
		for _, table := range bothTables {
			_, err := s.tryScan(&hengev1.ScanRequest{Table: table, Consistency: all})
			failure, _ := fault.FromStatus(err)
			require.True(s.t, err == nil || fault.Transient(failure), err)
		}
	}
}

// logged is the services' warnings.
type logged struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *logged) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *logged) has(part string) func() bool {
	return func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		return strings.Contains(l.text.String(), part)
	}
}

func TestAnEmptyDirectoryIsRebuiltOnlyWhenThatIsSafe(t *testing.T) {
	s := startStocked(t, cluster.Options{})
	node, peer := s.Nodes[0], s.Nodes[1]
	node.Stop()
	peer.Stop()
	original, empty := node.Disk, vfs.NewCrashableMem()

	node.Disk = empty
	err := node.Start()
	require.ErrorIs(t, err, storage.ErrNotRebuilt)
	require.ErrorContains(t, err, "bring back the nodes that are down")
	require.Empty(t, filesOf(t, empty, "/", ""))
	node.Disk = original
	require.NoError(t, node.Start())
	s.serves(quorum)

	require.NoError(t, peer.Start())
	node.Stop()
	node.Disk, node.Datacenter = empty, "datacenter2"
	require.ErrorContains(t, node.Start(), "belongs to a node of datacenter datacenter1")
	node.Datacenter = "datacenter1"
	require.NoError(t, node.Start())
	s.awaitWhole()

	node.Stop()
	node.Disk = original
	require.ErrorIs(t, node.Start(), storage.ErrLeft)
	s.StopEtcd()
	require.ErrorIs(t, node.Start(), storage.ErrLeft, "it remembers")
}

func TestANameInUseIsRefused(t *testing.T) {
	r := start(t, cluster.Options{Storage: func(config *storage.Config) {
		config.Name = strings.Replace(config.Name, "storage-4", "storage-1", 1)
	}})
	require.ErrorContains(t, r.NewNode().Start(), "the name storage-1 is in use")
	require.Len(t, r.status().Nodes, 3)
}

func TestARunningNodeThatIsGivenUpStopsServing(t *testing.T) {
	var log logged
	s := startStocked(t, cluster.Options{Log: &log})
	require.NoError(t, s.NewNode().Start())
	s.without(func() {
		s.eventually(func() bool {
			_, err := s.Client().Cluster().RemoveNode(t.Context(), &hengev1.RemoveNodeRequest{Name: "storage-3"})
			return err == nil
		})
		s.eventually(log.has("has left the cluster, and serves no more"))
	}, 2)
	s.awaitWhole()
	s.Nodes[2].Stop()
	require.ErrorIs(t, s.Nodes[2].Start(), storage.ErrLeft)
}

func TestADamagedNodeIsRebuilt(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]struct {
		files     string
		change    func(stocked, []byte) []byte
		encrypted bool
	}{
		"changed bytes":  {".sst", stocked.flipRow, false},
		"a short file":   {".sst", func(_ stocked, content []byte) []byte { return content[:len(content)/2] }, false},
		"a missing file": {".sst", func(stocked, []byte) []byte { return nil }, false},
		"the manifest":   {"MANIFEST-", overwrite, false},

		"changed bytes, encrypted": {".sst", flipAt(1000), true},
		"a header, encrypted":      {".sst", flipAt(10), true},
		"the manifest, encrypted":  {"MANIFEST-", overwrite, true},
	} {
		t.Run(name, func(t *testing.T) {
			var log logged
			s := startStocked(t, cluster.Options{Log: &log, Encrypted: damage.encrypted})
			node := s.Nodes[0]
			s.spoil(node, damage.files, func(content []byte) []byte { return damage.change(s, content) })
			require.NoError(t, node.Start())
			s.meetDamage(log.has("begins again empty"))
			s.serves(quorum)
			s.serves(one)

			s.awaitWhole()
			s.eventually(func() bool { return len(filesOf(t, node.Disk, cluster.Dir, "damaged")) == 0 })
			s.serves(all)
		})
	}
}

func TestADamagedNodeKeepsItsDataUntilTheOthersCanDoWithout(t *testing.T) {
	var log logged
	s := startStocked(t, cluster.Options{Log: &log})
	node, peer := s.Nodes[0], s.Nodes[1]
	s.spoil(node, ".sst", s.flipRow)
	peer.Stop()
	require.NoError(t, node.Start())
	s.eventually(func() bool {
		_, _ = s.tryScan(&hengev1.ScanRequest{Table: "loose"})
		return log.has("it keeps them")()
	})
	s.serves(one)

	cluster.LosePower(node)
	require.NoError(t, node.Start())
	s.eventually(func() bool { return s.status().Nodes[0].Damaged })
	require.False(t, log.has("begins again empty")())

	require.NoError(t, peer.Start())
	s.awaitWhole()
}

func TestAnOnlyReplicaIsKeptHoweverDamaged(t *testing.T) {
	var log logged
	s := startStocked(t, cluster.Options{Nodes: 1, Log: &log})
	node := s.Nodes[0]
	s.spoil(node, ".sst", s.flipRow)
	require.NoError(t, node.Start())
	var read, corrupt int
	for p := range 40 {
		for _, table := range bothTables {
			if _, err := s.Get(t.Context(), &hengev1.GetRequest{Table: table, Key: columns{"p": number(p), "c": number(0)}}); err == nil {
				read++
			} else {
				refused(t, err, fault.Corrupt, "damaged")
				corrupt++
			}
		}
	}
	require.Positive(t, corrupt)
	require.Greater(t, read, corrupt)
	s.eventually(log.has("it keeps them"))

	s.spoil(node, ".sst", func([]byte) []byte { return nil })
	require.ErrorIs(t, node.Start(), storage.ErrNotRebuilt)
	require.NotEmpty(t, filesOf(t, node.Disk, databaseDir, "MANIFEST-"))
}

// watchedRenames calls a function on either side of each rename in the node's directory itself.
type watchedRenames struct {
	vfs.FS
	watch func()
}

func (w watchedRenames) Rename(from, to string) error {
	if w.PathDir(to) == cluster.Dir {
		w.watch()
		defer w.watch()
	}
	return w.FS.Rename(from, to)
}

func TestARebuildGoesOnAfterACrashAtAnyStep(t *testing.T) {
	var log logged
	var watch func()
	s := startStocked(t, cluster.Options{Log: &log, Storage: func(config *storage.Config) {
		if watch != nil {
			config.FS = watchedRenames{config.FS, watch}
		}
	}})
	node := s.Nodes[0]
	s.spoil(node, ".sst", s.flipRow)
	// The database is set aside, and then the identity is replaced.
	crashes := make(chan *vfs.MemFS, 4)
	watch = func() {
		// Otherwise this file system would keep a renamed directory under both its names.
		syncDirectory(t, node.Disk, cluster.Dir)
		crashes <- node.Disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 100, RNG: random.New(random.NewPCG(0, 0))})
	}
	require.NoError(t, node.Start())
	watch = nil
	s.meetDamage(func() bool { return len(crashes) == cap(crashes) })

	// The last has the new identity, which each of the others then replaces.
	for _, disk := range slices.Backward([]*vfs.MemFS{<-crashes, <-crashes, <-crashes, <-crashes}) {
		node.Stop()
		node.Disk = disk
		require.NoError(t, node.Start())
		s.eventually(func() bool { return len(filesOf(t, node.Disk, cluster.Dir, "damaged")) == 0 })
		s.awaitWhole()
	}
}
