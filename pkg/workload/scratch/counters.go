package scratch

import (
	"context"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
)

// Increment adds one to a counter.
func (t *Table) Increment(ctx context.Context, key uint64) error {
	request := t.change(key, client.Add(countColumn, client.Bigint(1)))
	request.Consistency = t.writes
	_, err := t.client.Update(ctx, request)
	return err
}

// Transfer moves one in a one-shot transaction.
func (t *Table) Transfer(ctx context.Context, from, to uint64) error {
	return t.client.TransactWrite(ctx, &hengev1.TransactWriteRequest{Items: []*hengev1.TransactItem{
		client.UpdateItem(t.change(from, client.Add(countColumn, client.Bigint(-1)))),
		client.UpdateItem(t.change(to, client.Add(countColumn, client.Bigint(1)))),
	}})
}

// ReadAndTransfer moves one in an interactive transaction, which sets each count from what it read.
func (t *Table) ReadAndTransfer(ctx context.Context, from, to uint64) error {
	return t.client.Transact(ctx, func(tx *client.Transaction) error {
		for key, amount := range map[uint64]int64{from: -1, to: 1} {
			row, err := tx.Get(&hengev1.GetRequest{Keyspace: t.keyspace, Table: t.name, Key: t.primaryKey(key)})
			if err != nil {
				return err
			}
			if err := tx.Update(t.change(key, client.Assign(countColumn, client.Bigint(countOf(row)+amount)))); err != nil {
				return err
			}
		}
		return nil
	})
}

// Count reads at SERIAL, which sees every acknowledged change in either mode.
func (t *Table) Count(ctx context.Context, key uint64) (int64, error) {
	row, err := t.client.Get(ctx, &hengev1.GetRequest{
		Keyspace: t.keyspace, Table: t.name, Key: t.primaryKey(key), Consistency: hengev1.Consistency_CONSISTENCY_SERIAL,
	})
	return countOf(row), err
}

func (t *Table) change(key uint64, change *hengev1.Change) *hengev1.UpdateRequest {
	return &hengev1.UpdateRequest{Keyspace: t.keyspace, Table: t.name, Key: t.primaryKey(key), Changes: []*hengev1.Change{change}}
}

func countOf(row *hengev1.Row) int64 { return row.GetColumns()[countColumn].GetBigint() }
