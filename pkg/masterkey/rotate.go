package masterkey

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.etcd.io/etcd/client/pkg/v3/fileutil"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

// MaxKeys is how many a file may hold.
const MaxKeys = 100

// Rotate gives a file a new current key, keeps the others, and returns them all.
func Rotate(path string) (Keys, error) {
	return change(path, func(keys Keys) (Keys, error) {
		if len(keys) >= MaxKeys {
			return nil, fmt.Errorf("%s holds %d keys already; run `henge key retire` first", path, len(keys))
		}
		return slices.Insert(keys, 0, newKey(keys.Current().Series, keys.Current().Number+1)), nil
	})
}

// ErrInUse refuses to retire keys.
var ErrInUse = errors.New("no key was retired")

// Retire deletes every key but the current one, if all of a cluster's nodes report that. It returns those that it deleted.
func Retire(path string, nodes []*hengev1.NodeStatus) (retired Keys, err error) {
	_, err = change(path, func(keys Keys) (Keys, error) {
		if len(nodes) == 0 {
			return nil, fmt.Errorf("%w, since the cluster has no storage node to vouch for that", ErrInUse)
		}
		if behind := keys.NotYetAt(nodes); len(behind) > 0 {
			return nil, fmt.Errorf("%w, since these nodes do not report master key %s: %s; `henge key status` says why",
				ErrInUse, keys.Current(), strings.Join(behind, ", "))
		}
		retired = keys[1:]
		return keys[:1], nil
	})
	return retired, err
}

// NotYetAt names the nodes that do not report the current key. One that is down reports none.
func (keys Keys) NotYetAt(nodes []*hengev1.NodeStatus) (names []string) {
	for _, node := range nodes {
		if node.GetMasterKey() != keys.Current().ID {
			names = append(names, node.GetName())
		}
	}
	return names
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
