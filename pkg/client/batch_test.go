package client

import (
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

func writesTo(tables ...string) *hengev1.BatchWriteRequest {
	request := &hengev1.BatchWriteRequest{}
	for _, table := range tables {
		request.Writes = append(request.Writes, &hengev1.Write{Kind: &hengev1.Write_Put{Put: put(table)}})
	}
	return request
}

func reasonsByIndex(failures []*hengev1.WriteFailure) map[uint32]fault.Reason {
	reasons := map[uint32]fault.Reason{}
	for _, failure := range failures {
		reasons[failure.GetIndex()] = failure.GetError().GetReason()
	}
	return reasons
}

func TestBatchWriteRetriesEachItemOnItsOwn(t *testing.T) {
	answers := map[string]func() fault.Reason{
		"fine":    inTurn(succeed, fault.Internal),
		"late":    inTurn(fault.OutcomeUnknown, fault.Overloaded, succeed),
		"refused": inTurn(fault.Corrupt, succeed),
		"unknown": inTurn(fault.OutcomeUnknown, fault.TableNotFound),
	}
	var stamps sync.Map
	f := (&fake{onBatchWrite: func(request *hengev1.BatchWriteRequest) (*hengev1.BatchWriteResponse, error) {
		response := &hengev1.BatchWriteResponse{}
		for i, write := range request.GetWrites() {
			table, stamp := write.GetPut().GetTable(), write.GetPut().GetOptions().GetDefaultTimestamp()
			if first, _ := stamps.LoadOrStore(table, stamp); stamp == 0 || first != stamp {
				return nil, refusal(fault.ClockSkew)
			}
			if reason := answers[table](); reason != succeed {
				response.Failures = append(response.Failures, &hengev1.WriteFailure{Index: uint32(i), Error: refusal(reason).Proto()})
			}
		}
		return response, nil
	}}).start(t)

	failures, err := dial(t, []*fake{f}).BatchWrite(t.Context(), writesTo("fine", "late", "refused", "unknown"))
	require.NoError(t, err)
	require.Equal(t, map[uint32]fault.Reason{2: fault.Corrupt, 3: fault.OutcomeUnknown}, reasonsByIndex(failures))
}

func TestBatchWriteReturnsAnErrorOnlyForTheWholeBatch(t *testing.T) {
	partial := &hengev1.BatchWriteResponse{Failures: []*hengev1.WriteFailure{{Index: 1, Error: refusal(fault.Overloaded).Proto()}}}
	gone := refusal(fault.TableNotFound)
	next := inTurn[error](gone, errors.New("broken"), gone, nil, gone)
	f := (&fake{onBatchWrite: func(*hengev1.BatchWriteRequest) (*hengev1.BatchWriteResponse, error) { return partial, next() }}).start(t)
	c := dial(t, []*fake{f})

	_, err := c.BatchWrite(t.Context(), writesTo("a", "b"))
	requireReason(t, fault.TableNotFound, err)

	_, err = c.BatchWrite(t.Context(), writesTo("a", "b"))
	requireReason(t, fault.OutcomeUnknown, err)

	failures, err := c.BatchWrite(t.Context(), writesTo("a", "b"))
	require.NoError(t, err)
	require.Equal(t, map[uint32]fault.Reason{1: fault.TableNotFound}, reasonsByIndex(failures))
}

func TestBatchGetAsksAgainForWhatIsMissing(t *testing.T) {
	unprocessed := &hengev1.GetResult{Unprocessed: true}
	answers := map[string]func() *hengev1.GetResult{
		"absent":  inTurn(&hengev1.GetResult{}, &hengev1.GetResult{Row: named("asked twice")}),
		"big":     inTurn(unprocessed, unprocessed, unprocessed, &hengev1.GetResult{Row: named("big")}),
		"busy":    inTurn(&hengev1.GetResult{Error: refusal(fault.Overloaded).Proto()}, &hengev1.GetResult{Row: named("busy")}),
		"corrupt": inTurn(&hengev1.GetResult{Error: refusal(fault.Corrupt).Proto()}),
	}
	f := (&fake{onBatchGet: func(request *hengev1.BatchGetRequest) (*hengev1.BatchGetResponse, error) {
		response := &hengev1.BatchGetResponse{}
		for _, get := range request.GetGets() {
			response.Results = append(response.Results, answers[get.GetTable()]())
		}
		return response, nil
	}}).start(t)
	c := dial(t, []*fake{f})

	rows, err := c.BatchGet(t.Context(), &hengev1.BatchGetRequest{Gets: []*hengev1.GetRequest{{Table: "big"}, {Table: "absent"}, {Table: "busy"}}})
	require.NoError(t, err)
	require.Equal(t, "big", nameOf(rows[0]))
	require.Nil(t, rows[1])
	require.Equal(t, "busy", nameOf(rows[2]))

	_, err = c.BatchGet(t.Context(), &hengev1.BatchGetRequest{Gets: []*hengev1.GetRequest{{Table: "big"}, {Table: "corrupt"}}})
	requireReason(t, fault.Corrupt, err)
}
