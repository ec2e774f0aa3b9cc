package cluster

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/services/storage"
)

// Dir is every node's data directory, on its own Disk.
const Dir = "/data"

// Node is a storage node's machine, whether or not the node is running.
type Node struct {
	// Name is like "storage-2".
	Name             string
	Datacenter, Rack string
	Disk             *vfs.MemFS

	cluster *Cluster
	running *storage.Node
	host    *host
	syncs   syncTimes
	crashes *rand.Rand
}

// NewNode returns a machine with an empty disk. Its node is not started.
func (c *Cluster) NewNode() *Node {
	n := &Node{Name: fmt.Sprintf("storage-%d", len(c.Nodes)+1), Disk: vfs.NewCrashableMem(), cluster: c, Datacenter: c.Datacenter(len(c.Nodes))}
	n.crashes = rand.New(rand.NewPCG(c.options.Seed, uint64(len(c.Nodes))))
	n.syncs.longest, n.syncs.random = c.options.SyncTime, rand.New(rand.NewPCG(n.crashes.Uint64(), 0))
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
	config := storage.Config{
		Env: c.env(n.Name), Network: n.host, Etcd: c.etcdClient, Name: n.Name, Datacenter: n.Datacenter, Rack: n.Rack,
		FS: slowFS{n.Disk, &n.syncs}, Dir: Dir, Listen: c.listen(n.Name), GossipListen: "127.0.0.1:0", HintBytes: c.options.HintBytes,
		Tick: c.options.Tick, LogBytes: c.options.LogBytes, RequestIDTime: c.options.RequestIDTime, MasterKey: c.MasterKey,
	}
	if k := c.keyring; k != nil {
		config.GossipKey = k.Key.Gossip()
	}
	if c.options.Storage != nil {
		c.options.Storage(&config)
	}
	n.running, err = storage.Start(c.context(), config)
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

// SlowDisk makes each sync that begins from now on take this much longer.
func (n *Node) SlowDisk(by time.Duration) { n.syncs.extra.Store(int64(by)) }

// Kill ends the nodes' processes at one instant. Their disks keep all that was written.
func Kill(nodes ...*Node) { Crash(100, nodes...) }

// LosePower stops machines at one instant. Their disks keep only what was synced.
func LosePower(nodes ...*Node) { Crash(0, nodes...) }

// Crash stops machines at one instant. Their disks keep what was synced, and about this percentage
// of the other blocks.
func Crash(survivingPercent int, nodes ...*Node) {
	// Silence comes first, so that nothing which the copy lacks can have been acknowledged.
	for _, n := range nodes {
		n.host.die()
	}
	for _, n := range nodes {
		n.Disk = n.Disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: survivingPercent, RNG: n.crashes})
	}
	for _, n := range nodes {
		if n.running != nil {
			n.cluster.bury(n.host, n.running.Stop)
			n.running = nil
		}
	}
}
