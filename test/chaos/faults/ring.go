package faults

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/storage"
	"github.com/hengedb/henge/test/cluster"
)

// ask makes a request of an operator's. Other faults may defeat it, and the ring may be too small for it.
func (s *Scene) ask(request func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), 50*s.Tick)
	defer cancel()
	err := request(ctx)
	if fault.Transient(err) || fault.Is(err, fault.NotEnoughNodes, fault.NodeNotFound, fault.InvalidRequest) {
		return errNoChance
	}
	return err
}

func decommission(s *Scene) error {
	name := s.Cluster.Nodes[s.Random.IntN(len(s.Cluster.Nodes))].Name
	s.note("%s", name)
	return s.ask(func(ctx context.Context) error {
		_, err := s.Client.Cluster().DecommissionNode(ctx, &hengev1.DecommissionNodeRequest{Name: name})
		return err
	})
}

// changeReplication keeps at least three replicas in all, so that one wrong clock is never the median.
func changeReplication(s *Scene) error {
	replication := map[string]uint32{s.Cluster.Datacenter(0): 3 + s.Random.Uint32N(2)}
	if other := s.Cluster.Datacenter(1); other != s.Cluster.Datacenter(0) {
		replication = map[string]uint32{other: 1 + s.Random.Uint32N(3)}
	}
	s.note("%v", replication)
	return s.ask(func(ctx context.Context) error {
		_, err := s.Client.Schema().AlterKeyspace(ctx, &hengev1.AlterKeyspaceRequest{Name: "main", Replication: replication})
		return err
	})
}

// loseDisk starts a node again on an empty disk. If the cluster cannot do without the old one, that is put back.
func loseDisk(s *Scene) error {
	node := s.nodes()[0]
	s.note("%s", node.Name)
	cluster.Kill(node)
	time.Sleep(s.ticks(0, 10))
	old := node.Disk
	if node.Disk = vfs.NewCrashableMem(); node.Start() == nil {
		return nil
	}
	node.Disk = old
	if err := restart(node); err != nil {
		return err
	}
	return errNoChance
}

// rejoinNode brings back, as a new node, one that has been decommissioned.
func rejoinNode(s *Scene) error {
	var status *hengev1.StatusResponse
	err := s.ask(func(ctx context.Context) (err error) {
		status, err = s.Client.Status(ctx)
		return err
	})
	if err != nil {
		return err
	}
	for _, node := range s.Cluster.Nodes {
		if !slices.ContainsFunc(status.Nodes, func(listed *hengev1.NodeStatus) bool { return listed.Name == node.Name }) {
			s.note("%s", node.Name)
			cluster.Kill(node)
			return restart(node)
		}
	}
	return errNoChance
}

// restart starts a node on its disk or, if it has left the cluster, on an empty one.
func restart(node *cluster.Node) error {
	err := node.Start()
	if errors.Is(err, storage.ErrLeft) {
		node.Disk = vfs.NewCrashableMem()
		err = node.Start()
	}
	return err
}
