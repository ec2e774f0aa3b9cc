package cluster

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/masterkey"
)

// Encrypt makes a new master key, which storage nodes get from their next start on.
func (c *Cluster) Encrypt() {
	c.MasterKey = filepath.Join(c.t.TempDir(), masterkey.FileName)
	require.NoError(c.t, masterkey.Create(c.MasterKey))
}

// Files returns what the node's disk holds, by path, as a thief would find it.
func (n *Node) Files() map[string][]byte {
	files := map[string][]byte{}
	require.NoError(n.cluster.t, readAll(n.Disk, Dir, files))
	return files
}

// EtcdFiles does the same for etcd.
func (c *Cluster) EtcdFiles() map[string][]byte {
	files := map[string][]byte{}
	require.NoError(c.t, readAll(vfs.Default, c.etcdConfig.Dir, files))
	return files
}

// readAll passes over a file that is deleted meanwhile.
func readAll(disk vfs.FS, path string, files map[string][]byte) error {
	file, err := disk.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !info.IsDir() {
		content := make([]byte, info.Size())
		n, err := file.ReadAt(content, 0)
		if files[path] = content[:n]; errors.Is(err, io.EOF) {
			return nil
		}
		return err
	}
	names, err := disk.List(path)
	for _, name := range names {
		err = errors.Join(err, readAll(disk, disk.PathJoin(path, name), files))
	}
	return err
}
