package dynamodoor

import (
	"github.com/hengedb/henge/pkg/activity"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
	"github.com/hengedb/henge/services/gateway/internal/observation"
)

// decoder turns a body into the function that answers it. Nothing in that refers to the body.
type decoder func(body []byte) (handle func(*call) error, err error)

type operation struct {
	*observation.Operation
	decode decoder
}

func by[Request any](handle func(*call, *Request) error) decoder {
	return func(body []byte) (func(*call) error, error) {
		var request Request
		return func(c *call) error { return handle(c, &request) }, shape.Decode(body, &request)
	}
}

var services = map[string]map[string]decoder{
	"DynamoDB_20120810": {
		"CreateTable":        by((*call).createTable),
		"DescribeTable":      by((*call).describeTable),
		"ListTables":         by((*call).listTables),
		"UpdateTable":        by((*call).updateTable),
		"DeleteTable":        by((*call).deleteTable),
		"DescribeTimeToLive": by((*call).describeTimeToLive),
		"UpdateTimeToLive":   by((*call).updateTimeToLive),
		"TagResource":        by((*call).tagResource),
		"UntagResource":      by((*call).untagResource),
		"ListTagsOfResource": by((*call).listTags),
		"DescribeLimits":     by((*call).describeLimits),
		"DescribeEndpoints":  by((*call).describeEndpoints),

		"CreateBackup":              by((*call).createBackup),
		"DescribeBackup":            by((*call).describeBackup),
		"ListBackups":               by((*call).listBackups),
		"DeleteBackup":              by((*call).deleteBackup),
		"RestoreTableFromBackup":    by((*call).restoreTableFromBackup),
		"DescribeContinuousBackups": by((*call).describeContinuousBackups),

		"GetItem":            by((*call).getItem),
		"PutItem":            by((*call).putItem),
		"UpdateItem":         by((*call).updateItem),
		"DeleteItem":         by((*call).deleteItem),
		"BatchGetItem":       by((*call).batchGetItem),
		"BatchWriteItem":     by((*call).batchWriteItem),
		"Query":              by((*call).query),
		"Scan":               by((*call).scan),
		"TransactGetItems":   by((*call).transactGetItems),
		"TransactWriteItems": by((*call).transactWriteItems),

		"ExecuteStatement":      by((*call).executeStatement),
		"BatchExecuteStatement": by((*call).batchExecuteStatement),
		"ExecuteTransaction":    by((*call).executeTransaction),
	},
	"DynamoDBStreams_20120810": {
		"ListStreams":      by((*call).listStreams),
		"DescribeStream":   by((*call).describeStream),
		"GetShardIterator": by((*call).getShardIterator),
		"GetRecords":       by((*call).getRecords),
	},
}

// newOperations returns them by their X-Amz-Target.
func newOperations(env environment.Env, traffic *activity.Counter) map[string]operation {
	operations := map[string]operation{}
	for service, decoders := range services {
		for name, decode := range decoders {
			operations[service+"."+name] = operation{observation.NewOperation(env, "dynamodb."+name).CountedIn(traffic), decode}
		}
	}
	return operations
}
