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
}

func readClaim(t *table, read *Read, request *clusterv1.Read, transactional bool) claim {
	c := claim{table: t, likely: capacity.Access{Transactional: transactional, Eventual: quorum.Single(request.Consistency)}}
	// Only a scan's pages are alike enough to go by the last. Too high a guess would throttle wrongly.
	if read.Extent == Tokens {
		c.likely.Bytes = t.scanBytes.Load()
	} else {
		c.key = request.Span.Start
	}
	return c
}

func writeClaim(t *table, span *clusterv1.Span, bytes int, transactional bool) claim {
	return claim{t, span.Start, capacity.Access{Write: true, Bytes: uint64(bytes), Transactional: transactional}}
}

func (c claim) charge(bill *Bill) usage.Charge {
	partition, _ := keys.PartitionOf(c.key)
	return usage.Charge{Table: c.table.Table, Principal: bill.principal(), Partition: partition}
}

// admit takes the claims' likely costs from their budgets, all or none.
func (c *Core) admit(bill *Bill, claims ...claim) error {
	if c.metering == nil || bill.explaining() {
		return nil
	}
	asked := make([]leases.Claim, 0, 4)
	for _, claim := range claims {
		asked = append(asked, leases.Claim{Table: claim.table.Id, Cost: capacity.Price(claim.likely)})
	}
	err := c.metering.Leases.Admit(asked...)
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
	if c.metering == nil || bill.explaining() {
		return
	}
	charge := claim.charge(bill)
	charge.Cost = capacity.Sum(accesses)
	if difference := charge.Cost.Minus(capacity.Price(claim.likely)); difference != (capacity.Cost{}) {
		c.metering.Leases.Settle(claim.table.Id, difference)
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

// settleRead charges for a page.
func (c *Core) settleRead(bill *Bill, claim claim, read *Read, page *Page) {
	access := claim.likely
	if access.Bytes = page.stored.GetSpent().GetItemBytes(); read.Extent == Tokens {
		claim.table.scanBytes.Store(access.Bytes)
	}
	if c.settle(bill, claim, access); bill.explaining() {
		bill.explainRead(claim.table, read, page, access)
	}
}

// edited is what the leaders said of one edit, in all its parts.
type edited struct {
	operation clusterv1.Operation
	before    []uint32
	after     uint32
	// failed is set if its condition was false.
	failed, replayed bool
}

func (e *edited) add(result *clusterv1.Result) {
	e.before, e.after = append(e.before, result.GetBytesBefore()...), result.GetBytesAfter()
	e.failed = result.GetError().GetReason() == fault.ConditionFailed
}

// settleEdit charges for each item that an edit found, or for the one that it did not.
func (c *Core) settleEdit(bill *Bill, claim claim, e edited) {
	accesses := make([]capacity.Access, 0, 1)
	for i := range max(len(e.before), 1) {
		access := claim.likely
		if access.Bytes, access.Replayed = uint64(e.after), e.replayed; i < len(e.before) {
			access.Bytes = uint64(max(e.before[i], e.after))
		}
		accesses = append(accesses, access)
	}
	if c.settle(bill, claim, accesses...); bill.explaining() {
		bill.explainEdit(claim.table, e, accesses)
	}
}
