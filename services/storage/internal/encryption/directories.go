package encryption

import (
	"errors"
	"io/fs"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// filesIn returns the paths of some files of a directory, which need not exist. It leaves out empty ones,
// and so Pebble's LOCK: opening and closing that would release it.
func filesIn(disk vfs.FS, dir string, wanted func(name string) bool) (paths []string, err error) {
	names, err := disk.List(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, name := range names {
		if !wanted(name) {
			continue
		}
		path := disk.PathJoin(dir, name)
		switch info, err := disk.Stat(path); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case !info.IsDir() && info.Size() > 0:
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// makeDir makes a directory and its missing parents, durably.
func makeDir(disk vfs.FS, path string) error {
	parent := disk.PathDir(path)
	if _, err := disk.Stat(path); !errors.Is(err, fs.ErrNotExist) || parent == path {
		return err
	}
	if err := makeDir(disk, parent); err != nil {
		return err
	}
	if err := disk.MkdirAll(path, 0o755); err != nil {
		return err
	}
	return syncDir(disk, parent)
}

func syncDir(disk vfs.FS, path string) error {
	dir, err := disk.OpenDir(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
