package cluster

import (
	"math"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/leaders"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
)

func (c *Cluster) loadCatalog() *catalog.Cache {
	cache := catalog.NewCache()
	require.NoError(c.t, catalog.NewStore(c.etcdClient, cache).Load(c.context()))
	return cache
}

// Table returns a table of "main" as the services know it.
func (c *Cluster) Table(name string) *schema.Table {
	table, err := c.loadCatalog().Current().FindTable("main", name)
	require.NoError(c.t, err)
	return table
}

// Lead sends a request to the leader of its key, past the test's cuts and interceptor.
func (c *Cluster) Lead(lead *clusterv1.Lead) *clusterv1.Response {
	nodes := link.NewPool(c.Network.base)
	defer nodes.Close()
	response, err := leaders.New(c.loadCatalog(), nodes).Call(c.context(), link.Quick, lead)
	require.NoError(c.t, err)
	return response
}

// Rows returns the records of a small ordered table of "main", by their keys.
func (c *Cluster) Rows(name string) map[string]record.Record {
	table, rows := c.Table(name), map[string]record.Record{}
	for _, held := range c.loadCatalog().Current().TokenMap(table.KeyspaceId) {
		read := &clusterv1.Read{
			Target: &clusterv1.Target{TableId: table.Id, TableVersion: table.Version}, Consistency: hengev1.Consistency_CONSISTENCY_QUORUM,
			Span: &clusterv1.Span{Start: keys.TokenStart(table.Id, held.FirstToken), End: keys.TokenEnd(table.Id, held.LastToken)}, Limit: math.MaxUint16,
		}
		page := c.Lead(&clusterv1.Lead{Key: read.Span.Start, Kind: &clusterv1.Lead_Read{Read: read}}).Page
		require.Nil(c.t, page.Next)
		for _, entry := range page.Rows {
			row, err := record.Decode(entry.Record)
			require.NoError(c.t, err)
			rows[string(entry.Key)] = row
		}
	}
	return rows
}
