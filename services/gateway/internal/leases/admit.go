package leases

import (
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/lease"
)

// Claim is the least that a request will cost in one table.
type Claim struct {
	Table uint64
	Cost  capacity.Cost
}

// debit is what a claim takes from one bucket.
type debit struct {
	account   *account
	direction capacity.Direction
	units     float64
}

func (d debit) bucket() *lease.Bucket { return d.account.buckets[d.direction] }

// appendDebits adds those of a claim: to its table's budget and its keyspace's quota, where it costs something.
func (as accounts) appendDebits(debits []debit, claim Claim) []debit {
	keyspace, _, _ := keys.SplitTableID(claim.Table)
	for _, a := range [...]*account{as[claim.Table], as[keys.QuotaID(keyspace)]} {
		if a == nil {
			continue
		}
		for _, d := range capacity.Directions {
			if cost := d.Of(claim.Cost); cost != 0 && a.buckets[d] != nil {
				debits = append(debits, debit{a, d, cost.Units()})
			}
		}
	}
	return debits
}

// Admit takes the claims' costs from their tables' pools and keyspaces' quotas, all or none. It fails
// as Throttled only if one of those was empty before the call, so any request can pass in time.
func (l *Leases) Admit(claims ...Claim) error {
	as := *l.accounts.Load()
	if len(as) == 0 {
		return nil
	}
	debits := make([]debit, 0, 8)
	for _, claim := range claims {
		debits = as.appendDebits(debits, claim)
	}
	if len(debits) == 0 {
		return nil
	}

	// Calls that pass the check together all spend. That is debt, and is paid off like any other.
	now := l.now()
	var longest lease.Refusal
	var met debit
	for _, d := range debits {
		refused, urgent := d.bucket().Check(now, d.units)
		if l.wakeIf(urgent); refused.Wait > longest.Wait {
			longest, met = refused, d
		}
	}
	if longest.Wait > 0 {
		return met.account.refuse(met.direction, longest)
	}
	for _, d := range debits {
		l.wakeIf(d.bucket().Take(now, d.units))
	}
	return nil
}

// Settle takes what an admitted request cost beyond its claim. The difference may be negative.
func (l *Leases) Settle(table uint64, difference capacity.Cost) {
	as := *l.accounts.Load()
	if len(as) == 0 {
		return
	}
	for _, d := range as.appendDebits(make([]debit, 0, 4), Claim{table, difference}) {
		l.wakeIf(d.bucket().Settle(l.now(), d.units))
	}
}
