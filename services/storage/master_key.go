package storage

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/services/storage/internal/encryption"
	"github.com/hengedb/henge/services/storage/internal/engine"
	"github.com/hengedb/henge/services/storage/internal/identity"
)

const (
	// keyTicks is the time between two looks at the master key's file.
	keyTicks = 10
	// departurePatience is how long a node whose key has been retired waits to hear whether it has left.
	departurePatience = 10 * time.Second
)

func encryptionOf(config Config) encryption.Config {
	return encryption.Config{
		Log: config.Env.Log, FS: config.FS, Dir: config.Dir, Database: databaseDir, MasterKey: config.MasterKey,
		AlsoData: func(name string) bool { return name == engine.StagingDir || strings.HasPrefix(name, setAsidePrefix) },
	}
}

// checkMasterKey refuses a key that does not fit, and writes nothing. Keys are retired without regard to a node
// that has left, so such a one says that in place of asking for its key.
func checkMasterKey(ctx context.Context, config Config, id *identity.Identity) error {
	refusal := encryption.Check(encryptionOf(config))
	if id == nil || !errors.Is(refusal, encryption.ErrRetired) {
		return refusal
	}
	ctx, cancel := context.WithTimeout(ctx, departurePatience)
	defer cancel()
	cache, err := catalog.RecoverCache(&clusterv1.Catalog{Cluster: &clusterv1.Cluster{Id: id.Cluster}}, nil)
	if err == nil && catalog.NewStore(config.Etcd, cache).Load(ctx) == nil && cache.Current().Retired(id.Node) {
		return hasLeft(config)
	}
	return refusal
}

// unlock returns the file system for the database.
func (n *member) unlock(ctx context.Context, config Config) (_ vfs.FS, err error) {
	if config.MasterKey == "" {
		return config.FS, nil
	}
	n.encrypted, err = encryption.Open(ctx, encryptionOf(config))
	return n.encrypted, err
}

// followMasterKey begins once Pebble has locked the directory, and ends before it lets go.
func (n *member) followMasterKey(config Config) {
	if n.encrypted == nil {
		return
	}
	n.parts.Go(func(ctx context.Context) {
		for lifecycle.Sleep(ctx, keyTicks*config.Tick) {
			persevere(ctx, config, "this node keeps to the master key that it has, and would not start without that", n.rewrap)
		}
	})
}

func (n *member) rewrap() error {
	rotated, err := n.encrypted.Refresh()
	if !rotated {
		return err
	}
	return n.engine.TurnLog()
}

func (n *member) masterKey() string {
	if n.encrypted == nil {
		return ""
	}
	return n.encrypted.MasterKey()
}
