package serve

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/hengedb/henge/cmd/henge/internal/supervisor"
	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/services/storage"
)

// The exit statuses of a storage node that the cluster does not take.
const (
	statusLeft       = 3
	statusNotRebuilt = 4
)

// ExitStatus returns the one that a command's error calls for.
func ExitStatus(err error) int {
	switch {
	case errors.Is(err, storage.ErrLeft):
		return statusLeft
	case errors.Is(err, storage.ErrNotRebuilt):
		return statusNotRebuilt
	default:
		return 1
	}
}

// statusOf is ExitStatus for an instance that did not start, in this process or in a child.
func statusOf(err error) int {
	if exit, ok := errors.AsType[*supervisor.Exit](err); ok {
		return exit.Status
	}
	return ExitStatus(err)
}

// sortNodes tells the storage nodes that have data from those that have none, which need the others
// running if they are to be rebuilt. The rest have left the cluster, and their directories were deleted:
// started, they would join it again as new nodes.
func (p *process) sortNodes(ctx context.Context, nodes []instance, shape shape) (stocked, empty, left []instance, err error) {
	var known *catalog.Snapshot
	for n, i := range nodes {
		if !i.empty() {
			stocked = append(stocked, i)
			continue
		}
		if shape.Nodes[n].Joined && known == nil {
			if known, err = p.readCatalog(ctx, i); err != nil {
				return nil, nil, nil, fmt.Errorf("reading the list of nodes from etcd: %w", err)
			}
		}
		if shape.Nodes[n].Joined && hasLeft(known, i.name) {
			left = append(left, i)
		} else {
			empty = append(empty, i)
		}
	}
	return stocked, empty, left, nil
}

// hasLeft is false of any node if etcd's directory was deleted too, which makes the cluster a new one.
func hasLeft(known *catalog.Snapshot, name string) bool {
	return len(known.Nodes) > 0 && !slices.ContainsFunc(known.Nodes, func(node *clusterv1.Node) bool {
		return node.Name == name && node.State != hengev1.NodeState_NODE_STATE_LOST && node.State != hengev1.NodeState_NODE_STATE_LEAVING
	})
}

// readCatalog asks an instance's etcd.
func (p *process) readCatalog(ctx context.Context, i instance) (*catalog.Snapshot, error) {
	etcd, err := p.dialEtcd(i, p.log)
	if err != nil {
		return nil, err
	}
	defer etcd.Close()
	ctx, cancel := context.WithTimeout(ctx, bootstrapTimeout)
	defer cancel()
	cache := catalog.NewCache()
	err = catalog.NewStore(etcd, cache).Load(ctx)
	return cache.Current(), err
}

func (i instance) empty() bool {
	entries, err := os.ReadDir(i.dir)
	return errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0
}
