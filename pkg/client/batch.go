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
		if failure != nil && (!tries.worthRepeating(failure) || !tries.pause(ctx, failure.RetryAfter())) {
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
	count(ctx, response.GetConsumed())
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
