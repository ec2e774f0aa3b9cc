package localetcd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"go.etcd.io/etcd/client/pkg/v3/fileutil"
)

const (
	memberDir = "member"
	// foundingMark exists from before etcd's first file until just before its first client. Killed
	// in that time, etcd can leave a log with no members, from which it never becomes ready.
	foundingMark = "founding"
)

// directory is a data directory that this process holds.
type directory struct {
	path string
	lock *fileutil.LockedFile
}

func openDirectory(path string) (*directory, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	// etcd itself would wait for a directory that is in use, without a word.
	lock, err := fileutil.TryLockFile(filepath.Join(path, "lock"), os.O_WRONLY|os.O_CREATE, 0o600)
	if errors.Is(err, fileutil.ErrLocked) {
		return nil, fmt.Errorf("another etcd is using %s", path)
	}
	if err != nil {
		return nil, err
	}
	d := &directory{path, lock}
	if err := d.beginFounding(); err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

// beginFounding marks a new directory, and empties one whose first start was cut short.
func (d *directory) beginFounding() error {
	member, mark := filepath.Join(d.path, memberDir), filepath.Join(d.path, foundingMark)
	if _, err := os.Stat(mark); err == nil {
		return os.RemoveAll(member)
	}
	if _, err := os.Stat(member); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.WriteFile(mark, nil, 0o600); err != nil {
		return err
	}
	return d.sync()
}

// founded makes the directory's contents permanent.
func (d *directory) founded() error {
	if err := os.RemoveAll(filepath.Join(d.path, foundingMark)); err != nil {
		return err
	}
	return d.sync()
}

func (d *directory) sync() error {
	file, err := os.Open(d.path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

func (d *directory) close() { d.lock.Close() }

// databaseReserve is many times what a catalog of a few thousand ranges takes.
const databaseReserve = 8 << 20

// reserve preallocates etcd's database, as etcd does its log. A write that found no space would end the
// process, and with it any storage nodes there, which could have gone on serving reads.
func (d *directory) reserve() {
	if db, err := os.OpenFile(filepath.Join(d.path, memberDir, "snap", "db"), os.O_WRONLY, 0); err == nil {
		_ = fileutil.Preallocate(db, databaseReserve, false) // etcd works without.
		db.Close()
	}
}
