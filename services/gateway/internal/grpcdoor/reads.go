package grpcdoor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/services/gateway/internal/admission"
	"github.com/hengedb/henge/services/gateway/internal/core"
)

// Get implements DataService.
func (d *Door) Get(ctx context.Context, request *hengev1.GetRequest) (*hengev1.GetResponse, error) {
	var t translation
	read := t.get(request)
	if t.err != nil {
		return nil, t.err
	}
	p, err := d.read(ctx, &callOf(ctx).ticket, d.core, read, nil)
	return &hengev1.GetResponse{Row: p.only(), Consumed: consumed(ctx, err)}, err
}

// Query implements DataService.
func (d *Door) Query(ctx context.Context, request *hengev1.QueryRequest) (*hengev1.QueryResponse, error) {
	var t translation
	read := t.query(request)
	if t.err != nil {
		return nil, t.err
	}
	p, err := d.read(ctx, &callOf(ctx).ticket, d.core, read, nil)
	return &hengev1.QueryResponse{Rows: p.rows, NextPageToken: p.next, Consumed: consumed(ctx, err)}, err
}

// Scan implements DataService.
func (d *Door) Scan(request *hengev1.ScanRequest, stream hengev1.DataService_ScanServer) error {
	var t translation
	read := t.scan(request)
	if t.err != nil {
		return t.err
	}
	for d.draining.Err() == nil {
		err := d.readAlone(stream.Context(), read, func(p page) error {
			read.PageToken = p.next
			return stream.Send(&hengev1.ScanResponse{Rows: p.rows, NextPageToken: p.next, Consumed: billOf(stream.Context()).Take()})
		})
		if err != nil || read.PageToken == "" || request.SinglePage {
			return err
		}
	}
	return errDraining
}

// BatchGet implements DataService.
func (d *Door) BatchGet(ctx context.Context, request *hengev1.BatchGetRequest) (*hengev1.BatchGetResponse, error) {
	if len(request.Gets) > limits.BatchGets {
		return nil, fault.New(fault.LimitExceeded, "a batch has at most %d gets, not %d; send several", limits.BatchGets, len(request.Gets))
	}
	var t translation
	reads := make([]*core.Read, len(request.Gets))
	for i, get := range request.Gets {
		reads[i] = t.get(get)
		reads[i].Consistency = cmp.Or(get.Consistency, request.Consistency)
		if t.err == nil {
			t.fail(d.core.Check(ctx, reads[i]))
		}
		if t.err != nil {
			return nil, fmt.Errorf("get %d: %w", i, t.err)
		}
	}
	results, err := d.getAll(ctx, reads)
	return &hengev1.BatchGetResponse{Results: results, Consumed: consumed(ctx, err)}, err
}

// errFull leaves a row of a batch out of the response, and so off the bill.
var errFull = errors.New("the response is full")

func (d *Door) getAll(ctx context.Context, reads []*core.Read) ([]*hengev1.GetResult, error) {
	results, failures := make([]*hengev1.GetResult, len(reads)), make([]error, len(reads))
	var size atomic.Int64
	var keeping sync.Mutex
	keep := func(p page, own *admission.Ticket) error {
		// The first row always fits, so that asking again makes progress.
		if total := size.Add(int64(p.size)); total > limits.ResponseBytes && total != int64(p.size) {
			return errFull
		}
		// The row passes from the ticket of its own read to the call's.
		own.Release()
		keeping.Lock()
		defer keeping.Unlock()
		return callOf(ctx).ticket.Gather(p.memory())
	}
	callOf(ctx).ticket.Batch(ctx, len(reads), billOf(ctx).Width(admission.BatchWidth), func(i int, ticket *admission.Ticket) bool {
		p, err := d.read(ctx, ticket, d.core, reads[i], func(p page) error { return keep(p, ticket) })
		if failures[i] = err; err == nil {
			results[i] = &hengev1.GetResult{Row: p.only()}
		} else if !errors.Is(err, errFull) {
			results[i] = &hengev1.GetResult{Error: fault.From(err).Proto()}
		}
		return size.Load() < limits.ResponseBytes && !errors.Is(err, admission.ErrOverloaded)
	})
	for i, result := range results {
		if result == nil {
			results[i] = &hengev1.GetResult{Unprocessed: true}
		}
	}
	return results, allThrottled(failures)
}

// readAlone reads one of a scan's pages as a request of its own. The page lasts until use returns.
func (d *Door) readAlone(ctx context.Context, read *core.Read, use func(page) error) error {
	ticket, err := d.budget.AdmitPart(0)
	if err != nil {
		return err
	}
	defer ticket.Release()
	ctx, cancel := context.WithTimeout(ctx, limits.RequestTime)
	defer cancel()
	p, err := d.read(ctx, &ticket, d.core, read, nil)
	if err != nil {
		return err
	}
	ticket.Answered()
	return use(p)
}

// reader is the core, or a transaction.
type reader interface {
	Read(context.Context, *core.Bill, *core.Read, func(*core.Page) error) error
}

// read returns a rendered page. One that fails the check, if there is one, is not charged.
func (d *Door) read(ctx context.Context, ticket *admission.Ticket, from reader, read *core.Read, check func(page) error) (p page, err error) {
	err = ticket.Read(ctx, func() error {
		return from.Read(ctx, billOf(ctx), read, func(stored *core.Page) (err error) {
			if p, err = render(ctx, ticket, stored); err != nil || check == nil {
				return err
			}
			return check(p)
		})
	})
	return p, err
}
