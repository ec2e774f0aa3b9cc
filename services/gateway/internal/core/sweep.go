package core

import (
	"bytes"
	"cmp"
	"context"
	"math"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/paging"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
)

// Sweep is paging by the rows that are evaluated, whether or not they pass the filter, in which each page
// ends at a row's key. A page evaluates up to limits.PageBytes of items. It is for tables without statics.
type Sweep struct {
	// Rows is the most to evaluate. 0 means any number.
	Rows uint32
	// After is the whole key of the row, which need not exist, that the page comes after. It may be nil.
	After schema.Row
}

// sweepRounds is how many of storage's pages one of a sweep takes before it settles for less.
const sweepRounds = 16

func (s *Sweep) apply(t *table, request *clusterv1.Read) error {
	request.Evaluate = &clusterv1.Work{Items: cmp.Or(s.Rows, math.MaxUint32), ItemBytes: limits.PageBytes}
	if s.After == nil {
		return nil
	}
	place, err := t.LocateKey(s.After)
	if err != nil {
		return err
	}
	if !place.Whole() || bytes.Compare(place.Key, request.Span.Start) < 0 || bytes.Compare(place.Key, request.Span.End) >= 0 {
		return fault.New(fault.InvalidPageToken, "the key to begin after is not one that the read covers")
	}
	request.Span = paging.Resume(request.Span, paging.After(request.Span, place.Key).Key)
	return nil
}

// sweep fills a page, and leaves its Last set only if there may be more.
func (c *Core) sweep(ctx context.Context, p *Page, request *clusterv1.Read) error {
	whole := &clusterv1.Page{Spent: &clusterv1.Work{}}
	add := func(span *clusterv1.Span) error {
		err := c.fill(ctx, p, &clusterv1.Read{
			Target: request.Target, Consistency: request.Consistency, Span: span, Filter: request.Filter, Columns: request.Columns, Projected: request.Projected,
			Limit: min(request.Limit, request.Evaluate.Items-whole.Spent.Items), Evaluate: request.Evaluate,
			Spent: &clusterv1.Work{Items: whole.Spent.Items, ItemBytes: whole.Spent.ItemBytes},
		})
		if err != nil {
			return err
		}
		if whole.Rows, whole.Spent, whole.Next = append(whole.Rows, p.stored.Rows...), p.stored.Spent, p.stored.Next; len(p.stored.Last) > 0 {
			whole.Last = p.stored.Last
		}
		p.stored = whole
		return nil
	}
	for span, round := request.Span, 1; ; round++ {
		switch err := add(span); {
		case err != nil, whole.Spent.Items == request.Evaluate.Items:
			return err
		case whole.Next == nil:
			whole.Last = nil
			return nil
		case paging.Evaluated(request, whole.Spent), p.fetch.full(), round >= sweepRounds && whole.Last != nil:
			return nil
		}
		span = paging.Resume(span, whole.Next.Key)
		// Only deleted rows have been met. Storage stops just before one, so that is read too, and its key ends the page.
		if key, ok := firstKey(span); ok && round >= sweepRounds {
			err := add(paging.Row(key))
			whole.Last = key
			return err
		}
	}
}

// firstKey returns the key of the row that a span, which storage has cut short, begins with. It reports false
// for one that begins between tokens.
func firstKey(span *clusterv1.Span) ([]byte, bool) {
	key := span.Start
	if span.Reverse {
		key = span.End[:len(span.End)-1]
	}
	return key, keys.Split(key) < len(key)
}

// Evaluated is how many rows a sweep's page has put to its filter, and their size as items.
func (p *Page) Evaluated() (rows, bytes int) {
	return int(p.stored.GetSpent().GetItems()), int(p.stored.GetSpent().GetItemBytes())
}

// LastKey returns the After of a sweep's next page, or nil if there is none.
func (p *Page) LastKey() schema.Row {
	if p.stored.GetLast() == nil {
		return nil
	}
	return p.table.Row(p.stored.Last, record.Record{})
}
