package client

import (
	"context"
	"errors"
	"strings"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

// TransactWrite makes writes to rows of ordered tables, all or none. If an item fails, the reason
// is fault.TransactionCancelled, and CancellationReasons says which.
func (c *Client) TransactWrite(ctx context.Context, request *hengev1.TransactWriteRequest) error {
	identified := &hengev1.TransactWriteRequest{Items: request.GetItems(), RequestId: c.stamper.requestID(request.GetRequestId())}
	_, err := c.call(ctx, rowWrite, &hengev1.Call{Request: &hengev1.Call_TransactWrite{TransactWrite: identified}})
	return err
}

// TransactGet returns rows of ordered tables as they all were at one moment: one for each get, in
// order, and nil where there is none.
func (c *Client) TransactGet(ctx context.Context, request *hengev1.TransactGetRequest) ([]*hengev1.Row, error) {
	reply, err := c.call(ctx, harmless, &hengev1.Call{Request: &hengev1.Call_TransactGet{TransactGet: request}})
	if err != nil {
		return nil, err
	}
	results := reply.GetTransactGet().GetResults()
	if len(results) != len(request.GetGets()) {
		return nil, fault.New(fault.Internal, "the gateway gave %d results for %d gets", len(results), len(request.GetGets()))
	}
	rows := make([]*hengev1.Row, len(results))
	for i, result := range results {
		rows[i] = result.GetRow()
	}
	return rows, nil
}

// NotAtFault is the reason of an item that did not cancel its transaction.
const NotAtFault = hengev1.Reason_REASON_UNSPECIFIED

// CancellationReasons returns a reason for each item of a cancelled transaction, in order, such as
// fault.ConditionFailed or NotAtFault. For any other error it returns nil.
func CancellationReasons(err error) []fault.Reason {
	failure, ok := errors.AsType[*fault.Error](err)
	if !ok || failure.Reason != fault.TransactionCancelled || failure.Metadata["reasons"] == "" {
		return nil
	}
	var reasons []fault.Reason
	for name := range strings.SplitSeq(failure.Metadata["reasons"], ",") {
		number, known := hengev1.Reason_value["REASON_"+name]
		switch {
		case known:
			reasons = append(reasons, fault.Reason(number))
		case name == "NONE":
			reasons = append(reasons, NotAtFault)
		default:
			reasons = append(reasons, fault.Internal)
		}
	}
	return reasons
}
