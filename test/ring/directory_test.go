package ring_test

import (
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/cluster"
)

func TestADataDirectoryIsRefusedUnlessItFits(t *testing.T) {
	r := start(t, cluster.Options{})
	r.put(all, key(1))
	node := r.Nodes[0]
	node.Stop()
	sound := node.Disk
	other := cluster.Start(t, cluster.Options{Nodes: 1})
	other.Nodes[0].Stop()

	const identity = cluster.Dir + "/identity.json"
	rewrite := func(content string) func() {
		return func() {
			file, err := node.Disk.Create(identity, vfs.WriteCategoryUnspecified)
			require.NoError(t, err)
			_, err = file.Write([]byte(content))
			require.NoError(t, err)
			require.NoError(t, file.Close())
		}
	}
	for message, change := range map[string]func(){
		"has format 2":                          rewrite(`{"format": 2, "cluster": {"changed": true}}`),
		"is damaged":                            rewrite(``),
		"is of another cluster":                 func() { node.Disk = other.Nodes[0].Disk },
		"with another data directory":           func() { node.Name = "storage-2" },
		"its identity file is gone":             func() { require.NoError(t, node.Disk.Remove(identity)) },
		"does not exist":                        func() { require.NoError(t, node.Disk.RemoveAll(cluster.Dir+"/pebble")) },
		"datacenter datacenter1 and rack rack1": func() { node.Rack = "elsewhere" },
	} {
		node.Disk, node.Name, node.Rack = sound.CrashClone(vfs.CrashCloneCfg{}), "storage-1", ""
		change()
		require.ErrorContains(t, node.Start(), message)
	}

	node.Disk, node.Name, node.Rack = sound, "storage-1", ""
	require.NoError(t, node.Start())
	r.only(0, func() { require.Equal(t, "c=1 p=1", r.get(one, key(1))) })
}
