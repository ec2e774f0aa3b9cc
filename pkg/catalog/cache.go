package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
)

// ErrOtherCluster means that a catalog is not of the cluster that this service belongs to.
var ErrOtherCluster = errors.New("another cluster")

// Cache holds the newest catalog that a service has seen, from etcd or from a peer.
type Cache struct {
	persist func(*Snapshot) error
	// offering orders the calls of persist.
	offering sync.Mutex
	current  atomic.Pointer[published]
	// pulling lets one request catch up for all that wait.
	pulling sync.Mutex
}

type published struct {
	snapshot   *Snapshot
	superseded chan struct{}
}

// NewCache returns a cache at revision 0, which joins the first cluster that it is offered.
func NewCache() *Cache {
	c := &Cache{}
	c.current.Store(&published{&Snapshot{Catalog: &clusterv1.Catalog{}}, make(chan struct{})})
	return c
}

// RecoverCache returns a cache that starts from a stored catalog. It uses a later one only once
// persist has stored that.
func RecoverCache(stored *clusterv1.Catalog, persist func(*Snapshot) error) (*Cache, error) {
	snapshot, err := newSnapshot(stored, &Snapshot{})
	if err != nil {
		return nil, err
	}
	c := &Cache{persist: persist}
	c.current.Store(&published{snapshot, make(chan struct{})})
	return c, nil
}

// Current returns the newest snapshot.
func (c *Cache) Current() *Snapshot { return c.current.Load().snapshot }

// Watch returns the newest snapshot, and a channel that is closed when there is a newer one.
func (c *Cache) Watch() (*Snapshot, <-chan struct{}) {
	current := c.current.Load()
	return current.snapshot, current.superseded
}

// Offer takes a catalog if it is newer than the cache's.
func (c *Cache) Offer(stored *clusterv1.Catalog) error {
	c.offering.Lock()
	defer c.offering.Unlock()
	old := c.current.Load()
	if known, offered := old.snapshot.GetCluster().GetId(), stored.GetCluster().GetId(); known != "" && known != offered {
		return fmt.Errorf("%w (%s) than etcd's (%s)", ErrOtherCluster, known, cmp.Or(offered, "none"))
	}
	if stored.GetCluster().GetRevision() <= old.snapshot.Revision() {
		return nil
	}
	snapshot, err := newSnapshot(stored, old.snapshot)
	if err == nil && c.persist != nil {
		err = c.persist(snapshot)
	}
	if err != nil {
		return err
	}
	// What was learned meanwhile is lost, and will be learned again.
	c.current.Store(&published{snapshot, make(chan struct{})})
	close(old.superseded)
	return nil
}

// Await returns a snapshot that includes a revision, once there is one.
func (c *Cache) Await(ctx context.Context, revision uint64) (*Snapshot, error) {
	for {
		snapshot, superseded := c.Watch()
		if snapshot.Revision() >= revision {
			return snapshot, nil
		}
		select {
		case <-superseded:
		case <-ctx.Done():
			return nil, fault.New(fault.Unavailable, "a service has not yet learned of the latest schema change; retry")
		}
	}
}

// Each calls changed with the current snapshot and then with later ones, until ctx ends. It skips
// those that are superseded while changed runs.
func (c *Cache) Each(ctx context.Context, changed func(*Snapshot)) {
	for {
		snapshot, superseded := c.Watch()
		changed(snapshot)
		select {
		case <-ctx.Done():
			return
		case <-superseded:
		}
	}
}

// Beyond returns a test of whether an endpoint is a storage node outside a datacenter, if that has a name.
func (c *Cache) Beyond(datacenter string) func(link.Endpoint) bool {
	return func(endpoint link.Endpoint) bool {
		node := c.Current().Node(endpoint.Node)
		return datacenter != "" && node != nil && node.Datacenter != datacenter
	}
}

// Knows reports whether an endpoint is where one of the storage nodes now listens.
func (c *Cache) Knows(endpoint link.Endpoint) bool {
	return endpoint == c.Current().Endpoint(endpoint.Node)
}
