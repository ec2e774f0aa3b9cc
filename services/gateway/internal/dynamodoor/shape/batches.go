package shape

import (
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

// BatchGetItem is a request.
type BatchGetItem struct {
	Consumption
	RequestItems map[string]KeysAndAttributes `rule:"required"`
}

// KeysAndAttributes is one table's part of a BatchGetItem.
type KeysAndAttributes struct {
	Names
	Projecting
	Keys           []schema.Row `rule:"required,min=1,max=100,bare"`
	ConsistentRead bool
}

// BatchWriteItem is a request.
type BatchWriteItem struct {
	Consumption
	Collections
	RequestItems map[string][]WriteRequest `rule:"required"`
}

// WriteRequest has one of its members.
type WriteRequest struct {
	PutRequest    *PutRequest
	DeleteRequest *DeleteRequest
}

// PutRequest is an item of a batch.
type PutRequest struct {
	Item schema.Row `rule:"required"`
}

// DeleteRequest is an item of a batch.
type DeleteRequest struct {
	Key schema.Row `rule:"required"`
}

// TransactGetItems is a request.
type TransactGetItems struct {
	Consumption
	TransactItems []TransactGetItem `rule:"required,min=1,max=100"`
}

// TransactGetItem is an item of a transaction.
type TransactGetItem struct {
	Get Get `rule:"required"`
}

// TransactWriteItems is a request.
type TransactWriteItems struct {
	Consumption
	Collections
	TransactItems      []TransactWriteItem `rule:"required,min=1,max=100"`
	ClientRequestToken string              `rule:"min=1,max=36"`
}

// TransactWriteItem has one of its members.
type TransactWriteItem struct {
	ConditionCheck *ConditionCheck
	Put            *Put
	Delete         *Delete
	Update         *Update
}

// ParameterizedStatement is one of PartiQL.
type ParameterizedStatement struct {
	OnFailure
	Statement  string        `rule:"required,min=1,max=8192"`
	Parameters []value.Value `rule:"min=1"`
}

// BatchStatementRequest is a statement of a batch.
type BatchStatementRequest struct {
	ParameterizedStatement
	ConsistentRead bool
}

// ExecuteStatement is a request.
type ExecuteStatement struct {
	BatchStatementRequest
	Consumption
	NextToken string `rule:"min=1,max=32768"`
	Limit     int64  `rule:"min=1"`
}

// BatchExecuteStatement is a request.
type BatchExecuteStatement struct {
	Consumption
	Statements []BatchStatementRequest `rule:"required,min=1,max=25"`
}

// ExecuteTransaction is a request.
type ExecuteTransaction struct {
	Consumption
	TransactStatements []ParameterizedStatement `rule:"required,min=1,max=100"`
	ClientRequestToken string                   `rule:"min=1,max=36"`
}
