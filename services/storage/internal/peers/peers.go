// Package peers is a storage node's view of the ring: what it holds, and how to reach the others.
package peers

import (
	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/link"
)

// Ring is safe for concurrent use.
type Ring struct {
	Self    uint64
	Catalog *catalog.Cache
	Links   *link.Pool
}

// Replica returns the site of a key, if this node is one of its replicas.
func (r *Ring) Replica(target *clusterv1.Target, key []byte) (catalog.Site, error) {
	site, err := r.Catalog.Current().Locate(target, key)
	if err == nil && !catalog.Holds(site.Range, r.Self) {
		return site, catalog.ErrStale
	}
	return site, err
}

// Link returns the link to another node.
func (r *Ring) Link(snapshot *catalog.Snapshot, node uint64, lane link.Lane) link.Link {
	return r.Links.Get(snapshot.Endpoint(node), lane)
}

// Neighbours returns the other nodes that share a range with this one.
func (r *Ring) Neighbours(snapshot *catalog.Snapshot) map[uint64]bool {
	neighbours := map[uint64]bool{}
	for _, keyspace := range snapshot.Keyspaces {
		for _, held := range keyspace.Ranges {
			if catalog.Holds(held, r.Self) {
				for _, replica := range held.Replicas {
					neighbours[replica.NodeId] = true
				}
			}
		}
	}
	delete(neighbours, r.Self)
	return neighbours
}
