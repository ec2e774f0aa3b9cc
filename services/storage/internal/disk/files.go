package disk

import (
	"os"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// These are the operations that take space. A sync that fails cannot be repeated, since the kernel may
// have dropped the data, and Pebble does without a preallocation that fails.

// Create implements vfs.FS.
func (d *Disk) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return d.open(func() (vfs.File, error) { return d.FS.Create(name, category) })
}

// OpenReadWrite implements vfs.FS.
func (d *Disk) OpenReadWrite(name string, category vfs.DiskWriteCategory, options ...vfs.OpenOption) (vfs.File, error) {
	return d.open(func() (vfs.File, error) { return d.FS.OpenReadWrite(name, category, options...) })
}

// ReuseForWrite implements vfs.FS.
func (d *Disk) ReuseForWrite(oldName, newName string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return d.open(func() (vfs.File, error) { return d.FS.ReuseForWrite(oldName, newName, category) })
}

// Link implements vfs.FS.
func (d *Disk) Link(oldName, newName string) error {
	return d.insist(func() error { return d.FS.Link(oldName, newName) })
}

// Rename implements vfs.FS.
func (d *Disk) Rename(oldName, newName string) error {
	return d.insist(func() error { return d.FS.Rename(oldName, newName) })
}

// MkdirAll implements vfs.FS.
func (d *Disk) MkdirAll(dir string, permissions os.FileMode) error {
	return d.insist(func() error { return d.FS.MkdirAll(dir, permissions) })
}

// Unwrap implements vfs.FS.
func (d *Disk) Unwrap() vfs.FS { return d.FS }

func (d *Disk) open(open func() (vfs.File, error)) (opened vfs.File, err error) {
	err = d.insist(func() error {
		opened, err = open()
		return err
	})
	if err != nil {
		return nil, err
	}
	return file{opened, d}, nil
}

type file struct {
	vfs.File
	disk *Disk
}

func (f file) Write(data []byte) (written int, err error) {
	err = f.disk.insist(func() error {
		n, err := f.File.Write(data[written:])
		written += n
		return err
	})
	return written, err
}

func (f file) WriteAt(data []byte, offset int64) (written int, err error) {
	err = f.disk.insist(func() error {
		written, err = f.File.WriteAt(data, offset)
		return err
	})
	return written, err
}
