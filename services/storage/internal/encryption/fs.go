// Package encryption is a file system that encrypts a node's database with AES-256, and the data keys
// with which it does that. docs/encryption.md has the format.
package encryption

import (
	"errors"
	"io/fs"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// logCategory is that of the only files which Pebble reads although it may never have synced them.
const logCategory vfs.DiskWriteCategory = "pebble-wal"

// FS stores each file that is not empty as a header, and then its bytes in counter mode. No place in a file is
// written twice under one header. Links and renames pass through, since nothing depends on a name.
//
// What a crash leaves unwritten decrypts to noise. Pebble takes that as it takes zeros, or the old contents of
// a recycled log: for the end, unless a later record says that it had been synced.
type FS struct {
	vfs.FS
	config Config
	ring   atomic.Pointer[ring]
}

// Unwrap implements vfs.FS.
func (e *FS) Unwrap() vfs.FS { return e.FS }

// Create implements vfs.FS. A log's header is synced before it gets any record. So no crash leaves records
// behind a torn header, and a log that has them behind a bad one is damaged, rather than empty.
func (e *FS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	h, stream, err := e.ring.Load().newFile()
	if err != nil {
		return nil, err
	}
	raw, err := e.FS.Create(name, category)
	if err != nil {
		return nil, err
	}
	f := &file{raw: raw, stream: stream, unwritten: h}
	if category == logCategory {
		if err := errors.Join(f.writeHeader(), raw.SyncData()); err != nil {
			return nil, errors.Join(err, raw.Close())
		}
	}
	return f, nil
}

// ReuseForWrite implements vfs.FS. The file gets a new header, and so a new keystream. That is synced
// under the old name, which Pebble will never read again.
func (e *FS) ReuseForWrite(oldName, newName string, category vfs.DiskWriteCategory) (vfs.File, error) {
	h, stream, err := e.ring.Load().newFile()
	if err != nil {
		return nil, err
	}
	old, err := e.FS.OpenReadWrite(oldName, category)
	if err != nil {
		return nil, err
	}
	_, err = old.WriteAt(h, 0)
	if err := errors.Join(err, old.SyncData(), old.Close()); err != nil {
		return nil, err
	}
	raw, err := e.FS.ReuseForWrite(oldName, newName, category)
	if err != nil {
		return nil, err
	}
	// There is no seek, so the same header is written again. The file may also be a new one, which needs it.
	f := &file{raw: raw, stream: stream, unwritten: h}
	if err := errors.Join(f.writeHeader(), raw.SyncData()); err != nil {
		return nil, errors.Join(err, raw.Close())
	}
	return f, nil
}

// Open implements vfs.FS.
func (e *FS) Open(name string, options ...vfs.OpenOption) (vfs.File, error) {
	raw, err := e.FS.Open(name, options...)
	if err != nil {
		return nil, err
	}
	f := &file{raw: raw}
	h, err := readHeader(raw)
	if h != nil {
		f.stream, err = e.ring.Load().streamOf(h)
	}
	if err != nil {
		_ = raw.Close() // Nothing was written.
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return f, nil
}

// OpenReadWrite refuses, since writing in place would use a keystream twice. Pebble needs it only to cache remote storage.
func (e *FS) OpenReadWrite(name string, _ vfs.DiskWriteCategory, _ ...vfs.OpenOption) (vfs.File, error) {
	return nil, &fs.PathError{Op: "open", Path: name, Err: errInPlace}
}

// Stat implements vfs.FS.
func (e *FS) Stat(name string) (vfs.FileInfo, error) { return withoutHeader(e.FS.Stat(name)) }

type fileInfo struct{ vfs.FileInfo }

func (i fileInfo) Size() int64 { return max(i.FileInfo.Size()-headerBytes, 0) }

func withoutHeader(info vfs.FileInfo, err error) (vfs.FileInfo, error) {
	if err != nil || info.IsDir() {
		return info, err
	}
	return fileInfo{info}, nil
}
