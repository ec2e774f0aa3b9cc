package dynamodoor

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/access"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
)

const (
	// measurePatience is how long a response waits for sizes, without which it is still of use.
	measurePatience = time.Second
	// countedBytes is how much of a table and its indexes may be read to count their items, which tools show as exact.
	countedBytes = 32 << 20
	gigabyte     = 1 << 30
)

// measure returns the sizes of a table and its indexes between two tokens, or nil if those are slow to come, or not for the caller to know.
func (c *call) measure(t *schema.Table, request *clusterv1.Measure) []*clusterv1.Size {
	if !c.caller.Measures(access.ScopeOf(t)) {
		return nil
	}
	ctx, cancel := context.WithTimeout(c.ctx, measurePatience)
	defer cancel()
	response, _ := c.core.Describe(ctx, &clusterv1.Request{Kind: &clusterv1.Request_Measure{Measure: request}})
	return response.GetSizes()
}

// collection is the items of one partition, with their entries in local indexes.
type collection struct {
	// table is as the request names it.
	table string
	key   schema.Field
	sizes []*clusterv1.Size
}

// collectionsOf measures the collections that actions have written to, in the tables that have local indexes.
func (c *call) collectionsOf(asked shape.Collections, actions ...*action) (collections []*collection) {
	if asked.ReturnItemCollectionMetrics != "SIZE" || c.bill.Veiled() {
		return nil
	}
	var measuring sync.WaitGroup
	for _, a := range actions {
		partition, tables := a.keys.Partition[0], []uint64{a.keys.Table.Id}
		for _, ix := range a.keys.Table.Indexes {
			if !ix.Global() {
				tables = append(tables, ix.Id)
			}
		}
		key, _ := partition.Conform(a.row.Get(partition.Name)) // The write has been made with it.
		same := func(other *collection) bool { return other.table == a.table && value.Equal(other.key.Value, key) }
		if len(tables) == 1 || a.operation == clusterv1.Operation_OPERATION_CHECK || slices.ContainsFunc(collections, same) {
			continue
		}
		next, token := &collection{table: a.table, key: schema.Field{Name: partition.Name, Value: key}}, keys.Token([]value.Value{key})
		collections = append(collections, next)
		measuring.Go(func() {
			next.sizes = c.measure(a.keys.Table, &clusterv1.Measure{Tables: tables, FirstToken: token, LastToken: token})
		})
	}
	measuring.Wait()
	return collections
}

func (c *call) encodeCollection(measured *collection) {
	c.out.ObjStart()
	if c.item("ItemCollectionKey", schema.Row{measured.key}); measured.sizes != nil {
		var bytes uint64
		for _, size := range measured.sizes {
			bytes += size.Bytes
		}
		c.out.FieldStart("SizeEstimateRangeGB")
		c.out.ArrStart()
		c.out.UInt64(bytes / gigabyte)
		c.out.UInt64(bytes/gigabyte + 1)
		c.out.ArrEnd()
	}
	c.out.ObjEnd()
}

// collectionsByTable adds the ItemCollectionMetrics of a batch or a transaction.
func (c *call) collectionsByTable(asked shape.Collections, actions []*action) {
	if collections := c.collectionsOf(asked, actions...); collections != nil {
		encodeByTable(c, "ItemCollectionMetrics", collections, func(measured *collection) string { return measured.table }, c.encodeCollection)
	}
}

// encodeByTable adds a member that has a list for each table.
func encodeByTable[T any](c *call, name string, all []T, tableOf func(T) string, encode func(T)) {
	c.out.FieldStart(name)
	c.out.ObjStart()
	for len(all) > 0 {
		table := tableOf(all[0])
		c.out.FieldStart(table)
		c.out.ArrStart()
		all = slices.DeleteFunc(all, func(one T) bool {
			if tableOf(one) == table {
				encode(one)
			}
			return tableOf(one) == table
		})
		c.out.ArrEnd()
	}
	c.out.ObjEnd()
}
