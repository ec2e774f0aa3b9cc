package core

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/balancer"
	"github.com/hengedb/henge/pkg/edit"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/paging"
	"github.com/hengedb/henge/pkg/schema"
)

// Read asks for one page of rows.
type Read struct {
	Table       TableName
	Consistency hengev1.Consistency
	Extent      Extent
	// Index names one of the table's to read, and WholeRows has empty Columns mean more than that holds.
	Index     string
	WholeRows bool
	// IndexAlone takes what the index does not hold for absent, rather than fetch it.
	IndexAlone bool
	// Stamped has the rows of an index come from its table, with their Page.Stamps.
	Stamped bool
	// Marked has Page.Marked hold even if Columns names some.
	Marked bool
	// Bind, if set, is called first with each definition of the table that the read is tried with. A door that
	// needs the definition checks or fills in the rest there.
	Bind func(*schema.Table) error

	// Key is the whole key for OneRow, and a leading part of it for OnePartition.
	Key     schema.Row
	Range   *clusterv1.KeyRange
	Reverse bool
	// FirstToken and LastToken bound Tokens, both included.
	FirstToken, LastToken int64

	Filter *clusterv1.Expression
	// Columns are those to return. Empty means all.
	Columns []string
	// Limit is the most rows to return, counted after the filter. 0 means as many as fit.
	Limit     uint32
	PageToken string
	// Sweep, if set, takes the place of Limit and PageToken.
	Sweep *Sweep
}

// Extent is how much of a table a Read covers.
type Extent int

// The extents.
const (
	OneRow Extent = iota
	OnePartition
	Tokens
)

// Read passes the page to use. It is charged unless use fails.
func (c *Core) Read(ctx context.Context, bill *Bill, read *Read, use func(*Page) error) error {
	var page *Page
	var claim claim
	err := c.tables.with(ctx, read.Table, func(t *table) (err error) {
		var request *clusterv1.Read
		if request, page, err = c.plan(ctx, bill, t, read); err != nil {
			return err
		}
		claim = readClaim(page.table, read, request, false)
		if cacheable(bill, page.table, read) && c.Users.Fresh() {
			page.stored, claim.free, err = c.readCached(ctx, bill, claim, request)
			return err
		}
		if err := c.admitRead(bill, claim, page); err != nil || bytes.Compare(request.Span.Start, request.Span.End) >= 0 {
			return err
		}
		fill := c.fill
		if read.Sweep != nil {
			fill = c.sweep
		}
		if err = fill(ctx, page, request); err != nil {
			c.refund(bill, err, claim)
		}
		return err
	})
	if err != nil {
		return err
	}
	return c.deliver(bill, claim, read, page, use)
}

func (c *Core) fill(ctx context.Context, page *Page, request *clusterv1.Read) error {
	response, err := c.routers.Call(ctx, paging.Lane(request), balancer.Reads, &clusterv1.Request{Kind: &clusterv1.Request_Read{Read: request}})
	if page.stored = response.GetPage(); err != nil || page.fetch == nil {
		return err
	}
	return c.fetchRows(ctx, page)
}

// admitRead also asks the table's budget, if rows are to be fetched from that.
func (c *Core) admitRead(bill *Bill, entries claim, page *Page) error {
	if page.fetch == nil && page.lookup == nil {
		return c.admit(bill, entries)
	}
	rows := claim{table: entries.table.base}
	err := c.admit(bill, entries, rows)
	if err == nil {
		c.settle(bill, rows)
	}
	return err
}

func (c *Core) deliver(bill *Bill, claim claim, read *Read, page *Page, use func(*Page) error) error {
	if err := use(page); err != nil {
		c.refund(bill, err, claim)
		return err
	}
	c.settleRead(bill, claim, read, page)
	return nil
}

// Check reports why a read would be refused, without making it.
func (c *Core) Check(ctx context.Context, read *Read) error {
	return c.tables.with(ctx, read.Table, func(t *table) error {
		_, _, err := c.plan(ctx, &Bill{}, t, read)
		return err
	})
}

// plan returns the request for a router, and the page that its answer will fill.
func (c *Core) plan(ctx context.Context, bill *Bill, t *table, read *Read) (*clusterv1.Read, *Page, error) {
	if read.Bind != nil {
		if err := read.Bind(t.Table); err != nil {
			return nil, nil, err
		}
	}
	t, err := t.through(read.Index)
	if err == nil {
		err = c.permitRead(ctx, bill, t, read)
	}
	if err != nil {
		return nil, nil, err
	}
	level, err := levelOf(read.Consistency)
	if err != nil {
		return nil, nil, err
	}
	if level == hengev1.Consistency_CONSISTENCY_ANY {
		return nil, nil, fault.New(fault.InvalidRequest, "level ANY is only for writes; read at ONE or above")
	}
	request := &clusterv1.Read{
		Target: t.target, Consistency: level, Filter: read.Filter,
		Limit: min(cmp.Or(read.Limit, limits.PageEntries), limits.PageEntries),
	}
	if err := locate(t, read, request); err != nil {
		return nil, nil, err
	}
	if err := (&expr.Check{Table: t.Table}).Add(read.Filter); err != nil {
		return nil, nil, err
	}
	page := &Page{table: t, span: request.Span, lookup: request.Lookup}
	if page.shows, err = project(t, read.Columns, request); err != nil {
		return nil, nil, err
	}
	if read.Marked && request.Projected {
		request.Columns = slices.Insert(request.Columns, 0, []byte{})
	}
	if t.IndexOf != nil && !read.IndexAlone {
		if page.fetch, err = planFetch(t, read, request); err != nil {
			return nil, nil, err
		}
	}
	if read.PageToken != "" {
		cursor, err := page.open(read.PageToken)
		if err != nil {
			return nil, nil, err
		}
		request.Span, request.RowSeen = paging.Resume(request.Span, cursor.Key), cursor.RowSeen
	}
	if read.Sweep != nil {
		if err := read.Sweep.apply(t, request); err != nil {
			return nil, nil, err
		}
	}
	_, page.firstToken, _ = keys.Locate(request.Span.Start)
	return request, page, nil
}

// locate sets the request's span.
func locate(t *table, read *Read, request *clusterv1.Read) error {
	if t.index != nil && !t.Ordered() {
		return locateTerm(t, read, request)
	}
	if read.Extent == Tokens {
		request.Span = &clusterv1.Span{Start: keys.TokenStart(t.Id, read.FirstToken), End: keys.TokenEnd(t.Id, read.LastToken)}
		request.StaticsAlone = true
		return nil
	}
	place, err := t.LocateKey(read.Key)
	if err != nil {
		return err
	}
	if read.Extent == OneRow {
		request.Span, request.Limit = paging.Row(place.Key), 1
		return place.RequireWhole()
	}
	request.Span = &clusterv1.Span{Reverse: read.Reverse}
	bounds := edit.RangeOf(read.Range)
	request.Span.Start, request.Span.End, err = place.Span(bounds)
	request.StaticsAlone = len(place.Clustering) == 0 && bounds.Open()
	return err
}

// project sets the cells that storage returns, and gives a Page's shows.
func project(t *table, names []string, request *clusterv1.Read) (func(string) bool, error) {
	if len(names) == 0 {
		return nil, nil
	}
	wanted := make(map[string]bool, len(names))
	for _, name := range names {
		column, err := t.Column(name)
		if err != nil {
			return nil, err
		}
		wanted[name], request.Columns = true, append(request.Columns, column.Cell)
	}
	slices.SortFunc(request.Columns, bytes.Compare)
	request.Projected = true
	return func(name string) bool { return wanted[name] }, nil
}
