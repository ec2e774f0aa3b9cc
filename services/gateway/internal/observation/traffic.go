package observation

import (
	"slices"

	"github.com/hengedb/henge/pkg/activity"
)

// The operations that read or write rows. A stream lasts as long as its caller likes, so its time says nothing.
var (
	streams  = []string{"Scan", "Transact"}
	requests = []string{
		"Put", "Get", "Update", "Delete", "BatchGet", "BatchWrite", "Query", "TransactWrite", "TransactGet", "Execute",
		"cql.Query", "cql.Execute", "cql.Batch",
		"dynamodb.GetItem", "dynamodb.PutItem", "dynamodb.UpdateItem", "dynamodb.DeleteItem", "dynamodb.BatchGetItem", "dynamodb.BatchWriteItem",
		"dynamodb.Query", "dynamodb.Scan", "dynamodb.TransactGetItems", "dynamodb.TransactWriteItems",
		"dynamodb.ExecuteStatement", "dynamodb.BatchExecuteStatement", "dynamodb.ExecuteTransaction",
	}
)

// CountedIn has the operation's requests counted, if it is one that reads or writes rows. The counter may be nil.
func (o *Operation) CountedIn(traffic *activity.Counter) *Operation {
	if o.timed = slices.Contains(requests, o.name); o.timed || slices.Contains(streams, o.name) {
		o.traffic = traffic
	}
	return o
}
