package cluster

import (
	"fmt"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/services/storage"
)

// Dir is every node's data directory, on its own Disk.
const Dir = "/data"

// Node is a storage node's machine, whether or not the node is running.
type Node struct {
	// Name is like "storage-2".
	Name string
	Rack string
	Disk *vfs.MemFS

	cluster *Cluster
	running *storage.Node
	host    *host
}

// NewNode returns a machine with an empty disk. Its node is not started.
func (c *Cluster) NewNode() *Node {
	n := &Node{Name: fmt.Sprintf("storage-%d", len(c.Nodes)+1), Disk: vfs.NewCrashableMem(), cluster: c}
	if len(c.Nodes) < len(c.options.Racks) {
		n.Rack = c.options.Racks[len(c.Nodes)]
	}
	c.Nodes = append(c.Nodes, n)
	c.t.Cleanup(n.Stop)
	return n
}

// Start runs the node on what its disk holds.
func (n *Node) Start() (err error) {
	c := n.cluster
	n.host = c.Network.join(n.Name)
	n.running, err = storage.Start(c.context(), storage.Config{
		Env: c.env(n.Name), Network: n.host, Etcd: c.etcdClient, Name: n.Name, Rack: n.Rack,
		FS: n.Disk, Dir: Dir, Listen: c.listen(n.Name), GossipListen: "127.0.0.1:0", HintBytes: c.options.HintBytes,
		Tick: c.options.Tick, LogBytes: c.options.LogBytes,
	})
	return err
}

// Running reports whether the node has been started, and not stopped since.
func (n *Node) Running() bool { return n.running != nil }

// Stop drains and stops the node, if it is running.
func (n *Node) Stop() {
	if n.running != nil {
		require.NoError(n.cluster.t, n.running.Stop(n.cluster.context()))
		n.running = nil
	}
}

// LosePower stops machines at one instant. Their disks keep only what was synced.
func LosePower(nodes ...*Node) {
	for _, n := range nodes {
		n.host.dead.Store(true)
	}
	for _, n := range nodes {
		n.Disk = n.Disk.CrashClone(vfs.CrashCloneCfg{})
	}
	for _, n := range nodes {
		n.Stop()
	}
}
