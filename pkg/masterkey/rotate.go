package masterkey

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"go.etcd.io/etcd/client/pkg/v3/fileutil"
)

// MaxKeys is how many a file may hold.
const MaxKeys = 100

// Rotate gives a file a new current key, keeps the others, and returns them all.
func Rotate(path string) (Keys, error) {
	return change(path, func(keys Keys) (Keys, error) {
		if len(keys) >= MaxKeys {
			return nil, fmt.Errorf("%s holds %d keys already; run `henge key retire` first", path, len(keys))
		}
		return slices.Insert(keys, 0, newKey()), nil
	})
}

// Retire deletes every key but the current one, which the caller has seen every node use.
func Retire(path, current string) error {
	_, err := change(path, func(keys Keys) (Keys, error) {
		if keys.Current().ID != current {
			return nil, fmt.Errorf("%s has just been rotated again, so no key was retired", path)
		}
		return keys[:1], nil
	})
	return err
}

// change replaces a file whole or not at all. Without the lock, one of two rotations could drop the other's key after a node had taken it.
func change(path string, edit func(Keys) (Keys, error)) (Keys, error) {
	if _, err := Read(path); err != nil {
		return nil, err
	}
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	lock, err := fileutil.TryLockFile(path+".lock", os.O_WRONLY|os.O_CREATE, 0o600)
	if errors.Is(err, fileutil.ErrLocked) {
		return nil, fmt.Errorf("another command is changing %s; try again", path)
	}
	if err != nil {
		return nil, err
	}
	defer lock.Close()

	keys, err := Read(path)
	if err == nil {
		keys, err = edit(keys)
	}
	if err != nil {
		return nil, err
	}
	return keys, replace(path, keys)
}

func replace(path string, keys Keys) error {
	old, err := os.Stat(path)
	if err != nil {
		return err
	}
	draft := path + ".new"
	if err := os.Remove(draft); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := write(draft, keys, old); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	return flush(filepath.Dir(path))
}
