package dynamodoor

import (
	"errors"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/keyschema"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
)

const maxTransactionBytes = 4 << 20

var (
	errSameItem         = refusal.Invalid("Transaction request cannot include multiple operations on one item")
	errLargeTransaction = refusal.Invalid("Transaction request cannot be larger than 4 MB")
)

func transactActionOf(item shape.TransactWriteItem) (*action, error) {
	given := 0
	for _, is := range []bool{item.Put != nil, item.Delete != nil, item.Update != nil, item.ConditionCheck != nil} {
		if is {
			given++
		}
	}
	switch {
	case given != 1:
		return nil, refusal.Invalid("TransactItems can only contain one of Check, Put, Update or Delete")
	case item.Put != nil:
		return actionOf(clusterv1.Operation_OPERATION_PUT, &item.Put.Conditional, item.Put.Item, &shape.Single{})
	case item.Delete != nil:
		return actionOf(clusterv1.Operation_OPERATION_DELETE_ROW, &item.Delete.Conditional, item.Delete.Key, &shape.Single{})
	case item.Update != nil && item.Update.UpdateExpression == nil:
		return nil, refusal.Invalid("An Update of a transaction must have an UpdateExpression")
	case item.Update != nil:
		return updateOf(&shape.UpdateItem{Update: *item.Update})
	case item.ConditionCheck.ConditionExpression == nil:
		return nil, refusal.Invalid("A ConditionCheck must have a ConditionExpression")
	default:
		return actionOf(clusterv1.Operation_OPERATION_CHECK, &item.ConditionCheck.Conditional, item.ConditionCheck.Key, &shape.Single{})
	}
}

func (c *call) transactWriteItems(r *shape.TransactWriteItems) (err error) {
	actions := make([]*action, len(r.TransactItems))
	for i, item := range r.TransactItems {
		if actions[i], err = transactActionOf(item); err != nil {
			return err
		}
	}
	if err := c.transactWrite(actions, r.ClientRequestToken); err != nil {
		return err
	}
	c.collectionsByTable(r.Collections, actions)
	return c.consumed(r.Consumption, ofTransaction)
}

func (c *call) transactWrite(actions []*action, token string) error {
	size, expressions := 0, 0
	for _, a := range actions {
		if size, expressions = size+a.size(), expressions+a.expressionBytes(); size > maxTransactionBytes || expressions > limits.ValueBytes {
			return errLargeTransaction
		}
	}
	err := c.core.TransactWrite(c.ctx, &c.bill, c.writesOf(actions), core.RequestID{Text: token, Exclusive: true})
	cancellation, cancelled := errors.AsType[*core.Cancellation](err)
	if !cancelled {
		return transactionFailure(err, len(actions))
	}
	reasons := make([]*refusal.Error, len(actions))
	for i, failure := range cancellation.Failures {
		item, err := only(cancellation.Rows[i])
		if err != nil {
			return err
		}
		if failure != nil {
			reasons[i] = actions[i].refusal(failure, item)
		}
	}
	return refusal.Canceled(reasons)
}

// transactionFailure takes an error, which may be nil, that the core has not blamed on items.
func transactionFailure(err error, items int) error {
	reasons := make([]*refusal.Error, items)
	switch item, ofItem := errors.AsType[itemError](err); {
	case ofItem && errors.As(err, new(keyschema.Mismatch)):
		reasons[item.position] = refusal.From(item)
	case fault.Is(err, fault.Conflict):
		for i := range reasons {
			reasons[i] = refusal.From(err)
		}
	case fault.CauseOf(err) == fault.SameRow:
		return errSameItem
	case fault.CauseOf(err) == fault.ReadSize:
		return errLargeTransaction
	default:
		return err
	}
	return refusal.Canceled(reasons)
}

func (c *call) transactGetItems(r *shape.TransactGetItems) error {
	gets := make([]get, len(r.TransactItems))
	for i, item := range r.TransactItems {
		projection, err := projectionOf(item.Get.Names, shape.Projecting{ProjectionExpression: item.Get.ProjectionExpression})
		if err != nil {
			return err
		}
		gets[i] = c.getOf(item.Get.TableName, item.Get.Key, projection, askedFor(projection))
	}
	if err := c.transactGet(gets); err != nil {
		return err
	}
	return c.consumed(r.Consumption, ofTransaction)
}

// transactGet adds the Responses.
func (c *call) transactGet(gets []get) error {
	reads := make([]*core.Read, len(gets))
	for i, g := range gets {
		bind := g.Bind
		reads[i], g.Bind = g.Read, func(t *schema.Table) error {
			if err := bind(t); err != nil {
				return itemError{err, i}
			}
			if i == len(gets)-1 && repeats(reads) {
				return errSameItem
			}
			return nil
		}
	}
	err := c.ticket.Read(c.ctx, func() error {
		return c.core.TransactGet(c.ctx, &c.bill, reads, limits.TransactionReadBytes, func(pages []*core.Page) error {
			stored := 0
			for _, page := range pages {
				stored += page.Size()
			}
			return c.render(stored, func() error { return c.renderResponses(gets, pages) })
		})
	})
	return transactionFailure(err, len(gets))
}

// repeats reports whether two reads that have been bound are of one item.
func repeats(reads []*core.Read) bool {
	seen := map[string]bool{}
	for _, read := range reads {
		seen[keyschema.Identity(read.Table.Table, read.Key)] = true
	}
	return len(seen) < len(reads)
}

func (c *call) renderResponses(gets []get, pages []*core.Page) error {
	c.out.FieldStart("Responses")
	c.out.ArrStart()
	size := 0
	for i, page := range pages {
		item, err := gets[i].item(page)
		if err != nil {
			return err
		}
		if size += item.Size(); size > maxTransactionBytes {
			return errLargeTransaction
		}
		c.out.ObjStart()
		c.item("Item", item)
		c.out.ObjEnd()
	}
	c.out.ArrEnd()
	return nil
}
