package scratch

import (
	"context"
	"encoding/binary"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/lifecycle"
)

const (
	indexName = "by_tag"
	// buildPoll is short beside any build that is worth timing.
	buildPoll = 25 * time.Millisecond
)

// Tagged returns the same table, whose puts also write their row's Tag to a column that can be indexed.
func (t Table) Tagged() *Table {
	t.tagged = true
	return &t
}

// Tag is a row's last eight bytes, which a workload draws at random. So each write moves its row in the index.
func Tag(row []byte) int64 { return int64(binary.BigEndian.Uint64(row[len(row)-8:])) }

// TagOf returns the Tag of a row that a tagged table has.
func TagOf(row *hengev1.Row) int64 { return row.GetColumns()[tagColumn].GetBigint() }

// BuildIndex adds a global index of tags. It returns as soon as that can be read, with the rows that it was built from.
func (t *Table) BuildIndex(ctx context.Context, projection hengev1.Projection) (rows uint64, err error) {
	index := client.Index(indexName, client.By(tagColumn))
	index.Projection = projection
	if _, err := t.client.Schema().CreateIndex(ctx, &hengev1.CreateIndexRequest{Keyspace: t.keyspace, Table: t.name, Index: index}); err != nil {
		return 0, err
	}
	for lifecycle.Sleep(ctx, buildPoll) {
		described, err := t.client.Schema().DescribeTable(ctx, &hengev1.DescribeTableRequest{Keyspace: t.keyspace, Table: t.name})
		if err != nil {
			return 0, err
		}
		for _, index := range described.GetTable().GetIndexes() {
			if status := index.GetStatus(); !status.GetBuilding() {
				return status.GetRowsRead() - status.GetRowsSkipped(), nil
			}
		}
	}
	return 0, ctx.Err()
}

// DropIndex undoes BuildIndex.
func (t *Table) DropIndex(ctx context.Context) error {
	_, err := t.client.Schema().DropIndex(ctx, &hengev1.DropIndexRequest{Keyspace: t.keyspace, Table: t.name, Index: indexName})
	return err
}

// Indexed reports whether a query of the index finds the key under the tag.
func (t *Table) Indexed(ctx context.Context, key uint64, tag int64) (bool, error) {
	query := &hengev1.QueryRequest{Keyspace: t.keyspace, Table: t.name, Index: indexName, Key: client.Columns{tagColumn: client.Bigint(tag)}, Consistency: t.reads}
	for row, err := range t.client.Query(ctx, query) {
		if err != nil || row.GetColumns()[keyColumn].GetBigint() == int64(key) {
			return err == nil, err
		}
	}
	return false, nil
}
