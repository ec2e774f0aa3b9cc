package storage

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/services/storage/internal/engine"
	"github.com/hengedb/henge/services/storage/internal/identity"
)

const (
	// etcdPatience is how long a node that can start without etcd waits for it.
	etcdPatience = 500 * time.Millisecond
	retryPause   = 20 * time.Millisecond
)

var catalogKey = []byte{engine.CatalogTag}

// openDirectory opens the database. An empty directory becomes a new node of etcd's cluster.
func (n *Node) openDirectory(ctx context.Context, config Config) (*identity.Identity, error) {
	id, err := identity.Read(config.FS, config.Dir)
	if err != nil {
		return nil, err
	}
	n.engine, err = engine.Open(engine.Config{
		Env: n.env, FS: config.FS, Dir: config.FS.PathJoin(config.Dir, "pebble"), CacheBytes: config.CacheBytes, MustExist: id != nil,
	})
	if err != nil {
		return nil, err
	}
	n.parts.OnClose(n.engine.Close)
	if id != nil {
		return id, nil
	}

	if stored, err := n.engine.Get(catalogKey); err != nil || stored != nil {
		return nil, errors.Join(err, fmt.Errorf("%s holds data, but its identity file is gone; restore the file", config.Dir))
	}
	id = &identity.Identity{Format: identity.Format}
	if id.Cluster, err = awaitCluster(ctx, config); err != nil {
		return nil, err
	}
	for id.Node == 0 {
		if err := binary.Read(n.env.Random, binary.BigEndian, &id.Node); err != nil {
			return nil, err
		}
	}
	return id, id.Write(config.FS, config.Dir)
}

func awaitCluster(ctx context.Context, config Config) (string, error) {
	cache := catalog.NewCache()
	store := catalog.NewStore(config.Etcd, cache)
	notice := time.AfterFunc(2*time.Second, func() { config.Env.Log.Info("a new node waits for etcd and for the cluster's first router") })
	defer notice.Stop()
	for {
		if err := store.Load(ctx); err != nil {
			return "", fmt.Errorf("read the cluster from etcd: %w", err)
		}
		if cluster := cache.Current().Cluster; cluster != nil {
			return cluster.Id, nil
		}
		time.Sleep(retryPause)
	}
}

// recoverCatalog returns a cache that starts from what the node last knew, and keeps that current.
func (n *Node) recoverCatalog(id *identity.Identity) (*catalog.Cache, error) {
	last := &clusterv1.Catalog{Cluster: &clusterv1.Cluster{Id: id.Cluster}}
	stored, err := n.engine.Get(catalogKey)
	if err == nil {
		err = last.UnmarshalVT(stored)
	}
	if err != nil {
		return nil, err
	}
	return catalog.RecoverCache(last, func(snapshot *catalog.Snapshot) error {
		stored, err := snapshot.MarshalVT()
		if err != nil {
			return err
		}
		return n.engine.CommitAndWait(context.Background(), engine.Write{Sets: []*clusterv1.Entry{{Key: catalogKey, Record: stored}}})
	})
}

// checkCluster refuses an etcd that holds another cluster, and reports whether etcd answered. A node
// that has never had a catalog waits for it.
func checkCluster(ctx context.Context, config Config, store *catalog.Store, cache *catalog.Cache) (etcdUp bool, err error) {
	known := cache.Current().Revision() > 0
	if known {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, etcdPatience)
		defer cancel()
	}
	switch err := store.Load(ctx); {
	case errors.Is(err, catalog.ErrOtherCluster):
		return false, fmt.Errorf("%s is of %w; point the node at its own cluster's etcd, or give it an empty directory", config.Dir, err)
	case err != nil && known && ctx.Err() != nil:
		config.Env.Log.Warn("etcd is not answering; serving from the catalog that this node last knew")
		return false, nil
	default:
		return err == nil, err
	}
}
