package client

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

func TestTransact(t *testing.T) {
	own, broken := errors.New("too poor"), errors.New("broken")
	// These bodies ignore failures, which must not let a part of them commit.
	read := func(tx *Transaction) { _, _ = tx.Get(&hengev1.GetRequest{}) }
	reads := func(tx *Transaction) error { read(tx); return nil }
	writes := func(tx *Transaction) error { read(tx); _ = tx.Put(put("t")); return nil }
	givesUp := func(tx *Transaction) error { _ = writes(tx); return own }

	for name, scenario := range map[string]struct {
		body func(*Transaction) error
		// The first request of the kind failAt gets the failure.
		failAt   string
		failure  error
		requests string
		want     fault.Reason
		wantOwn  bool
	}{
		"a conflict reruns": {
			body: writes, failAt: "commit", failure: refusal(fault.Conflict), requests: "get write commit get write commit",
		},
		"a break before the commit reruns": {
			body: writes, failAt: "write", failure: broken, requests: "get write get write commit",
		},
		"a break at the commit is unknown": {
			body: writes, failAt: "commit", failure: broken, requests: "get write commit", want: fault.OutcomeUnknown,
		},
		"an unknown commit is final": {
			body: writes, failAt: "commit", failure: refusal(fault.OutcomeUnknown), requests: "get write commit", want: fault.OutcomeUnknown,
		},
		"a refusal is final": {
			body: writes, failAt: "get", failure: refusal(fault.WrongType), requests: "get", want: fault.WrongType,
		},
		"reads alone have no outcome": {
			body: reads, failAt: "validate", failure: refusal(fault.OutcomeUnknown), requests: "get validate get validate",
		},
		"an own error waits for consistent reads": {
			body: givesUp, failAt: "validate", failure: refusal(fault.Conflict), requests: "get write validate get write validate", wantOwn: true,
		},
		"an own error without reads does not": {
			body: func(*Transaction) error { return own }, wantOwn: true,
		},
		"a write that cannot be sent spoils the rest": {
			body: func(tx *Transaction) error { _ = tx.Put(put("\xff")); return writes(tx) }, want: fault.InvalidRequest,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var mu sync.Mutex
			var requests []string
			next := inTurn(scenario.failure, nil)
			f := (&fake{onTransact: func(request *hengev1.TransactRequest) error {
				mu.Lock()
				defer mu.Unlock()
				if requests = append(requests, kindOf(request)); kindOf(request) == scenario.failAt {
					return next()
				}
				return nil
			}}).start(t)

			switch err := dial(t, []*fake{f}).Transact(t.Context(), scenario.body); {
			case scenario.wantOwn:
				require.Equal(t, own, err)
			case scenario.want == succeed:
				require.NoError(t, err)
			default:
				requireReason(t, scenario.want, err)
			}
			mu.Lock()
			defer mu.Unlock()
			require.Equal(t, scenario.requests, strings.Join(requests, " "))
		})
	}
}

func kindOf(request *hengev1.TransactRequest) string {
	switch {
	case request.GetCommit().GetReadsOnly():
		return "validate"
	case request.GetCommit() != nil:
		return "commit"
	case request.GetWrite() != nil:
		return "write"
	default:
		return "get"
	}
}

func TestATransactionEndsWithItsFunction(t *testing.T) {
	var kept *Transaction
	f := (&fake{onTransact: func(*hengev1.TransactRequest) error { return nil }}).start(t)
	require.NoError(t, dial(t, []*fake{f}).Transact(t.Context(), func(tx *Transaction) error { kept = tx; return nil }))
	require.ErrorContains(t, kept.Put(put("t")), "is over")
}

func TestCancellationReasons(t *testing.T) {
	cancelled := &fault.Error{Reason: fault.TransactionCancelled, Metadata: map[string]string{"reasons": "NONE,CONDITION_FAILED"}}
	require.Equal(t, []fault.Reason{NotAtFault, fault.ConditionFailed}, CancellationReasons(fmt.Errorf("paying: %w", cancelled)))
	require.Nil(t, CancellationReasons(refusal(fault.Conflict)))
	require.Nil(t, CancellationReasons(nil))
}
