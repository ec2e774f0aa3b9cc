//go:build linux

package processes

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/program"
)

const (
	accountsTable = "accounts"
	// Enough for every node to lead some.
	accounts = 24
	tellers  = 8
)

// bank keeps an ordered table under increments and transfers. Each is repeated under one request id
// until it is acknowledged, so the final rows are known exactly.
type bank struct {
	*cluster
	db               *client.Client
	visits, balances [accounts]atomic.Int64
	rounds           [tellers]atomic.Int64
	closing          atomic.Bool
	working          *errgroup.Group
	// broken ends when a teller has failed.
	broken context.Context
}

func (a api) createAccounts() {
	a.t.Helper()
	_, err := a.schema.CreateTable(a.ctx, &hengev1.CreateTableRequest{Table: &hengev1.Table{
		Name: accountsTable, Mode: hengev1.Mode_MODE_ORDERED, PartitionKey: []string{"id"},
		Columns: []*hengev1.Column{{Name: "id", Type: "text"}, {Name: "visits", Type: "bigint"}, {Name: "balance", Type: "bigint"}},
	}})
	require.NoError(a.t, err)
}

func openBank(c *cluster) *bank {
	c.createAccounts()
	db, err := client.Dial([]string{c.host + ":7400"})
	require.NoError(c.t, err)
	c.t.Cleanup(func() { db.Close() })

	b := &bank{cluster: c, db: db}
	b.working, b.broken = errgroup.WithContext(c.t.Context())
	for teller := range tellers {
		b.working.Go(func() error {
			for !b.closing.Load() {
				if err := b.serve(fmt.Sprint(teller, "-", b.rounds[teller].Load())); err != nil {
					return err
				}
				b.rounds[teller].Add(1)
			}
			return nil
		})
	}
	b.awaitBusiness()
	return b
}

// serve makes one increment and one transfer, and checks that the balances add up at one moment.
func (b *bank) serve(id string) error {
	from := rand.IntN(accounts)
	to := (from + 1 + rand.IntN(accounts-1)) % accounts

	visit := add(from, "visits", 1)
	visit.Options = &hengev1.WriteOptions{RequestId: "visit-" + id}
	if err := insist(b.broken, func() error { _, err := b.db.Update(b.broken, visit); return err }); err != nil {
		return err
	}
	b.visits[from].Add(1)

	transfer := &hengev1.TransactWriteRequest{RequestId: "transfer-" + id, Items: []*hengev1.TransactItem{
		client.UpdateItem(add(from, "balance", -1)), client.UpdateItem(add(to, "balance", 1)),
	}}
	if err := insist(b.broken, func() error { return b.db.TransactWrite(b.broken, transfer) }); err != nil {
		return err
	}
	b.balances[from].Add(-1)
	b.balances[to].Add(1)

	if from != 0 {
		return nil
	}
	_, err := b.readAll(b.broken)
	return err
}

func insist(ctx context.Context, call func() error) error {
	for deadline := time.Now().Add(program.Patience); ; time.Sleep(20 * time.Millisecond) {
		err := call()
		if !fault.Transient(err) && !fault.Is(err, fault.Conflict) || time.Now().After(deadline) || ctx.Err() != nil {
			return err
		}
	}
}

func accountKey(account int) client.Columns {
	return client.Columns{"id": client.Text(fmt.Sprint("account-", account))}
}

func add(account int, column string, amount int64) *hengev1.UpdateRequest {
	return &hengev1.UpdateRequest{Table: accountsTable, Key: accountKey(account), Changes: []*hengev1.Change{client.Add(column, client.Bigint(amount))}}
}

// readAll fails unless the balances add up to zero.
func (b *bank) readAll(ctx context.Context) (rows []*hengev1.Row, err error) {
	request := &hengev1.TransactGetRequest{}
	for account := range accounts {
		request.Gets = append(request.Gets, &hengev1.GetRequest{Table: accountsTable, Key: accountKey(account)})
	}
	err = insist(ctx, func() (err error) { rows, err = b.db.TransactGet(ctx, request); return err })
	var total int64
	for _, row := range rows {
		total += row.GetColumns()["balance"].GetBigint()
	}
	if total != 0 {
		return nil, fmt.Errorf("the balances add up to %d", total)
	}
	return rows, err
}

// awaitBusiness returns once every teller has served some more, and so none is stuck.
func (b *bank) awaitBusiness() {
	b.t.Helper()
	var goals [tellers]int64
	for teller := range tellers {
		goals[teller] = b.rounds[teller].Load() + 10
	}
	for teller, goal := range goals {
		program.Eventually(b.t, "the writes go on", func() bool {
			require.NoError(b.t, context.Cause(b.broken))
			return b.rounds[teller].Load() >= goal
		})
	}
}

// audit ends the load, and requires each acknowledged write to have applied once.
func (b *bank) audit() {
	b.t.Helper()
	b.closing.Store(true)
	require.NoError(b.t, b.working.Wait())
	rows, err := b.readAll(b.t.Context())
	require.NoError(b.t, err)
	for account, row := range rows {
		require.Equal(b.t, b.visits[account].Load(), row.GetColumns()["visits"].GetBigint(), "visits of account %d", account)
		require.Equal(b.t, b.balances[account].Load(), row.GetColumns()["balance"].GetBigint(), "balance of account %d", account)
	}
}
