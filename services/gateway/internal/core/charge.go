package core

import (
	"context"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/quorum"
	"github.com/hengedb/henge/services/gateway/internal/leases"
	"github.com/hengedb/henge/services/gateway/internal/usage"
)

// Metering is what a core throttles by, and counts with.
type Metering struct {
	Leases *leases.Leases
	Usage  *usage.Recorder
}

// claim is one item or page, from its admission until it is settled. It is settled exactly once.
type claim struct {
	table *table
	// key is in its partition, or nil for a scan.
	key []byte
	// likely is how it will be charged, as far as is known beforehand.
	likely capacity.Access
	// unforeseen is set if it follows from another claim, and was not admitted itself.
	unforeseen bool
	// free is set if the read cache has answered it, so that it was not admitted and is not charged.
	free bool
}

func readClaim(t *table, read *Read, request *clusterv1.Read, transactional bool) claim {
	c := claim{table: t, likely: capacity.Access{Transactional: transactional, Eventual: quorum.Single(request.Consistency)}}
	// Only a scan's pages are alike enough to go by the last. Too high a guess would throttle wrongly.
	if read.Extent == Tokens {
		c.likely.Bytes = t.scanBytes.Load()
	} else if t.index == nil {
		c.key = request.Span.Start
	}
	return c
}

func writeClaim(t *table, span *clusterv1.Span, bytes int, transactional bool) claim {
	return claim{table: t, key: span.Start, likely: capacity.Access{Write: true, Bytes: uint64(bytes), Transactional: transactional}}
}

func (c claim) charge(bill *Bill) usage.Charge {
	partition, _ := keys.PartitionOf(c.key)
	return usage.Charge{Table: c.table.base.Table, Index: c.table.indexName(), Principal: bill.principal, Partition: partition}
}

// pool returns the id of the budget that a table or index draws on.
func (c *Core) pool(t *table) uint64 {
	if t.index != nil && c.metering.Leases.Has(t.index.Id) {
		return t.index.Id
	}
	return t.base.Id
}

// admit takes the claims' likely costs from their budgets, all or none.
func (c *Core) admit(bill *Bill, claims ...claim) error {
	if c.metering == nil || bill.explaining() {
		return nil
	}
	asked := make([]leases.Claim, 0, 4)
	for _, claim := range claims {
		asked = append(asked, leases.Claim{Table: c.pool(claim.table), Cost: capacity.Price(claim.likely)})
	}
	// What a write does to an index is not known yet, but one with capacity of its own must have some left.
	least := capacity.Cost{Write: 1}
	for _, claim := range claims {
		for _, ix := range claim.table.indexes {
			if claim.likely.Write && c.metering.Leases.Has(ix.index.Id) {
				asked = append(asked, leases.Claim{Table: ix.index.Id, Cost: least})
			}
		}
	}
	err := c.metering.Leases.Admit(asked...)
	for i := len(claims); i < len(asked) && err == nil; i++ {
		c.metering.Leases.Settle(asked[i].Table, capacity.Cost{}.Minus(least))
	}
	for i := 0; i < len(claims) && err != nil; i++ {
		refused := claims[i].charge(bill)
		refused.Throttled = true
		c.metering.Usage.Record(refused)
	}
	return err
}

// admitPatiently waits out a throttle that ends in time. A refusal would make a transaction start again,
// and spend again what has just run out.
func (c *Core) admitPatiently(ctx context.Context, bill *Bill, claims ...claim) error {
	for deadline, _ := ctx.Deadline(); ; {
		err := c.admit(bill, claims...)
		if err == nil {
			return nil
		}
		if wait := fault.From(err).RetryAfter(); 2*wait > time.Until(deadline) || !lifecycle.Sleep(ctx, wait) {
			return err
		}
	}
}

// settle charges an admitted claim for what it really did. Without accesses, it costs nothing.
func (c *Core) settle(bill *Bill, claim claim, accesses ...capacity.Access) {
	if c.metering == nil || bill.explaining() || claim.free {
		return
	}
	charge := claim.charge(bill)
	charge.Cost = capacity.Sum(accesses)
	difference := charge.Cost
	if !claim.unforeseen {
		difference = difference.Minus(capacity.Price(claim.likely))
	}
	if difference != (capacity.Cost{}) {
		c.metering.Leases.Settle(c.pool(claim.table), difference)
	}
	if len(accesses) > 0 {
		bill.add(claim.table, charge.Cost)
		c.metering.Usage.Record(charge)
	}
}

// refund settles claims that a failure has kept from being charged. If their work may have been done, the
// budget keeps what it took: otherwise a short deadline would get round every limit.
func (c *Core) refund(bill *Bill, failure error, claims ...claim) {
	if fault.Is(failure, fault.OutcomeUnknown, fault.Timeout) {
		return
	}
	for _, claim := range claims {
		c.settle(bill, claim)
	}
}
