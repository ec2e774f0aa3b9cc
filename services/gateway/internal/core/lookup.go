package core

import (
	"fmt"
	"math"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/index"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/schema"
)

// locateTerm is locate for an index of a tunable table. The span is of the table's rows: those of one
// partition, if the key names one.
func locateTerm(t *table, read *Read, request *clusterv1.Read) error {
	refuse := func(cause string) error {
		return fault.New(fault.InvalidRequest, "index %s is of a tunable table, %s", t.index.FullName(), cause)
	}
	switch {
	case read.Extent != OnePartition:
		return refuse("and only finds rows by value; query it, or scan the table")
	case read.Range != nil || read.Reverse:
		return refuse("and has no order, so it takes no range and cannot be reversed; use a filter, or an ordered table")
	case request.Consistency == hengev1.Consistency_CONSISTENCY_SERIAL:
		return refuse("and cannot be read at SERIAL; query it at QUORUM, and get a row at SERIAL")
	}

	own := t.index.Keys[0].Columns
	request.Lookup = &clusterv1.Lookup{Index: t.index.Id}
	for _, column := range own {
		v := read.Key.Get(column.Name)
		if v == nil {
			return fault.New(fault.MissingKey, "index %s needs a value for %q in the key", t.index.FullName(), column.Name)
		}
		v, err := column.Conform(v)
		if err != nil {
			return err
		}
		request.Lookup.Term = append(request.Lookup.Term, v)
	}

	var partition schema.Row
	narrowed := false
	for _, field := range read.Key {
		named := func(column *schema.Column) bool { return column.Name == field.Name }
		switch inTerm := slices.ContainsFunc(own, named); {
		case slices.ContainsFunc(t.Partition, named):
			partition, narrowed = append(partition, field), narrowed || !inTerm
		case !inTerm:
			return fault.New(fault.InvalidRequest, "%.80q is neither in index %s nor in its table's partition key; move it from the key to a filter", field.Name, t.index.FullName())
		}
	}
	if !narrowed && len(partition) < len(t.Partition) {
		request.Span = &clusterv1.Span{Start: keys.TokenStart(t.Id, math.MinInt64), End: keys.TokenEnd(t.Id, math.MaxInt64)}
		return nil
	}
	place, err := t.Locate(partition)
	if err == nil {
		request.Span = &clusterv1.Span{Start: place.Key, End: keys.PartitionEnd(place.Head)}
	}
	return err
}

// settleLookup charges the index for the entries of the rows that were found, and the table for each row.
// Stale entries are free, as tombstones are: how many there are depends on the replica and the moment.
func (c *Core) settleLookup(bill *Bill, claim claim, page *Page) {
	spent, entries, rows := page.stored.GetSpent(), claim.likely, claim.likely
	entries.Bytes, rows.Bytes = spent.GetEntryBytes(), spent.GetItemBlocks()*capacity.ReadBlock
	found := spent.GetItems()
	if c.settle(bill, claim, entries); bill.explaining() {
		bill.explain(claim.table, fmt.Sprintf("read %s of the index, of %s", count(found, "entry"), count(entries.Bytes, "byte")), "all that was read", entries)
		bill.warnOfLookup(page)
	}
	if found > 0 {
		action := fmt.Sprintf("read %s of %s from the table, and return %d of them", count(found, "row"), count(spent.ItemBytes, "byte"), page.Len())
		c.settleUnforeseen(bill, claim.table.base, action, "each whole row, on its own,", []capacity.Access{rows})
	}
}

func (b *Bill) warnOfLookup(page *Page) {
	if _, one := keys.PartitionOf(page.span.Start); !one {
		b.Warn("this asks every range of the keyspace in turn; with the table's partition key in the key, it would ask one")
	}
	if page.stored.GetNext() != nil {
		b.Warn("this is the first page alone; each further one is charged as it is read")
	}
}

// settleBlindEntries charges for what a blind write, which may be nil, adds to its table's indexes.
func (c *Core) settleBlindEntries(bill *Bill, t *table, write *clusterv1.Write) {
	if !t.target.Unpriced {
		c.settleIndexWrites(bill, t, index.Written(t.Table, write.GetEntries()))
	}
}
