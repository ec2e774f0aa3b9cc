package dynamodoor

import (
	"cmp"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/expression"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
)

type parameters = []expression.Parameter

// actionOf compiles a put, a delete or a check. An item of a transaction has the zero Single.
func actionOf(operation clusterv1.Operation, r *shape.Conditional, row schema.Row, single *shape.Single) (*action, error) {
	if single.ReturnValues != "" && single.ReturnValues != "NONE" && single.ReturnValues != "ALL_OLD" {
		return nil, refusal.Invalid("ReturnValues can only be ALL_OLD or NONE")
	}
	a, scope := beginAction(operation, r, row, single, nil, nil)
	return a, cmp.Or(a.checkSize(), scope.Finish())
}

func beginAction(operation clusterv1.Operation, r *shape.Conditional, row schema.Row, single *shape.Single, expressions, legacy parameters) (*action, *expression.Scope) {
	scope := expression.NewScope(r.ExpressionAttributeNames, r.ExpressionAttributeValues,
		append(expressions, expression.Parameter{Name: "ConditionExpression", Given: r.ConditionExpression != nil}),
		append(legacy, parameters{{Name: "Expected", Given: single.Expected != nil}, {Name: "ConditionalOperator", Given: single.ConditionalOperator != ""}}...))
	return &action{
		table: r.TableName, operation: operation, row: row, returning: single.ReturnValues, onFailure: r.OnFailure,
		condition: cmp.Or(scope.Condition("ConditionExpression", r.ConditionExpression), scope.Expected(single.Expected, single.ConditionalOperator)),
	}, scope
}

func updateOf(r *shape.UpdateItem) (*action, error) {
	a, scope := beginAction(clusterv1.Operation_OPERATION_UPDATE, &r.Conditional, r.Key, &r.Single,
		parameters{{Name: "UpdateExpression", Given: r.UpdateExpression != nil}}, parameters{{Name: "AttributeUpdates", Given: r.AttributeUpdates != nil}})
	if a.update = scope.Update(r.UpdateExpression); len(r.AttributeUpdates) > 0 {
		a.update = scope.AttributeUpdates(r.AttributeUpdates)
		a.onlyRemoves = !slices.ContainsFunc(a.update.Changes, func(change *clusterv1.Change) bool {
			return change.Action == hengev1.Action_ACTION_SET || change.Action == hengev1.Action_ACTION_ADD
		})
	}
	return a, scope.Finish()
}

func (c *call) putItem(r *shape.PutItem) error {
	a, err := actionOf(clusterv1.Operation_OPERATION_PUT, &r.Conditional, r.Item, &r.Single)
	if err != nil {
		return err
	}
	return c.writeItem(a, &r.Single)
}

func (c *call) deleteItem(r *shape.DeleteItem) error {
	a, err := actionOf(clusterv1.Operation_OPERATION_DELETE_ROW, &r.Conditional, r.Key, &r.Single)
	if err != nil {
		return err
	}
	return c.writeItem(a, &r.Single)
}

func (c *call) updateItem(r *shape.UpdateItem) error {
	a, err := updateOf(r)
	if err != nil {
		return err
	}
	return c.writeItem(a, &r.Single)
}

func (c *call) writeItem(a *action, r *shape.Single) error {
	attributes, err := c.perform(a, 0)
	if err != nil {
		return err
	}
	c.item("Attributes", attributes)
	for _, measured := range c.collectionsOf(r.Collections, a) {
		c.out.FieldStart("ItemCollectionMetrics")
		c.encodeCollection(measured)
	}
	return c.consumed(r.Consumption, ofOneTable)
}
