package shape

import (
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

// The exported types of this package are named as in AWS's API reference, which describes them. Those that
// are embedded only gather members that several have.

// Table is the member that names a request's table.
type Table struct {
	TableName string `rule:"required,table"`
}

// Consumption asks for what a request cost.
type Consumption struct {
	ReturnConsumedCapacity string `rule:"enum=INDEXES|TOTAL|NONE"`
}

// Collections asks for the size of the partitions that a request wrote to.
type Collections struct {
	ReturnItemCollectionMetrics string `rule:"enum=SIZE|NONE"`
}

// OnFailure asks for the item that makes a condition false.
type OnFailure struct {
	ReturnValuesOnConditionCheckFailure string `rule:"enum=ALL_OLD|NONE"`
}

// Names is what stands for attributes in a request's expressions.
type Names struct {
	ExpressionAttributeNames map[string]string
}

// Placeholders is what stands for attributes and values in them.
type Placeholders struct {
	Names
	ExpressionAttributeValues map[string]value.Value
}

// Conditional is what every write with a condition has.
type Conditional struct {
	Table
	Placeholders
	OnFailure
	ConditionExpression *string
}

// Single is what a write has when it is a request of its own.
type Single struct {
	Consumption
	Collections
	ReturnValues        string `rule:"enum=ALL_NEW|UPDATED_OLD|ALL_OLD|NONE|UPDATED_NEW"`
	Expected            map[string]ExpectedAttributeValue
	ConditionalOperator string `rule:"enum=OR|AND"`
}

// Projecting chooses the attributes that a read returns.
type Projecting struct {
	ProjectionExpression *string
	AttributesToGet      []string `rule:"min=1"`
}

// Put is an item of a transaction, as Delete, Update, ConditionCheck and Get are.
type Put struct {
	Conditional
	Item schema.Row `rule:"required"`
}

// Delete removes an item.
type Delete struct {
	Conditional
	Key schema.Row `rule:"required"`
}

// Update changes an item, or creates it.
type Update struct {
	Conditional
	Key              schema.Row `rule:"required"`
	UpdateExpression *string
}

// ConditionCheck only tests an item.
type ConditionCheck struct {
	Conditional
	Key schema.Row `rule:"required"`
}

// Get reads an item.
type Get struct {
	Table
	Names
	Key                  schema.Row `rule:"required"`
	ProjectionExpression *string
}

// PutItem is a request.
type PutItem struct {
	Put
	Single
}

// DeleteItem is a request.
type DeleteItem struct {
	Delete
	Single
}

// UpdateItem is a request.
type UpdateItem struct {
	Update
	Single
	AttributeUpdates map[string]AttributeValueUpdate
}

// GetItem is a request.
type GetItem struct {
	Table
	Names
	Projecting
	Consumption
	Key            schema.Row `rule:"required"`
	ConsistentRead bool
}

// Paging is what Query and Scan share.
type Paging struct {
	Table
	Placeholders
	Projecting
	Consumption
	IndexName           string `rule:"name"`
	Select              string `rule:"enum=SPECIFIC_ATTRIBUTES|COUNT|ALL_ATTRIBUTES|ALL_PROJECTED_ATTRIBUTES"`
	FilterExpression    *string
	ConditionalOperator string `rule:"enum=OR|AND"`
	ExclusiveStartKey   schema.Row
	ConsistentRead      bool
}

// Query is a request.
type Query struct {
	Paging
	Limit                  int64 `rule:"min=1,bare"`
	KeyConditionExpression *string
	KeyConditions          map[string]Condition
	QueryFilter            map[string]Condition
	ScanIndexForward       *bool
}

// Scan is a request.
type Scan struct {
	Paging
	Limit         int64  `rule:"min=1"`
	Segment       *int64 `rule:"min=0,max=999999"`
	TotalSegments *int64 `rule:"min=1,max=1000000"`
	ScanFilter    map[string]Condition
}
