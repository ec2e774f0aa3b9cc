package core

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
)

// Explain runs a request that is made on the bill as far as that can go without writing, so its
// figures are the very ones that the request would be charged by.
func (c *Core) Explain(ctx context.Context, bill *Bill, request func() error) (*hengev1.ExplainResponse, error) {
	if c.metering == nil {
		return nil, ErrUnmetered
	}
	// Explanations are free, so they get little of the cluster.
	select {
	case c.explaining <- struct{}{}:
		defer func() { <-c.explaining }()
	case <-ctx.Done():
		return nil, fault.New(fault.Overloaded, "the gateway has too many requests to explain; retry after a pause")
	}
	bill.explanation = &hengev1.ExplainResponse{}
	switch err := request(); {
	case fault.Is(err, fault.ConditionFailed, fault.TransactionCancelled):
		bill.Warn("as the rows are now, it would fail, and be charged all the same: %v", err)
	case err != nil:
		return nil, err
	}
	return bill.explanation, nil
}

func (b *Bill) explaining() bool { return b.explanation != nil }

// Width returns how many of a batch's items may run at once: one, to explain them in order.
func (b *Bill) Width(usual int) int {
	if b.explaining() {
		return 1
	}
	return usual
}

// Warn adds to an explanation, unless that has the same already.
func (b *Bill) Warn(format string, args ...any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if warning := fmt.Sprintf(format, args...); !slices.Contains(b.explanation.Warnings, warning) {
		b.explanation.Warnings = append(b.explanation.Warnings, warning)
	}
}

func (b *Bill) explain(t *table, action, sized string, accesses ...capacity.Access) {
	cost := capacity.Sum(accesses)
	step := &hengev1.ExplainStep{Consumed: consumedIn(t, cost), Action: action, Reason: reason(sized, accesses)}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.explanation.Steps, b.explanation.Consumed = append(b.explanation.Steps, step), addConsumed(b.explanation.Consumed, t, cost)
}

// reason follows capacity.Price. It calls the bytes that count what sized says.
func reason(sized string, accesses []capacity.Access) string {
	first, blocks := accesses[0], uint64(0)
	for _, a := range accesses {
		blocks += a.Blocks()
	}
	text := fmt.Sprintf("%s rounds up to %s of %d KiB", sized, count(blocks, "block"), first.Block()>>10)
	if first.Bytes == 0 {
		text = fmt.Sprintf("the least that is charged is 1 block of %d KiB", first.Block()>>10)
	}
	switch {
	case first.Transactional:
		return text + ", and a transaction costs double"
	case first.Eventual:
		return text + ", and an eventual read costs half"
	default:
		return text
	}
}

func count[N uint32 | uint64 | int](n N, what string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(int(n), what, "")
}

func (b *Bill) explainRead(t *table, read *Read, page *Page, access capacity.Access) {
	items, size := page.stored.GetSpent().GetItems(), count(access.Bytes, "byte")
	switch {
	case t.index != nil && t.Ordered():
		b.explain(t, fmt.Sprintf("read %s of the index, of %s", count(items, "entry"), size), "all that was read, before any filter or choice of columns,", access)
	case read.Extent == OneRow && items == 0:
		b.explain(t, "look for a row, and find none", "", access)
	case read.Extent == OneRow:
		b.explain(t, "read a row of "+size, "the whole row, whichever columns are returned,", access)
	default:
		action := fmt.Sprintf("read a page of %s and %s, and return %s of them", count(items, "row"), size, humanize.Comma(int64(page.Len())))
		b.explain(t, action, "all that was read, before any filter or choice of columns,", access)
	}
	if dropped := int(items) - page.Len(); dropped > page.Len() {
		b.Warn("the filter drops %s of %s, which are paid for all the same", humanize.Comma(int64(dropped)), count(items, "row"))
	}
	if read.Extent == Tokens && read.FirstToken <= math.MinInt64+1 && read.LastToken == math.MaxInt64 {
		b.Warn("this scans the whole table %s, and pays for every row of it; a query reads one partition", t.FullName())
	}
	if next := page.stored.GetNext(); next != nil {
		b.Warn("this is the first page alone; each further one is charged as it is read")
		if _, reached, _ := keys.Locate(next.Key); read.Extent == Tokens && reached > page.firstToken {
			// Tokens are hashes, so rows lie about evenly among them.
			part := float64(uint64(reached-page.firstToken)) / float64(uint64(read.LastToken-page.firstToken))
			b.explanation.EstimatedReadUnits = math.Round(capacity.Price(capacity.Access{Bytes: uint64(min(float64(access.Bytes)/part, 1<<60)), Eventual: access.Eventual}).Read.Units())
		}
	}
}

func (b *Bill) explainEdit(t *table, e edited, accesses []capacity.Access) {
	old, total := "no row", uint64(0)
	for _, size := range e.before {
		total += uint64(size)
	}
	if len(e.before) > 0 {
		old = fmt.Sprintf("%s of %s", count(len(e.before), "row"), count(total, "byte"))
	}
	switch {
	case e.failed:
		b.explain(t, "find the condition false of "+old, "a false condition is charged as a write, and the row", accesses...)
	case e.operation == clusterv1.Operation_OPERATION_CHECK:
		b.explain(t, "check "+old, "a check is charged as a write, and the row", accesses...)
	case e.after == 0:
		b.explain(t, "delete "+old, "each deleted row, on its own,", accesses...)
	case len(e.before) == 0:
		b.explain(t, "write a new row of "+count(e.after, "byte"), "the row", accesses...)
	default:
		b.explain(t, fmt.Sprintf("change a row of %s to %s", count(total, "byte"), count(e.after, "byte")), "the larger of the two", accesses...)
	}
}

func (b *Bill) explainBlind(t *table, access capacity.Access) {
	if access.Bytes == 0 {
		b.explain(t, "delete without reading", "", access)
	} else {
		b.explain(t, "write "+count(access.Bytes, "byte")+" without reading", "what is written", access)
	}
}
