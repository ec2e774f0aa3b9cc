package cluster

import (
	"context"
	"math"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/link"
)

// Stored returns all that the node holds of a table of "main", dead rows included. Unlike a read, it
// repairs nothing.
func (n *Node) Stored(ctx context.Context, tableName string) ([]*clusterv1.Entry, error) {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	cache := catalog.NewCache()
	if err := catalog.NewStore(n.cluster.etcdClient, cache).Load(ctx); err != nil {
		return nil, err
	}
	return n.StoredAsOf(ctx, cache.Current(), tableName)
}

// Catalog returns the catalog as etcd has it now.
func (c *Cluster) Catalog() *catalog.Snapshot { return c.loadCatalog().Current() }

// StoredAsOf is Stored without etcd.
func (n *Node) StoredAsOf(ctx context.Context, snapshot *catalog.Snapshot, tableName string) (entries []*clusterv1.Entry, err error) {
	table, err := snapshot.FindTable("main", tableName)
	if err != nil {
		return nil, err
	}
	var id uint64
	for _, node := range snapshot.Nodes {
		if node.Name == n.Name {
			id = node.Id
		}
	}
	direct := n.cluster.Network.base.Dial(snapshot.Endpoint(id))
	defer direct.Close()
	for _, held := range snapshot.TokenMap(table.KeyspaceId) {
		if descriptor.On(held, id) == nil {
			continue
		}
		response, err := link.Call(ctx, direct, &clusterv1.Request{Kind: &clusterv1.Request_Fetch{Fetch: &clusterv1.Fetch{
			Target: &clusterv1.Target{TableId: table.Id, TableVersion: table.Version}, Warrant: descriptor.Warrant(held),
			Span:  &clusterv1.Span{Start: keys.TokenStart(table.Id, held.FirstToken), End: keys.TokenEnd(table.Id, held.LastToken)},
			Limit: &clusterv1.Work{Entries: math.MaxInt32, Bytes: math.MaxUint64},
		}}})
		if err != nil {
			return nil, err
		}
		entries = append(entries, response.Fetched.Entries...)
	}
	return entries, nil
}
