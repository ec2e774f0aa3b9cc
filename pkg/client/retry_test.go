package client

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

func TestWriteRetries(t *testing.T) {
	for name, scenario := range map[string]struct {
		answers  []fault.Reason
		options  []Option
		want     fault.Reason
		attempts int
	}{
		"transient failures pass": {
			answers: []fault.Reason{fault.Overloaded, fault.OutcomeUnknown, fault.StaleCatalog, succeed}, attempts: 4,
		},
		"a refusal is final": {
			answers: []fault.Reason{fault.WrongType, succeed}, want: fault.WrongType, attempts: 1,
		},
		"so is a full disk": {
			answers: []fault.Reason{fault.DiskFull, succeed}, want: fault.DiskFull, attempts: 1,
		},
		"an unknown outcome outlasts refusals": {
			answers: []fault.Reason{fault.OutcomeUnknown, fault.Overloaded, fault.TableNotFound}, want: fault.OutcomeUnknown, attempts: 3,
		},
		"a false condition settles an unknown outcome": {
			answers: []fault.Reason{fault.OutcomeUnknown, fault.ConditionFailed}, want: fault.ConditionFailed, attempts: 2,
		},
		"retries can be turned off": {
			answers: []fault.Reason{fault.Overloaded, succeed}, options: []Option{WithRetryBudget(0)}, want: fault.Overloaded, attempts: 1,
		},
		"too few replicas has its own budget": {
			answers: []fault.Reason{fault.Overloaded, fault.NotEnoughReplicas, succeed}, options: []Option{WithOutageBudget(0)},
			want: fault.NotEnoughReplicas, attempts: 2,
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := (&fake{onCall: answering(scenario.answers...)}).start(t)
			request := put("t")
			err := errorOf(dial(t, []*fake{f}, scenario.options...).Put(t.Context(), request))
			if scenario.want == succeed {
				require.NoError(t, err)
			} else {
				requireReason(t, scenario.want, err)
			}

			require.Len(t, f.received(), scenario.attempts)
			first := f.received()[0].GetPut().GetOptions()
			require.NotZero(t, first.GetDefaultTimestamp())
			require.NotEmpty(t, first.GetRequestId())
			for _, call := range f.received() {
				require.EqualExportedValues(t, first, call.GetPut().GetOptions())
			}
			require.Nil(t, request.GetOptions())
		})
	}
}

func TestBudgets(t *testing.T) {
	repeats := func(patience patience, effect effect, reason fault.Reason, after time.Duration) bool {
		tries := (&Client{patience: patience}).begin(effect)
		tries.start, tries.outageStart = tries.start.Add(-after), tries.start.Add(-after)
		return tries.worthRepeating(refusal(reason))
	}
	require.True(t, repeats(defaultPatience, rowWrite, fault.Unavailable, time.Second))
	require.False(t, repeats(defaultPatience, rowWrite, fault.Unavailable, 10*time.Second))
	require.False(t, repeats(defaultPatience, rowWrite, fault.NotEnoughReplicas, time.Second/2))
	slow := (&Client{patience: patience{budget: time.Hour, outage: time.Minute}}).begin(harmless)
	slow.start = slow.start.Add(-2 * time.Minute)
	require.True(t, slow.worthRepeating(refusal(fault.NotEnoughReplicas)), "an outage counts from its first failure")

	endless := patience{budget: time.Hour}
	require.True(t, repeats(endless, harmless, fault.Unavailable, limits.ClockSkew))
	require.False(t, repeats(endless, rowWrite, fault.Unavailable, limits.ClockSkew-attemptTime))
}

func TestAStreamsEndIsDefiniteOnlyWhenTheGatewayDrained(t *testing.T) {
	for want, end := range map[fault.Reason]error{
		fault.OutcomeUnknown: errors.New("broken"),
		fault.Unavailable:    refusal(fault.Unavailable),
	} {
		f := (&fake{onCall: func(*hengev1.Call) (*hengev1.Reply, error) { return nil, end }}).start(t)
		requireReason(t, want, errorOf(dial(t, []*fake{f}, WithRetryBudget(0)).Put(t.Context(), put("t"))))
	}
}

func TestASchemaChangeIsRepeatedOnlyAfterARefusal(t *testing.T) {
	var attempts atomic.Int64
	next := inTurn[error](refusal(fault.CatalogUnavailable), errors.New("broken"), errors.New("broken"), nil)
	f := (&fake{onSchema: func(context.Context) error {
		attempts.Add(1)
		return next()
	}}).start(t)
	schema := dial(t, []*fake{f}).Schema()

	_, err := schema.DropTable(t.Context(), &hengev1.DropTableRequest{})
	requireReason(t, fault.OutcomeUnknown, err)
	require.EqualValues(t, 2, attempts.Load())

	_, err = schema.ListTables(t.Context(), &hengev1.ListTablesRequest{})
	require.NoError(t, err)
	require.EqualValues(t, 4, attempts.Load())
}
