package ring_test

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/storage"
	"github.com/hengedb/henge/test/cluster"
)

// diskSize gives a reserve of 2 MiB, and a ballast of 256 KiB.
const diskSize = 8 << 20

// space is what one node's disk has to give.
type space struct {
	// foreign is what other programs have taken. Of the node's files only tables count, since its logs
	// have a fixed size on a real disk.
	foreign atomic.Int64
	// Once it is exhausted, writes get only what deleted files have given back, unless that is snatched.
	exhausted, snatched atomic.Bool
	ballast, returned   atomic.Int64
}

// take returns how much of a write fits.
func (s *space) take(size int) int {
	if !s.exhausted.Load() {
		return size
	}
	short := min(max(-s.returned.Add(-int64(size)), 0), int64(size))
	s.returned.Add(short)
	return size - int(short)
}

type smallDisk struct {
	vfs.FS
	*space
}

func (d smallDisk) GetDiskUsage(string) (vfs.DiskUsage, error) {
	free := diskSize - d.foreign.Load()
	names, _ := d.List(databaseDir)
	for _, name := range names {
		if info, err := d.Stat(d.PathJoin(databaseDir, name)); err == nil && strings.HasSuffix(name, ".sst") {
			free -= info.Size()
		}
	}
	if d.exhausted.Load() {
		free = d.returned.Load()
	}
	return vfs.DiskUsage{TotalBytes: diskSize, AvailBytes: uint64(max(free, 0))}, nil
}

func (d smallDisk) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := d.FS.Create(name, category)
	return smallFile{file, d.space, name}, err
}

func (d smallDisk) ReuseForWrite(oldName, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := d.FS.ReuseForWrite(oldName, name, category)
	return smallFile{file, d.space, name}, err
}

func (d smallDisk) Remove(name string) error {
	if strings.HasSuffix(name, "ballast") && !d.snatched.Load() {
		d.returned.Add(d.ballast.Swap(0))
	} else if info, err := d.Stat(name); err == nil && d.exhausted.Load() && !d.snatched.Load() {
		d.returned.Add(info.Size())
	}
	return d.FS.Remove(name)
}

type smallFile struct {
	vfs.File
	*space
	name string
}

func (f smallFile) Preallocate(_, size int64) error {
	if strings.HasSuffix(f.name, "ballast") {
		f.ballast.Store(size)
	}
	return nil
}

func (f smallFile) Write(data []byte) (int, error) {
	written, err := f.File.Write(data[:f.take(len(data))])
	if err == nil && written < len(data) {
		err = syscall.ENOSPC
	}
	return written, err
}

func startOnSmallDisks(t *testing.T) (stocked, []*space) {
	spaces := []*space{{}, {}, {}}
	return startStocked(t, cluster.Options{Storage: func(config *storage.Config) {
		config.FS = smallDisk{config.FS, spaces[config.Name[len(config.Name)-1]-'1']}
	}}), spaces
}

func (s stocked) awaitFull(want ...bool) {
	s.t.Helper()
	s.eventually(func() bool {
		return slices.EqualFunc(s.status().Nodes, want, func(node *hengev1.NodeStatus, full bool) bool { return node.Up && node.DiskFull == full })
	})
}

// rewrite changes a table's files, but not what it holds.
func (s stocked) rewrite(table string) error {
	_, err := s.Update(s.t.Context(), &hengev1.UpdateRequest{
		Table: table, Key: columns{"p": number(0), "c": number(0)}, Changes: []*hengev1.Change{client.Remove("absent")},
	})
	return err
}

func (s stocked) awaitWrites() {
	s.t.Helper()
	for _, table := range bothTables {
		s.eventually(func() bool { return s.rewrite(table) == nil })
	}
}

func (s stocked) servesOnlyReads() {
	s.t.Helper()
	for _, level := range []hengev1.Consistency{one, quorum, all, serial} {
		s.serves(level)
	}
	for _, table := range bothTables {
		refused(s.t, s.rewrite(table), fault.DiskFull, "nothing was changed")
	}
}

func TestFullDisksRefuseWritesAndServeReadsUntilATableIsDropped(t *testing.T) {
	s, spaces := startOnSmallDisks(t)
	spaces[0].foreign.Store(diskSize)
	s.awaitFull(true, false, false)
	for _, table := range bothTables {
		require.NoError(t, s.rewrite(table), "the others have room")
	}
	s.eventually(func() bool { return s.status().Nodes[0].Leaders == 0 })
	s.awaitWrites()
	spaces[0].foreign.Store(0)
	s.awaitFull(false, false, false)

	s.create(&hengev1.Table{Name: "large", Open: true, Columns: declare("p int"), PartitionKey: []string{"p"}})
	for p := range 16 {
		_, err := s.Put(t.Context(), &hengev1.PutRequest{Table: "large", Row: columns{"p": number(p), "v": text(noise(128 << 10))}, Consistency: all})
		require.NoError(t, err)
	}
	for _, space := range spaces {
		space.foreign.Store(diskSize - 7<<19)
	}
	s.awaitFull(true, true, true)
	s.servesOnlyReads()

	s.Nodes[0].Stop()
	require.NoError(t, s.Nodes[0].Start())
	s.servesOnlyReads()

	_, err := s.DropTable(t.Context(), &hengev1.DropTableRequest{Table: "large"})
	require.NoError(t, err)
	s.awaitFull(false, false, false)
	s.awaitWrites()
}

func TestDisksThatFillAtOnceMakeWritesWait(t *testing.T) {
	s, spaces := startOnSmallDisks(t)
	s.settled(1, 1, 0)
	for _, space := range spaces {
		space.snatched.Store(true)
		space.exhausted.Store(true)
	}
	// The nodes may take these before they know, and then can neither finish nor refuse them.
	var caught sync.WaitGroup
	for _, table := range bothTables {
		caught.Go(func() {
			_, _ = s.Delete(t.Context(), &hengev1.DeleteRequest{Table: table, Key: columns{"p": number(-1), "c": number(0)}})
		})
	}
	s.awaitFull(true, true, true)
	for _, table := range bothTables {
		for p := range 40 {
			got, err := s.Get(t.Context(), &hengev1.GetRequest{Table: table, Key: columns{"p": number(p), "c": number(0)}})
			require.NoError(t, err)
			require.Contains(t, s.rows, show(got.Row))
		}
		refused(t, s.rewrite(table), fault.DiskFull, "nothing was changed")
	}

	node := s.Nodes[2]
	node.Stop()
	cluster.Kill(node) // Its process ends, and with it its lock.
	require.ErrorContains(t, node.Start(), "the disk has no space left")
	cluster.Kill(node)

	for _, space := range spaces {
		space.exhausted.Store(false)
	}
	caught.Wait()
	require.NoError(t, node.Start())
	s.awaitFull(false, false, false)
	s.awaitWrites()
	s.serves(all)
}

func TestTheBallastLetsANodeRestartOnADiskWithNoSpace(t *testing.T) {
	s, spaces := startOnSmallDisks(t)
	node := s.Nodes[0]
	// This start writes the rows to a table file, so that the next has less to write than the ballast gives.
	node.Stop()
	require.NoError(t, node.Start())
	node.Stop()
	spaces[0].exhausted.Store(true)
	require.NoError(t, node.Start())
	s.awaitFull(true, false, false)
	s.only(0, func() { s.serves(one) })
	require.Empty(t, filesOf(t, node.Disk, cluster.Dir, "ballast"))

	spaces[0].exhausted.Store(false)
	s.eventually(func() bool { return len(filesOf(t, node.Disk, cluster.Dir, "ballast")) == 1 })
}
