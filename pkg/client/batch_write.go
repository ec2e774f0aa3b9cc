package client

import (
	"context"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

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
		for i, index := range pending {
			if failures[i] == nil {
				outcomes[index] = nil
			} else {
				outcomes[index] = conclude(outcomes[index], failures[i])
			}
		}
		if onlySlowed(itemsAt(outcomes, pending)) {
			// The timestamps must not age with the batch, or the gateway would refuse them.
			tries.progressed()
			for _, index := range pending {
				whole.Writes[index] = c.stamper.stampWrite(request.GetWrites()[index])
			}
		}
		var wait time.Duration
		if pending, wait = tries.worthRepeatingOf(pending, failures); len(pending) > 0 && !tries.pause(ctx, wait) {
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

// onlySlowed reports whether a throttle let some writes through, and the others are sure to have changed
// nothing, so that they can begin afresh.
func onlySlowed(outcomes []*fault.Error) bool {
	has := func(reason fault.Reason) bool {
		return slices.ContainsFunc(outcomes, func(outcome *fault.Error) bool { return outcome != nil && outcome.Reason == reason })
	}
	settled := slices.ContainsFunc(outcomes, func(outcome *fault.Error) bool { return outcome == nil || outcome.Reason == fault.ConditionFailed })
	return settled && has(fault.Throttled) && !has(fault.OutcomeUnknown)
}

// worthRepeatingOf returns the writes to send again, and how long until the first of them may pass.
func (a *attempts) worthRepeatingOf(sent []int, failures []*fault.Error) (again []int, wait time.Duration) {
	for i, failure := range failures {
		if failure == nil || !a.worthRepeating(failure) {
			continue
		}
		if len(again) == 0 || failure.RetryAfter() < wait {
			wait = failure.RetryAfter()
		}
		again = append(again, sent[i])
	}
	return again, wait
}

// batchWrite returns a failure or nil for each write, and whether the gateway answered item by item.
func (a *attempts) batchWrite(ctx context.Context, request *hengev1.BatchWriteRequest) (failures []*fault.Error, itemized bool) {
	var response hengev1.BatchWriteResponse
	common := a.next(ctx, func(ctx context.Context, s *session) *fault.Error {
		return s.invoke(ctx, rowWrite, hengev1.DataService_BatchWrite_FullMethodName, request, &response)
	})
	if common != nil {
		return slices.Repeat([]*fault.Error{common}, len(request.GetWrites())), false
	}
	count(ctx, response.GetConsumed())
	failures = make([]*fault.Error, len(request.GetWrites()))
	for _, failure := range response.GetFailures() {
		if i := int(failure.GetIndex()); i < len(failures) {
			failures[i] = fault.FromProto(failure.GetError())
		}
	}
	return failures, true
}
