package workloads

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/hengedb/henge/test/chaos/history"
)

func checkBank(ops []history.Op) error {
	return cmp.Or(
		checkAudits(ops),
		checkLedger(ops),
		history.EachKey(history.Only(ops, kindIncrement), checkCounter),
	)
}

func checkAudits(ops []history.Op) error {
	for _, op := range history.Only(ops, kindAudit, kindInteractiveAudit, kindBackup) {
		if op.Outcome != history.Acknowledged {
			continue
		}
		var total int64
		for _, balance := range op.Rows {
			if balance < 0 {
				return fmt.Errorf("%v saw a negative balance: %v", op, op.Rows)
			}
			total += balance
		}
		want := int64(accountsPerBranch * openingBalance)
		if op.Kind == kindBackup {
			want *= branches
		}
		if total != want {
			return fmt.Errorf("%v saw a total of %d, not %d: %v", op, total, want, op.Rows)
		}
	}
	return nil
}

// checkLedger holds the last read of the ledger against the transfers and the last audits.
func checkLedger(ops []history.Op) error {
	made, balances := map[string]int64{}, map[string]int64{}
	for _, op := range ops {
		switch {
		case op.Outcome != history.Acknowledged:
		case op.Kind == kindLedger:
			made = maps.Clone(op.Rows)
		case op.Kind == kindAudit:
			maps.Copy(balances, op.Rows)
		case op.Kind == kindGet && op.Result != 1:
			return fmt.Errorf("%v found %d entries for a transfer that had just been acknowledged", op, op.Result)
		}
	}

	moved := map[string]int64{}
	for _, op := range history.Only(ops, kindTransfer, kindInteractiveTransfer) {
		times := made[op.Key]
		if times > 1 || times == 1 && !op.MayHaveHappened() || times == 0 && op.Outcome == history.Acknowledged {
			return fmt.Errorf("%v is in the ledger %d times", op, times)
		}
		for name, change := range op.Rows {
			moved[name] += times * change
		}
		delete(made, op.Key)
	}
	if len(made) > 0 {
		return fmt.Errorf("the ledger has transfers that nobody asked for: %v", made)
	}
	for name, change := range moved {
		if balance, audited := balances[name]; !audited || balance != openingBalance+change {
			return fmt.Errorf("account %s ends with %d, and the ledger gives it %d", name, balance, openingBalance+change)
		}
	}
	return nil
}
