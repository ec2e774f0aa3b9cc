package dispatch

import (
	"bytes"
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/paging"
)

// maxRangesPerPage bounds the work of a page that crosses empty ranges.
const maxRangesPerPage = 64

// Read returns one page of a span, joined from as many ranges as it takes to fill.
func (d *Dispatcher) Read(ctx context.Context, read *clusterv1.Read) (page *clusterv1.Page, err error) {
	ctx, span := d.env.StartSpan(ctx, "router.read")
	defer func() { span.End(err) }()

	page = &clusterv1.Page{Next: &clusterv1.Cursor{Key: read.Span.GetStart(), RowSeen: read.RowSeen}}
	for range maxRangesPerPage {
		part, rangeEnd, err := d.readRange(ctx, read, page)
		if err != nil {
			return nil, err
		}
		page.Rows, page.Spent, page.Next = append(page.Rows, part.Rows...), part.Spent, part.Next
		if part.Next != nil || bytes.Equal(rangeEnd, read.Span.End) {
			break
		}
		page.Next = &clusterv1.Cursor{Key: rangeEnd}
		if len(page.Rows) >= int(read.Limit) || paging.Exhausted(page.Spent) {
			break
		}
	}
	return page, nil
}

// readRange continues a page within the range where its cursor is, and returns where the span
// leaves that range.
func (d *Dispatcher) readRange(ctx context.Context, read *clusterv1.Read, soFar *clusterv1.Page) (part *clusterv1.Page, end []byte, err error) {
	site, err := d.cache.Current().Locate(read.Target, soFar.Next.Key)
	if err != nil {
		return nil, nil, err
	}
	q, err := site.Quorum(read.Target, read.Consistency)
	if err != nil {
		return nil, nil, err
	}
	if end = keys.TokenEnd(site.Table.Id, site.Range.LastToken); bytes.Compare(read.Span.End, end) < 0 {
		end = read.Span.End
	}
	request := &clusterv1.Request{Kind: &clusterv1.Request_Read{Read: &clusterv1.Read{
		Target:       targetAt(site),
		Consistency:  read.Consistency,
		Span:         &clusterv1.Span{Start: soFar.Next.Key, End: end, Reverse: read.Span.Reverse},
		Filter:       read.Filter,
		Columns:      read.Columns,
		Projected:    read.Projected,
		Limit:        read.Limit - uint32(len(soFar.Rows)),
		StaticsAlone: read.StaticsAlone,
		RowSeen:      soFar.Next.RowSeen,
		Spent:        soFar.Spent,
	}}}

	d.reads.Add(ctx, 1)
	lane := paging.Lane(read)
	coordinators := d.coordinators(site, lane)
	answers, err := d.hedges[lane].Gather(ctx, coordinators, 1, request)
	switch {
	case err == nil:
		return answers[0].Response.Page, end, nil
	case ctx.Err() != nil:
		err = fault.From(ctx.Err())
	case fault.Is(err, fault.Unavailable, fault.OutcomeUnknown):
		err = q.Unavailable(0)
	case fault.Is(err, fault.StaleCatalog):
		d.learn(ctx, site, coordinators...)
	}
	return nil, nil, err
}
