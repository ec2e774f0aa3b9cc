package cluster

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// syncTimes decides how long one disk's syncs take.
type syncTimes struct {
	longest time.Duration
	extra   atomic.Int64

	mu     sync.Mutex
	random *rand.Rand
}

func (s *syncTimes) next() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Duration(s.random.Int64N(int64(s.longest)+1) + s.extra.Load())
}

// slowFS makes syncs take time. Instant ones would hide an acknowledgement that is sent too early.
type slowFS struct {
	vfs.FS
	times *syncTimes
}

func (fs slowFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return fs.slow(fs.FS.Create(name, category))
}

func (fs slowFS) OpenReadWrite(name string, category vfs.DiskWriteCategory, options ...vfs.OpenOption) (vfs.File, error) {
	return fs.slow(fs.FS.OpenReadWrite(name, category, options...))
}

func (fs slowFS) ReuseForWrite(oldName, newName string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return fs.slow(fs.FS.ReuseForWrite(oldName, newName, category))
}

func (fs slowFS) OpenDir(name string) (vfs.File, error) { return fs.slow(fs.FS.OpenDir(name)) }

func (fs slowFS) slow(file vfs.File, err error) (vfs.File, error) {
	if err != nil {
		return nil, err
	}
	return slowFile{file, fs.times}, nil
}

type slowFile struct {
	vfs.File
	times *syncTimes
}

func (f slowFile) Sync() error {
	time.Sleep(f.times.next())
	return f.File.Sync()
}

func (f slowFile) SyncData() error { return f.Sync() }
