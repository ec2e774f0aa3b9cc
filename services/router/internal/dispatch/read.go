package dispatch

import (
	"bytes"
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/paging"
	"github.com/hengedb/henge/pkg/quorum"
)

// maxRangesPerPage bounds the work of a page that crosses empty ranges.
const maxRangesPerPage = 64

// Read returns one page of a span, joined from as many ranges as it takes to fill.
func (d *Dispatcher) Read(ctx context.Context, read *clusterv1.Read) (page *clusterv1.Page, err error) {
	ctx, span := d.env.StartSpan(ctx, "router.read")
	defer func() {
		span.Count("rows", len(page.GetRows()))
		span.End(err)
	}()

	table := d.cache.Current().Table(read.Target.GetTableId())
	if span.Level(read.Consistency); table != nil && span.Recording() {
		span.Text("table", table.FullName())
	}
	if table != nil && table.IndexOf != nil && table.IndexOf.Global() && paging.ThroughLeader(table, read.Consistency) {
		if err := d.awaitIndexes(ctx, table.IndexOf.Base); err != nil {
			return nil, err
		}
	}
	page = &clusterv1.Page{Next: &clusterv1.Cursor{Key: read.Span.GetStart(), RowSeen: read.RowSeen}, Spent: read.Spent}
	for range maxRangesPerPage {
		part, rangeEnd, err := d.readRange(ctx, read, page, 1)
		if err != nil {
			return nil, err
		}
		page.Rows, page.Spent, page.Next = append(page.Rows, part.Rows...), part.Spent, part.Next
		if len(part.Last) > 0 {
			page.Last = part.Last
		}
		if part.Next != nil || bytes.Equal(rangeEnd, read.Span.End) {
			break
		}
		page.Next = &clusterv1.Cursor{Key: rangeEnd}
		if len(page.Rows) >= int(read.Limit) || paging.Exhausted(page.Spent) || paging.Evaluated(read, page.Spent) {
			break
		}
	}
	return page, nil
}

// readRange continues a page within the range where its cursor is, and returns where the span
// leaves that range.
func (d *Dispatcher) readRange(ctx context.Context, read *clusterv1.Read, soFar *clusterv1.Page, tries int) (part *clusterv1.Page, end []byte, err error) {
	site, err := d.locate(read.Target, soFar.Next.Key)
	if err != nil {
		return nil, nil, err
	}
	if end = keys.TokenEnd(site.Table.Id, site.Range.LastToken); bytes.Compare(read.Span.End, end) < 0 {
		end = read.Span.End
	}
	request := &clusterv1.Read{
		Target:       targetAt(read.Target, site),
		Consistency:  read.Consistency,
		Span:         &clusterv1.Span{Start: soFar.Next.Key, End: end, Reverse: read.Span.Reverse},
		Filter:       read.Filter,
		Columns:      read.Columns,
		Projected:    read.Projected,
		Limit:        read.Limit - uint32(len(soFar.Rows)),
		StaticsAlone: read.StaticsAlone,
		RowSeen:      soFar.Next.RowSeen,
		Spent:        soFar.Spent,
		Lookup:       read.Lookup,
		Evaluate:     read.Evaluate,
	}

	d.reads.Add(ctx, 1)
	again := false
	if paging.ThroughLeader(site.Table, read.Consistency) {
		part, err = d.readLeader(ctx, request)
		again = fault.Is(err, fault.StaleCatalog) && d.cache.Current() != site.Snapshot && tries < maxTries
	} else {
		part, again, err = d.readReplicas(ctx, site, request, tries)
	}
	switch {
	case again:
		return d.readRange(ctx, read, soFar, tries+1)
	case err != nil && ctx.Err() != nil:
		err = fault.From(ctx.Err())
	}
	return part, end, err
}

func (d *Dispatcher) readLeader(ctx context.Context, read *clusterv1.Read) (*clusterv1.Page, error) {
	response, err := d.leaders.Call(ctx, paging.Lane(read), &clusterv1.Lead{Key: read.Span.Start, Kind: &clusterv1.Lead_Read{Read: read}})
	if fault.Is(err, fault.OutcomeUnknown) {
		err = fault.New(fault.Unavailable, "the range's leader did not answer; retry")
	}
	return response.GetPage(), err
}

func (d *Dispatcher) readReplicas(ctx context.Context, site catalog.Site, read *clusterv1.Read, tries int) (page *clusterv1.Page, again bool, err error) {
	q, err := quorum.ForRead(read.Consistency, site.Range, read.Target.Datacenter)
	if err != nil {
		return nil, false, err
	}
	lane := paging.Lane(read)
	coordinators := d.coordinators(site, q, read.Target.Datacenter, lane)
	gathered := d.hedges[lane].Gather(ctx, coordinators, quorum.AnyOf(^quorum.Set(0)), 0, &clusterv1.Request{Kind: &clusterv1.Request_Read{Read: read}})
	switch err = gathered.Refusal.Err; {
	case err == nil:
		return gathered.Answers[0].Response.Page, false, nil
	case fault.Is(err, fault.Unavailable, fault.OutcomeUnknown):
		err = q.Unavailable(0)
	case fault.Is(err, fault.StaleCatalog):
		again = d.catchUp(ctx, site, gathered.Refusal.Response, coordinators[tries%len(coordinators)], tries)
	}
	return nil, again, err
}
