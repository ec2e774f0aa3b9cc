package workloads

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/chaos/history"
)

// Money moves only within a branch, so that an audit is small enough to commit among the transfers.
const (
	branches          = 10
	accountsPerBranch = 4
	openingBalance    = 50
	largestTransfer   = 30
)

// The bank's operations.
const (
	kindOpen = "open"
	// A transfer's Key is its row in the ledger, and its Rows are what it adds to two accounts.
	kindTransfer            = "transfer"
	kindInteractiveTransfer = "interactive-transfer"
	// An audit's Key is a branch, and its Rows are the balances.
	kindAudit            = "audit"
	kindInteractiveAudit = "interactive-audit"
	// kindBackup has the balances of all branches.
	kindBackup = "backup"
	// kindLedger reads the ledger: how many times each transfer was made.
	kindLedger = "ledger"
)

var (
	ledger          = table{name: "ledger"}
	accountTables   = []table{{name: "current_accounts"}, {name: "savings_accounts"}}
	errInsufficient = fault.New(fault.ConditionFailed, "the balance is too low")
)

// account is named like "3b": its branch, and a letter that also chooses its table.
type account string

func (a account) table() table { return accountTables[int(a[len(a)-1])%len(accountTables)] }

func (a account) getRequest() *hengev1.GetRequest { return a.table().getRequest(string(a)) }

func accountsOf(branch string) (accounts []account) {
	for i := range accountsPerBranch {
		accounts = append(accounts, account(fmt.Sprintf("%s%c", branch, 'a'+i)))
	}
	return accounts
}

func anyBranch(w *Worker) string { return strconv.Itoa(w.Random.IntN(branches)) }

type bank struct{ transfers atomic.Int64 }

func newBank() Workload {
	b, tables := &bank{}, []*hengev1.Table{ledger.definition()}
	for _, t := range accountTables {
		definition := t.definition()
		definition.Columns = append(definition.Columns, &hengev1.Column{Name: "visits", Type: "bigint"})
		tables = append(tables, definition)
	}
	return Workload{
		Name: "bank", Family: Transactions, Tables: tables,
		Prepare: openAccounts,
		Clients: slices.Concat(clients(8, b.transferOne), clients(5, auditOne), clients(2, visitOne), clients(1, backUpOne)),
		Settle:  b.settle,
		Check:   checkBank,
	}
}

func openAccounts(w *Worker) (err error) {
	for branch := range branches {
		for _, a := range accountsOf(strconv.Itoa(branch)) {
			err = errors.Join(err, w.must(history.Op{Kind: kindOpen, Key: string(a)}, func(ctx context.Context, op *history.Op) error {
				_, err := w.Client.Put(ctx, &hengev1.PutRequest{Table: a.table().name, Row: rowOf(op.Key, openingBalance)})
				return err
			}))
		}
	}
	return err
}

// visitOne makes a plain write to a row that transactions lock. One of the two is lost if it does not wait.
func visitOne(w *Worker) {
	a := pick(w, accountsOf(anyBranch(w)))
	w.do(history.Op{Kind: kindIncrement, Key: string(a)}, a.table().increment(w, "visits"))
}

func (b *bank) transferOne(w *Worker) {
	accounts := accountsOf(anyBranch(w))
	order := w.Random.Perm(len(accounts))
	t := transfer{accounts[order[0]], accounts[order[1]], 1 + w.Random.Int64N(largestTransfer)}
	op := w.do(b.describe(pick(w, []string{kindTransfer, kindTransfer, kindInteractiveTransfer}), t), t.call(w))
	if op.Outcome == history.Acknowledged {
		w.do(history.Op{Kind: kindGet, Key: op.Key}, ledger.get(w))
	}
}

func (b *bank) describe(kind string, t transfer) history.Op {
	return history.Op{
		Kind: kind, Key: "t" + strconv.FormatInt(b.transfers.Add(1), 10),
		Rows: map[string]int64{string(t.from): -t.amount, string(t.to): t.amount},
	}
}
