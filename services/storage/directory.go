package storage

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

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

// databaseDir is within the node's.
const databaseDir = "pebble"

// openDirectory opens the database. An empty directory becomes a new node of etcd's cluster, and is not
// touched if that is refused.
func (n *member) openDirectory(ctx context.Context, config Config) (*identity.Identity, error) {
	id, err := identity.Read(config.FS, config.Dir)
	if err != nil {
		return nil, err
	}
	if err := checkMasterKey(ctx, config, id); err != nil {
		return nil, err
	}
	database := config.FS.PathJoin(config.Dir, databaseDir)
	known := id != nil && !exists(config.FS, setAsidePath(config, id.Node))
	var cluster string
	if id != nil {
		cluster = id.Cluster
	} else if !exists(config.FS, database) {
		if cluster, err = checkNewcomer(ctx, config); err != nil {
			return nil, err
		}
	}

	n.disk.Look()
	files, err := n.unlock(ctx, config)
	if err != nil {
		return nil, err
	}
	n.engine, err = engine.Open(engine.Config{Env: n.env, FS: files, Dir: database, CacheBytes: config.CacheBytes, MustExist: known, Full: n.disk.Full})
	if err != nil {
		return nil, err
	}
	n.parts.OnClose(n.engine.Close)
	n.watchHealth()
	n.followMasterKey(config)
	if known {
		return id, nil
	}

	if stored, err := n.engine.Get(catalogKey); err != nil || stored != nil {
		return nil, errors.Join(err, fmt.Errorf("%s holds data, but its identity file is gone; restore the file, or empty the directory to have the node rebuilt", config.Dir))
	}
	if cluster == "" {
		if cluster, err = checkNewcomer(ctx, config); err != nil {
			return nil, err
		}
	}
	id = &identity.Identity{Format: identity.Format, Cluster: cluster}
	for id.Node == 0 {
		if err := binary.Read(n.env.Random, binary.BigEndian, &id.Node); err != nil {
			return nil, err
		}
	}
	return id, id.Write(config.FS, config.Dir)
}

func exists(disk vfs.FS, path string) bool {
	_, err := disk.Stat(path)
	return err == nil
}

// checkNewcomer returns etcd's cluster, unless that would refuse a new node of this name.
func checkNewcomer(ctx context.Context, config Config) (cluster string, err error) {
	err = withRoster(ctx, config, catalog.NewCache(), func(r roster) error {
		cluster = r.cache.Current().Cluster.Id
		return r.patiently(ctx, func() error {
			snapshot := r.cache.Current()
			if old := holder(snapshot, config.Name); old != nil {
				return r.canReplace(snapshot, old, r.call(ctx, old.Id))
			}
			return nil
		})
	})
	return cluster, err
}

func (n *member) watchHealth() {
	n.disk.Look()
	n.parts.Go(n.disk.Watch)
	gauge := func(name, description string, is func() bool) {
		n.env.Gauge(name, description, func() int64 {
			if is() {
				return 1
			}
			return 0
		})
	}
	gauge("henge.storage.disk_full", "1 while the node refuses writes for lack of space.", n.engine.Full)
	gauge("henge.storage.damaged", "1 from when the node finds a corrupt file until it begins again empty.", n.engine.Damaged)
	gauge("henge.storage.encrypted", "1 if the node's files are encrypted.", func() bool { return n.encrypted != nil })
}

// recoverCatalog returns a cache that starts from what the node last knew, and keeps that current.
func (n *member) recoverCatalog(id *identity.Identity) (*catalog.Cache, error) {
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
