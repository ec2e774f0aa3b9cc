package serve

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/localetcd"
)

// withoutLost leaves out the storage nodes that the cluster knows but whose data is gone. An empty
// node cannot stand in for one, since it would have forgotten its votes and its acknowledged writes.
func withoutLost(ctx context.Context, nodes []instance, log *slog.Logger) ([]instance, error) {
	if !slices.ContainsFunc(nodes, instance.empty) {
		return nodes, nil
	}
	etcd, err := localetcd.Client(nodes[0].etcd, log)
	if err != nil {
		return nil, err
	}
	defer etcd.Close()
	ctx, cancel := context.WithTimeout(ctx, bootstrapTimeout)
	defer cancel()
	cache := catalog.NewCache()
	if err := catalog.NewStore(etcd, cache).Load(ctx); err != nil {
		return nil, fmt.Errorf("reading the list of nodes from etcd: %w", err)
	}

	var kept []instance
	for _, i := range nodes {
		if i.empty() && slices.ContainsFunc(cache.Current().Nodes, func(node *clusterv1.Node) bool { return node.Name == i.name }) {
			log.Warn("a storage node's data is gone, so the cluster starts without it and its ranges have one replica fewer; put the directory back if you can, or export the tables into a new cluster",
				"node", i.name, "dir", i.dir)
		} else {
			kept = append(kept, i)
		}
	}
	if len(kept) == 0 {
		return nil, errors.New("the data of every storage node is gone; put their directories back, or choose another --dir")
	}
	return kept, nil
}

func (i instance) empty() bool {
	entries, err := os.ReadDir(i.dir)
	return errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0
}
