package client

import (
	"context"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

var errUnprocessed = fault.New(fault.Overloaded, "the gateway read none of the batch; retry after a pause")

// BatchGet returns one row for each get, in order, and nil where there is none. If any get fails
// for good, the whole call does.
func (c *Client) BatchGet(ctx context.Context, request *hengev1.BatchGetRequest) ([]*hengev1.Row, error) {
	if failure := checkWhole(request); failure != nil {
		return nil, failure
	}
	rows := make([]*hengev1.Row, len(request.GetGets()))
	tries := c.begin(harmless)
	for pending := indexes(len(rows)); len(pending) > 0; {
		results, failure := tries.batchGet(ctx, &hengev1.BatchGetRequest{
			Gets: itemsAt(request.GetGets(), pending), Consistency: request.GetConsistency(),
		})
		if failure == nil {
			asked := len(pending)
			pending, failure = sortResults(results, pending, rows)
			if len(pending) < asked {
				tries.progressed()
			} else if failure == nil {
				failure = errUnprocessed
			}
		}
		if failure != nil && (!tries.worthRepeating(failure) || !tries.pause(ctx)) {
			return nil, failure
		}
	}
	return rows, nil
}

func (a *attempts) batchGet(ctx context.Context, request *hengev1.BatchGetRequest) ([]*hengev1.GetResult, *fault.Error) {
	var response hengev1.BatchGetResponse
	failure := a.next(ctx, func(ctx context.Context, s *session) *fault.Error {
		return s.invoke(ctx, harmless, hengev1.DataService_BatchGet_FullMethodName, request, &response)
	})
	if failure == nil && len(response.GetResults()) != len(request.GetGets()) {
		failure = fault.New(fault.Internal, "the gateway gave %d results for %d gets", len(response.GetResults()), len(request.GetGets()))
	}
	return response.GetResults(), failure
}

// sortResults puts the rows that came at their indexes. It returns the indexes still to be read,
// and their worst failure.
func sortResults(results []*hengev1.GetResult, asked []int, rows []*hengev1.Row) (pending []int, worst *fault.Error) {
	for i, result := range results {
		if result.GetError() == nil && !result.GetUnprocessed() {
			rows[asked[i]] = result.GetRow()
			continue
		}
		pending = append(pending, asked[i])
		if result.GetError() != nil && (worst == nil || fault.Transient(worst)) {
			worst = fault.FromProto(result.GetError())
		}
	}
	return pending, worst
}

// BatchWrite returns the writes that failed for good, by their index in the request; all the others
// succeeded. An error is the outcome of every write, as when one invalid item refuses the batch.
func (c *Client) BatchWrite(ctx context.Context, request *hengev1.BatchWriteRequest) ([]*hengev1.WriteFailure, error) {
	whole := &hengev1.BatchWriteRequest{Consistency: request.GetConsistency()}
	for _, write := range request.GetWrites() {
		whole.Writes = append(whole.Writes, c.stamper.stampWrite(write))
	}
	if failure := checkWhole(whole); failure != nil {
		return nil, failure
	}

	outcomes := make([]*fault.Error, len(whole.GetWrites()))
	answered := false
	tries := c.begin(rowWrite)
	for pending := indexes(len(outcomes)); len(pending) > 0; {
		failures, itemized := tries.batchWrite(ctx, &hengev1.BatchWriteRequest{
			Writes: itemsAt(whole.GetWrites(), pending), Consistency: whole.GetConsistency(),
		})
		answered = answered || itemized
		var again []int
		for i, index := range pending {
			if failures[i] == nil {
				outcomes[index] = nil
				continue
			}
			outcomes[index] = conclude(outcomes[index], failures[i])
			if tries.worthRepeating(failures[i]) {
				again = append(again, index)
			}
		}
		if pending = again; len(pending) > 0 && !tries.pause(ctx) {
			break
		}
	}

	var failed []*hengev1.WriteFailure
	for index, outcome := range outcomes {
		if !answered {
			return nil, outcome
		}
		if outcome != nil {
			failed = append(failed, &hengev1.WriteFailure{Index: uint32(index), Error: outcome.Proto()})
		}
	}
	return failed, nil
}

// batchWrite returns a failure or nil for each write, and whether the gateway answered item by item.
func (a *attempts) batchWrite(ctx context.Context, request *hengev1.BatchWriteRequest) (failures []*fault.Error, itemized bool) {
	var response hengev1.BatchWriteResponse
	common := a.next(ctx, func(ctx context.Context, s *session) *fault.Error {
		return s.invoke(ctx, rowWrite, hengev1.DataService_BatchWrite_FullMethodName, request, &response)
	})
	failures = make([]*fault.Error, len(request.GetWrites()))
	if common != nil {
		for i := range failures {
			failures[i] = common
		}
		return failures, false
	}
	for _, failure := range response.GetFailures() {
		if i := int(failure.GetIndex()); i < len(failures) {
			failures[i] = fault.FromProto(failure.GetError())
		}
	}
	return failures, true
}

func indexes(count int) []int {
	all := make([]int, count)
	for i := range all {
		all[i] = i
	}
	return all
}

func itemsAt[T any](items []T, indexes []int) []T {
	chosen := make([]T, len(indexes))
	for i, index := range indexes {
		chosen[i] = items[index]
	}
	return chosen
}
