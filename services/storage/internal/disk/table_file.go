package disk

import (
	"bufio"
	"cmp"

	"github.com/cockroachdb/pebble/v2/vfs"
)

const tableWriteBytes = 256 << 10

// tableFile gathers the blocks that Pebble writes one by one, since the kernel's cost is mostly by the call. Nothing reads a table
// before it is closed.
type tableFile struct {
	vfs.File
	pending *bufio.Writer
}

func newTableFile(f vfs.File) tableFile { return tableFile{f, bufio.NewWriterSize(f, tableWriteBytes)} }

func (f tableFile) Write(data []byte) (int, error) { return f.pending.Write(data) }

func (f tableFile) Sync() error { return cmp.Or(f.pending.Flush(), f.File.Sync()) }

func (f tableFile) SyncData() error { return cmp.Or(f.pending.Flush(), f.File.SyncData()) }

func (f tableFile) SyncTo(length int64) (fullSync bool, err error) {
	if err := f.pending.Flush(); err != nil {
		return false, err
	}
	return f.File.SyncTo(length)
}

func (f tableFile) Close() error { return cmp.Or(f.pending.Flush(), f.File.Close()) }
