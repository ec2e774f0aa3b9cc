package storage

import (
	"context"
	"fmt"
	"regexp"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
)

var validLabel = regexp.MustCompile(`^[A-Za-z0-9_.:-]{1,128}$`)

// ValidLabel reports whether a node, a datacenter or a rack can have that name.
func ValidLabel(label string) bool { return validLabel.MatchString(label) }

func checkLabels(config Config) error {
	for _, label := range []string{config.Name, config.Datacenter, config.Rack} {
		if !ValidLabel(label) {
			return fmt.Errorf("a node's name, datacenter and rack are 1 to 128 letters, digits and _.:- characters, not %q", label)
		}
	}
	return nil
}

// register makes the catalog's record of this node true. Without etcd, it goes on trying in the
// background.
func (n *member) register(ctx context.Context, etcdUp bool, self *clusterv1.Node) error {
	register := func(ctx context.Context) error {
		return n.roster.patiently(ctx, func() error { return n.announce(ctx, self) })
	}
	if etcdUp {
		return register(ctx)
	}
	n.parts.Go(func(ctx context.Context) {
		if err := register(ctx); err != nil && ctx.Err() == nil && !departed(n.ring.Catalog.Current(), self.Id) {
			n.env.Log.Error("the node could not register", "error", err)
		}
	})
	return nil
}

// announce lets a new node take the name of one that is down, which the same change gives up.
func (n *member) announce(ctx context.Context, self *clusterv1.Node) error {
	var answers roll
	asked := holder(n.ring.Catalog.Current(), self.Name)
	if asked != nil && asked.Id != self.Id {
		answers = n.roster.call(ctx, asked.Id)
	}
	var replaced bool
	_, err := n.roster.store.Update(ctx, func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		old, namesake := snapshot.Node(self.Id), holder(snapshot, self.Name)
		switch replaced = namesake != nil && namesake.Id != self.Id; {
		case departed(snapshot, self.Id):
			return n.checkWanted(n.roster.config, snapshot, self.Id)
		case replaced && old != nil:
			return fmt.Errorf("the name %s belongs to a node with another data directory, and this one is %s's; start it under that name", self.Name, old.Name)
		case replaced && namesake.Id != asked.GetId():
			return catalog.ErrStale
		case replaced:
			if err := n.roster.canReplace(snapshot, namesake, answers); err != nil {
				return err
			}
			change.PutNode(asLost(namesake))
		}
		current := proto.CloneOf(self)
		if current.State = old.GetState(); !proto.Equal(old, current) {
			change.PutNode(current)
		}
		return nil
	})
	if err == nil && replaced {
		n.env.Log.Warn("this node's directory was empty, so the one that had its name is given up, and its replicas are being rebuilt from the others; the old directory is of no more use")
	}
	return err
}

func departed(snapshot *catalog.Snapshot, node uint64) bool {
	return snapshot.Retired(node) || snapshot.Node(node).GetState() == lost
}

// checkWanted refuses to serve for a node that has left, or that claims another place. One that has left
// and is damaged was about to begin again.
func (n *member) checkWanted(config Config, snapshot *catalog.Snapshot, self uint64) error {
	switch old := snapshot.Node(self); {
	case old != nil && (old.Datacenter != config.Datacenter || old.Rack != config.Rack):
		return fmt.Errorf("node %s was placed in datacenter %s and rack %s, and its replicas rely on that; start it with those", old.Name, old.Datacenter, old.Rack)
	case !departed(snapshot, self):
		return nil
	case n.engine.Damaged():
		return fault.New(fault.Corrupt, "%s is damaged", config.Dir)
	default:
		return hasLeft(config)
	}
}

func hasLeft(config Config) error {
	return fmt.Errorf("%w: it was decommissioned, removed or replaced, and what %s holds is out of date. "+
		"Delete that directory; started with an empty one, it joins as a new node", ErrLeft, config.Dir)
}

// awaitDeparture returns once the node has left or ctx has ended, and whether it was being decommissioned.
func (n *member) awaitDeparture(ctx context.Context) (askedToLeave bool) {
	for {
		snapshot, superseded := n.ring.Catalog.Watch()
		if departed(snapshot, n.ring.Self) {
			return askedToLeave
		}
		askedToLeave = snapshot.Node(n.ring.Self).GetState() == hengev1.NodeState_NODE_STATE_LEAVING
		select {
		case <-ctx.Done():
			return false
		case <-superseded:
		}
	}
}

// obey starts the groups of new ranges, and drops the links to old addresses and the data of dropped
// tables.
func (n *member) obey(snapshot *catalog.Snapshot) {
	n.ring.Links.Retain(n.ring.Catalog.Knows)
	// A dropped keyspace's groups stop first, or they could write to it again.
	if err := n.groups.Reconcile(); err != nil {
		n.env.Log.Error("starting or stopping Raft groups failed", "error", err)
	}
	if err := n.engine.Drop(keys.DataTag, snapshot.TableDropped); err != nil {
		n.env.Log.Error("deleting the rows of dropped tables failed", "error", err)
	}
	if err := n.lookups.Drop(snapshot); err != nil {
		n.env.Log.Error("deleting the entries of dropped indexes failed", "error", err)
	}
}
