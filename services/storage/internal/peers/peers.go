// Package peers is a storage node's view of the ring: what it holds, and how to reach the others.
package peers

import (
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/link"
)

// Ring is safe for concurrent use.
type Ring struct {
	Self       uint64
	Datacenter string
	Catalog    *catalog.Cache
	Links      *link.Pool
}

// Link returns the link to another node.
func (r *Ring) Link(snapshot *catalog.Snapshot, node uint64, lane link.Lane) link.Link {
	return r.Links.Get(snapshot.Endpoint(node), lane)
}

// Label names a node in a span, if the catalog has it.
func (r *Ring) Label(span environment.Span, key string, id uint64) {
	if node := r.Catalog.Current().Node(id); node != nil {
		span.Text(key, node.Name)
	}
}

// Neighbours returns the other nodes that share a range with this one.
func (r *Ring) Neighbours(snapshot *catalog.Snapshot) map[uint64]bool {
	neighbours := map[uint64]bool{}
	for _, keyspace := range snapshot.Keyspaces {
		for _, held := range keyspace.Ranges {
			if descriptor.On(held, r.Self) != nil {
				for _, replica := range held.Replicas {
					neighbours[replica.NodeId] = true
				}
			}
		}
	}
	delete(neighbours, r.Self)
	return neighbours
}
