package core

import (
	"fmt"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/fault"
)

// settleRead charges for a page.
func (c *Core) settleRead(bill *Bill, claim claim, read *Read, page *Page) {
	if page.lookup != nil {
		c.settleLookup(bill, claim, page)
		return
	}
	access := claim.likely
	if access.Bytes = page.stored.GetSpent().GetItemBytes(); read.Extent == Tokens {
		claim.table.scanBytes.Store(access.Bytes)
	}
	if c.settle(bill, claim, access); bill.explaining() {
		bill.explainRead(claim.table, read, page, access)
	}
	if f := page.fetch; f != nil && len(f.accesses) > 0 {
		c.settleUnforeseen(bill, claim.table.base, fmt.Sprintf("fetch %s from the table, for what the index does not hold", count(len(f.accesses), "row")), "each whole row, on its own,", f.accesses)
	}
}

func (c *Core) settleUnforeseen(bill *Bill, t *table, action, sized string, accesses []capacity.Access) {
	if c.settle(bill, claim{table: t, unforeseen: true}, accesses...); bill.explaining() {
		bill.explain(t, action, sized, accesses...)
	}
}

// settleIndexWrites charges for entries, which a transaction does not double.
func (c *Core) settleIndexWrites(bill *Bill, t *table, writes []*clusterv1.IndexWrites) {
	for _, written := range writes {
		accesses := make([]capacity.Access, len(written.Bytes))
		for i, size := range written.Bytes {
			accesses[i] = capacity.Access{Write: true, Bytes: uint64(size)}
		}
		// The cluster's own retry may be answered with what an earlier try did to an index that is gone.
		if t.IndexByID(written.Index) != nil {
			c.settleUnforeseen(bill, t.indexByID(written.Index), "write or delete entries of the index", "each entry, on its own,", accesses)
		}
	}
}

// edited is what the leaders said of one edit, in all its parts.
type edited struct {
	operation   clusterv1.Operation
	before      []uint32
	after       uint32
	indexWrites []*clusterv1.IndexWrites
	// failed is set if its condition was false.
	failed, replayed bool
}

func (e *edited) add(result *clusterv1.Result) {
	e.before, e.after = append(e.before, result.GetBytesBefore()...), result.GetBytesAfter()
	e.indexWrites = append(e.indexWrites, result.GetIndexWrites()...)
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
	if !e.replayed {
		c.settleIndexWrites(bill, claim.table, e.indexWrites)
	}
}
