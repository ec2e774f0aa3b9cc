package masterkey_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/masterkey"
)

func create(t *testing.T) (path string, keys masterkey.Keys) {
	path = filepath.Join(t.TempDir(), masterkey.FileName)
	require.NoError(t, masterkey.Create(path))
	return path, read(t, path)
}

func read(t *testing.T, path string) masterkey.Keys {
	keys, err := masterkey.Read(path)
	require.NoError(t, err)
	return keys
}

func TestAFileIsPrivateAndNeverMadeTwice(t *testing.T) {
	path, keys := create(t)
	require.ErrorIs(t, masterkey.Create(path), fs.ErrExist)
	require.Equal(t, keys, read(t, path))
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.EqualValues(t, 0o600, info.Mode().Perm())
	require.Equal(t, "["+keys[0].ID+"]", fmt.Sprintf("%+v", keys))
}

func TestOnlyAWholeFileIsRead(t *testing.T) {
	path, _ := create(t)
	keys, err := masterkey.Rotate(path)
	require.NoError(t, err)
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	as := func(text []byte) (masterkey.Keys, error) {
		require.NoError(t, os.WriteFile(path, text, 0o600))
		return masterkey.Read(path)
	}
	for length := range len(bytes.TrimSpace(text)) {
		_, err := as(text[:length])
		require.ErrorContains(t, err, "not a whole master key file")
	}
	_, err = as(bytes.Replace(text, []byte(`"number": 2`), []byte(`"number": 3`), 1))
	require.ErrorContains(t, err, "has been altered")
	saved, err := as(append([]byte("\ufeff"), bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))...))
	require.NoError(t, err)
	require.Equal(t, keys, saved)
}

func TestOnlyTheSameKeyUnwraps(t *testing.T) {
	_, keys := create(t)
	_, others := create(t)
	wrapped, err := keys.Current().Wrap([]byte("a data key"))
	require.NoError(t, err)
	plain, err := keys.Current().Unwrap(wrapped)
	require.NoError(t, err)
	require.Equal(t, "a data key", string(plain))
	_, err = others.Current().Unwrap(wrapped)
	require.Error(t, err)
}

func TestRotationsAtOnceLoseNoKey(t *testing.T) {
	path, _ := create(t)
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(path, link))
	require.NoError(t, os.WriteFile(path+".new", []byte("left by a crash"), 0o600))
	var rotating sync.WaitGroup
	made := make([]masterkey.Keys, 8)
	for i := range made {
		rotating.Go(func() { made[i], _ = masterkey.Rotate([]string{path, link}[i%2]) })
	}
	rotating.Wait()
	kept := read(t, path)
	require.Greater(t, len(kept), 1)
	for _, keys := range made {
		require.Subset(t, kept, keys)
	}
}

func TestKeysAreRetiredOnlyOnEveryNodesWord(t *testing.T) {
	path, old := create(t)
	keys, err := masterkey.Rotate(path)
	require.NoError(t, err)
	moved := &hengev1.NodeStatus{Name: "a", MasterKey: keys.Current().ID}
	for _, nodes := range [][]*hengev1.NodeStatus{nil, {moved, {Name: "down"}}, {moved, {Name: "behind", MasterKey: old[0].ID}}} {
		_, err := masterkey.Retire(path, nodes)
		require.ErrorIs(t, err, masterkey.ErrInUse)
		require.Equal(t, keys, read(t, path))
	}
	retired, err := masterkey.Retire(path, []*hengev1.NodeStatus{moved})
	require.NoError(t, err)
	require.Equal(t, old, retired)
	require.Equal(t, keys[:1], read(t, path))
}
