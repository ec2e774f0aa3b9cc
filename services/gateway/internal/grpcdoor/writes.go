package grpcdoor

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/services/gateway/internal/core"
)

// Put implements DataService.
func (d *Door) Put(ctx context.Context, request *hengev1.PutRequest) (*hengev1.PutResponse, error) {
	var t translation
	row, err := d.write(ctx, t.put(request), &t)
	return &hengev1.PutResponse{Row: row, Consumed: consumed(ctx, err)}, err
}

// Update implements DataService.
func (d *Door) Update(ctx context.Context, request *hengev1.UpdateRequest) (*hengev1.UpdateResponse, error) {
	var t translation
	row, err := d.write(ctx, t.update(request), &t)
	return &hengev1.UpdateResponse{Row: row, Consumed: consumed(ctx, err)}, err
}

// Delete implements DataService.
func (d *Door) Delete(ctx context.Context, request *hengev1.DeleteRequest) (*hengev1.DeleteResponse, error) {
	var t translation
	row, err := d.write(ctx, t.delete(request), &t)
	return &hengev1.DeleteResponse{Row: row, Consumed: consumed(ctx, err)}, err
}

func (d *Door) write(ctx context.Context, write *core.Write, t *translation) (*hengev1.Row, error) {
	if t.err != nil {
		return nil, t.err
	}
	returned, err := d.core.Write(ctx, billOf(ctx), write)
	if returned == nil {
		return nil, err
	}
	p, err := render(ctx, &callOf(ctx).ticket, returned)
	if fault.Is(err, fault.Overloaded) {
		// That reason would say that nothing has changed.
		err = fault.New(fault.OutcomeUnknown, "the write was made, but the gateway is too overloaded to return its row; retry with the same request id")
	}
	return p.only(), err
}

// BatchWrite implements DataService.
func (d *Door) BatchWrite(ctx context.Context, request *hengev1.BatchWriteRequest) (*hengev1.BatchWriteResponse, error) {
	if len(request.Writes) > limits.BatchWrites {
		return nil, fault.New(fault.LimitExceeded, "a batch has at most %d writes, not %d; send several", limits.BatchWrites, len(request.Writes))
	}
	var t translation
	writes := make([]*core.Write, len(request.Writes))
	for i, write := range request.Writes {
		if writes[i] = t.write(write); t.err == nil && writes[i].Edit.Returning != hengev1.Returning_RETURNING_UNSPECIFIED {
			t.fail(fault.New(fault.InvalidRequest, "a batch returns no rows; leave out `returning`"))
		}
		if t.err != nil {
			return nil, fmt.Errorf("write %d: %w", i, t.err)
		}
		writes[i].Consistency = cmp.Or(writes[i].Consistency, request.Consistency)
	}
	failures, err := d.core.WriteAll(ctx, billOf(ctx), writes)
	if err = cmp.Or(err, allThrottled(failures)); err != nil {
		return nil, err
	}
	response := &hengev1.BatchWriteResponse{Consumed: billOf(ctx).Take()}
	for i, failure := range failures {
		if failure != nil {
			response.Failures = append(response.Failures, &hengev1.WriteFailure{Index: uint32(i), Error: fault.From(failure).Proto()})
		}
	}
	return response, nil
}

// allThrottled returns the error of a batch of which nothing was admitted.
func allThrottled(failures []error) error {
	if slices.ContainsFunc(failures, func(err error) bool { return !fault.Is(err, fault.Throttled) }) {
		return nil
	}
	return cmp.Or(failures...)
}
