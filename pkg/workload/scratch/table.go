// Package scratch is the workload target for Henge's gRPC API: a table that is created for one run.
package scratch

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/pkg/workload"
)

const (
	partitionColumn = "part"
	keyColumn       = "id"
	rowColumn       = "data"
	countColumn     = "count"
	tagColumn       = "tag"
	// Henge orders rows only within a partition, so a mix that scans gets wide ones.
	scannedPartitionRows = 1000
)

// Table implements workload.Target, workload.Scanner and workload.Counters.
type Table struct {
	client         *client.Client
	keyspace, name string
	writes, reads  hengev1.Consistency
	partitionRows  uint64
	tagged         bool
}

// Create makes a table that suits the mix. Its name is random, and creating one never takes over an
// existing table, so no one's rows are written over or dropped.
func Create(ctx context.Context, c *client.Client, keyspace string, mode hengev1.Mode, level hengev1.Consistency, mix workload.Mix) (*Table, error) {
	t := &Table{
		client: c, keyspace: keyspace, name: "bench_" + strings.ToLower(rand.Text()[:12]),
		writes: level, reads: level, partitionRows: 1,
	}
	if level == hengev1.Consistency_CONSISTENCY_ANY {
		t.reads = hengev1.Consistency_CONSISTENCY_ONE
	}
	if mix.Has(workload.Scan) {
		t.partitionRows = scannedPartitionRows
	}
	_, err := c.Schema().CreateTable(ctx, &hengev1.CreateTableRequest{Table: &hengev1.Table{
		Keyspace: keyspace,
		Name:     t.name,
		Mode:     mode,
		Columns: []*hengev1.Column{
			{Name: partitionColumn, Type: "bigint"}, {Name: keyColumn, Type: "bigint"},
			{Name: rowColumn, Type: "blob"}, {Name: countColumn, Type: "bigint"}, {Name: tagColumn, Type: "bigint"},
		},
		PartitionKey:  []string{partitionColumn},
		ClusteringKey: []*hengev1.ClusteringColumn{{Name: keyColumn}},
	}})
	if err != nil {
		return nil, fmt.Errorf("creating table %s: %w", t.name, err)
	}
	return t, nil
}

// Through returns the same table, reached by another client.
func (t Table) Through(c *client.Client) *Table {
	t.client = c
	return &t
}

// Name is the table's name in its keyspace.
func (t *Table) Name() string { return t.name }

// Drop removes the table, even when ctx has been cancelled.
func (t *Table) Drop(ctx context.Context) error {
	_, err := t.client.Schema().DropTable(context.WithoutCancel(ctx), &hengev1.DropTableRequest{Keyspace: t.keyspace, Table: t.name})
	if err != nil {
		return fmt.Errorf("table %s is left behind, and is safe to drop: %w", t.name, err)
	}
	return nil
}

// Token is the token of a key's partition.
func (t *Table) Token(key uint64) int64 {
	// A bigint holds every int64.
	partition, _ := value.NewInteger(value.Bigint, int64(key/t.partitionRows))
	return keys.Token([]value.Value{partition})
}

// Write puts a row.
func (t *Table) Write(ctx context.Context, key uint64, row []byte) error {
	request := t.put(key, row)
	request.Consistency = t.writes
	_, err := t.client.Put(ctx, request)
	return err
}

// WriteTogether puts the row under each key, in one transaction.
func (t *Table) WriteTogether(ctx context.Context, rowKeys []uint64, row []byte) error {
	request := &hengev1.TransactWriteRequest{}
	for _, key := range rowKeys {
		request.Items = append(request.Items, client.PutItem(t.put(key, row)))
	}
	return t.client.TransactWrite(ctx, request)
}

func (t *Table) put(key uint64, row []byte) *hengev1.PutRequest {
	columns := t.primaryKey(key)
	if columns[rowColumn] = client.Blob(row); t.tagged {
		columns[tagColumn] = client.Bigint(Tag(row))
	}
	return &hengev1.PutRequest{Keyspace: t.keyspace, Table: t.name, Row: columns}
}

// Read gets a row.
func (t *Table) Read(ctx context.Context, key uint64) ([]byte, error) {
	row, err := t.client.Get(ctx, &hengev1.GetRequest{Keyspace: t.keyspace, Table: t.name, Key: t.primaryKey(key), Consistency: t.reads})
	return row.GetColumns()[rowColumn].GetBlob(), err
}

// Scan queries each partition that the keys fall in.
func (t *Table) Scan(ctx context.Context, first, last uint64) ([][]byte, error) {
	var rows [][]byte
	for partition := first / t.partitionRows; partition <= last/t.partitionRows; partition++ {
		query := &hengev1.QueryRequest{
			Keyspace: t.keyspace, Table: t.name, Consistency: t.reads,
			Key:   client.Columns{partitionColumn: bigint(partition)},
			Range: &hengev1.KeyRange{Lower: &hengev1.Bound{Value: bigint(first)}, Upper: &hengev1.Bound{Value: bigint(last)}},
		}
		for row, err := range t.client.Query(ctx, query) {
			if err != nil {
				return nil, err
			}
			rows = append(rows, row.GetColumns()[rowColumn].GetBlob())
		}
	}
	return rows, nil
}

func (t *Table) primaryKey(key uint64) client.Columns {
	return client.Columns{partitionColumn: bigint(key / t.partitionRows), keyColumn: bigint(key)}
}

func bigint(n uint64) *hengev1.Value { return client.Bigint(int64(n)) }
