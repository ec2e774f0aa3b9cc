package dynamodoor

import (
	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
)

const maxBatchWrites = 25

func batchActionsOf(r *shape.BatchWriteItem) (actions []*action, err error) {
	tables, err := tablesIn("BatchWriteItem", r.RequestItems)
	if err != nil {
		return nil, err
	}
	for _, table := range tables {
		if count := len(r.RequestItems[table]); count == 0 || count > maxBatchWrites {
			return nil, shape.Violated(shape.Violation(r.RequestItems, "requestItems",
				"Map value must satisfy constraint: [Member must have length less than or equal to 25, Member must have length greater than or equal to 1]"))
		}
		for _, request := range r.RequestItems[table] {
			a := &action{table: table, operation: clusterv1.Operation_OPERATION_PUT}
			switch {
			case (request.PutRequest == nil) == (request.DeleteRequest == nil):
				return nil, refusal.Invalid("A WriteRequest must contain exactly one of PutRequest and DeleteRequest")
			case request.PutRequest != nil:
				a.row = request.PutRequest.Item
			default:
				a.operation, a.row = clusterv1.Operation_OPERATION_DELETE_ROW, request.DeleteRequest.Key
			}
			if err := a.checkSize(); err != nil {
				return nil, err
			}
			actions = append(actions, a)
		}
	}
	if len(actions) > maxBatchWrites {
		return nil, refusal.Invalid("Too many items requested for the BatchWriteItem call")
	}
	return actions, nil
}

func (c *call) writesOf(actions []*action) []*core.Write {
	writes := make([]*core.Write, len(actions))
	for i, a := range actions {
		writes[i] = c.writeOf(a, i)
	}
	return writes
}

func (c *call) batchWriteItem(r *shape.BatchWriteItem) error {
	actions, err := batchActionsOf(r)
	if err != nil {
		return err
	}
	writes := c.writesOf(actions)
	for i, write := range writes {
		write.RequestID, write.FirstTry = c.invocation(i)
	}
	failures, err := c.core.WriteAll(c.ctx, &c.bill, writes)
	if fault.CauseOf(err) == fault.SameRow {
		return errDuplicates
	} else if err != nil {
		return err
	}
	if err := batchFailure(failures); err != nil {
		return err
	}

	var done, unprocessed []*action
	for i, a := range actions {
		if failures[i] == nil {
			done = append(done, a)
		} else {
			unprocessed = append(unprocessed, a)
		}
	}
	encodeByTable(c, "UnprocessedItems", unprocessed, func(a *action) string { return a.table }, c.encodeWriteRequest)
	c.collectionsByTable(r.Collections, done)
	return c.consumed(r.Consumption, ofBatch)
}

func (c *call) encodeWriteRequest(a *action) {
	request, row := "DeleteRequest", "Key"
	if a.operation == clusterv1.Operation_OPERATION_PUT {
		request, row = "PutRequest", "Item"
	}
	c.out.ObjStart()
	c.out.FieldStart(request)
	c.out.ObjStart()
	c.item(row, a.row)
	c.out.ObjEnd()
	c.out.ObjEnd()
}
