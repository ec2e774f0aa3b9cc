package client

import (
	"context"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

func throttle(wait time.Duration) *fault.Error {
	return &fault.Error{Reason: fault.Throttled, Metadata: map[string]string{fault.RetryAfterMillis: strconv.FormatInt(wait.Milliseconds(), 10)}}
}

func failing(failures ...*fault.Error) *fake {
	next := inTurn(failures...)
	return &fake{onCall: func(*hengev1.Call) (*hengev1.Reply, error) {
		if failure := next(); failure != nil {
			return &hengev1.Reply{Response: &hengev1.Reply_Error{Error: failure.Proto()}}, nil
		}
		return &hengev1.Reply{}, nil
	}}
}

func TestAThrottledCallWaitsAsLongAsItIsTold(t *testing.T) {
	const wait = 100 * time.Millisecond
	c := dial(t, []*fake{failing(throttle(wait), nil).start(t)})
	began := time.Now()
	require.NoError(t, errorOf(c.Put(t.Context(), put("t"))))
	require.GreaterOrEqual(t, time.Since(began), wait)
}

func TestAWaitThatCannotFitIsNotBegun(t *testing.T) {
	for name, limit := range map[string]struct{ budget, deadline time.Duration }{
		"in the budget":  {time.Minute, 3 * time.Hour},
		"by the context": {3 * time.Hour, time.Minute},
	} {
		f := failing(throttle(time.Hour), nil).start(t)
		ctx, cancel := context.WithTimeout(t.Context(), limit.deadline)
		err := errorOf(dial(t, []*fake{f}, WithRetryBudget(limit.budget)).Get(ctx, &hengev1.GetRequest{}))
		require.NoError(t, ctx.Err(), name)
		cancel()
		requireReason(t, fault.Throttled, err)
		require.Equal(t, time.Hour, fault.From(err).RetryAfter(), name)
		require.Len(t, f.received(), 1, name)
	}

	// A write's timestamp would be too old.
	tries := (&Client{patience: patience{budget: time.Hour}}).begin(rowWrite)
	require.False(t, tries.worthRepeating(throttle(writeBudget)))
}

func TestAThrottledBatchStartsAfreshOnlyWhileNoWriteIsInDoubt(t *testing.T) {
	for _, doubt := range []bool{false, true} {
		var rounds atomic.Int64
		stamps := make(chan int64, 3)
		f := (&fake{onBatchWrite: func(request *hengev1.BatchWriteRequest) (*hengev1.BatchWriteResponse, error) {
			writes, response := request.GetWrites(), &hengev1.BatchWriteResponse{}
			stamps <- writes[len(writes)-1].GetPut().GetOptions().GetDefaultTimestamp()
			for i := 1; i < len(writes); i++ {
				response.Failures = append(response.Failures, &hengev1.WriteFailure{Index: uint32(i), Error: throttle(time.Millisecond).Proto()})
			}
			if rounds.Add(1) == 1 && doubt {
				response.Failures[1].Error = refusal(fault.OutcomeUnknown).Proto()
			}
			return response, nil
		}}).start(t)
		write := &hengev1.Write{Kind: &hengev1.Write_Put{Put: put("t")}}
		failed, err := dial(t, []*fake{f}).BatchWrite(t.Context(), &hengev1.BatchWriteRequest{Writes: []*hengev1.Write{write, write, write}})
		require.NoError(t, err)
		require.Empty(t, failed)
		first, second, third := <-stamps, <-stamps, <-stamps
		require.Equal(t, doubt, first == second)
		require.Equal(t, doubt, second == third)
	}
}

func TestATallyCountsFailedAttemptsAndReachesOuterTallies(t *testing.T) {
	charged := func(reason fault.Reason, table string) *fault.Error {
		return &fault.Error{Reason: reason, Consumed: []*hengev1.Consumed{{Table: table, ReadUnits: 0.5, WriteUnits: 2}}}
	}
	c := dial(t, []*fake{failing(charged(fault.Conflict, "b"), charged(fault.ConditionFailed, "a")).start(t)})
	all, outer := WithTally(t.Context())
	some, inner := WithTally(all)
	requireReason(t, fault.ConditionFailed, errorOf(c.Put(some, put("t"))))
	requireReason(t, fault.ConditionFailed, errorOf(c.Put(all, put("t"))))

	read, write := inner.Total()
	require.Equal(t, [2]float64{1, 4}, [2]float64{read, write})
	require.EqualExportedValues(t, []*hengev1.Consumed{{Table: "a", ReadUnits: 1, WriteUnits: 4}, {Table: "b", ReadUnits: 0.5, WriteUnits: 2}}, outer.Consumed())
}
