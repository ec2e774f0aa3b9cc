package storage

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
)

var validLabel = regexp.MustCompile(`^[A-Za-z0-9_.:-]{1,128}$`)

func checkLabels(config Config) error {
	for _, label := range []string{config.Name, config.Datacenter, config.Rack} {
		if !validLabel.MatchString(label) {
			return fmt.Errorf("a node's name, datacenter and rack are 1 to 128 letters, digits and _.:- characters, not %q", label)
		}
	}
	return nil
}

// register makes the catalog's record of this node true. Without etcd, it goes on trying in the
// background.
func (n *Node) register(ctx context.Context, store *catalog.Store, etcdUp bool, self *clusterv1.Node) error {
	if etcdUp {
		return announce(ctx, store, self)
	}
	n.parts.Go(func(ctx context.Context) {
		if err := announce(ctx, store, self); err != nil && ctx.Err() == nil {
			n.env.Log.Error("the node could not register", "error", err)
		}
	})
	return nil
}

func announce(ctx context.Context, store *catalog.Store, self *clusterv1.Node) error {
	for {
		_, err := store.Update(ctx, func(snapshot *catalog.Snapshot, change *catalog.Change) error {
			for _, node := range snapshot.Nodes {
				if node.Name == self.Name && node.Id != self.Id {
					return fmt.Errorf("the name %s belongs to a node with another data directory; start that one, or give this one a new name", self.Name)
				}
			}
			switch old := snapshot.Node(self.Id); {
			case old != nil && (old.Datacenter != self.Datacenter || old.Rack != self.Rack):
				return fmt.Errorf("node %s was placed in datacenter %s and rack %s, and its replicas rely on that; start it with those", old.Name, old.Datacenter, old.Rack)
			case !proto.Equal(old, self):
				change.PutNode(self)
			}
			return nil
		})
		if !fault.Transient(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(10 * retryPause):
		}
	}
}

// obey starts the groups of new ranges, and drops the links to old addresses and the data of dropped
// tables.
func (n *Node) obey(snapshot *catalog.Snapshot) {
	n.ring.Links.Retain(n.ring.Catalog.Knows)
	// A dropped keyspace's groups stop first, or they could write to it again.
	if err := n.groups.Reconcile(); err != nil {
		n.env.Log.Error("starting or stopping Raft groups failed", "error", err)
	}
	if err := n.engine.Drop(keys.DataTag, snapshot.TableDropped); err != nil {
		n.env.Log.Error("deleting the rows of dropped tables failed", "error", err)
	}
}
