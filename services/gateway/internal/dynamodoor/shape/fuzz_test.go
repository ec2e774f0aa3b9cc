package shape_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/expression"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/fuzzing"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/tables"
)

// FuzzDecode gives one body to each shape, and goes on with the parts of it that have no parser of their own.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		``, `{}`, `{"TableName": null, "Later": []} `, `{"TableName": "arn:aws:dynamodb:r:1:table/things", "Key": {"p": {"S": "\ud83d\ude00"}}, "Limit": -1}`,
		`{"TableName": "things", "Key": {"p": {"B": "AA=="}}, "ConditionalOperator": "OR", "AttributeUpdates": {"l": {"Action": "ADD", "Value": {"L": [{"NULL": true}]}}, "x": {"Action": "DELETE"}},
			"Expected": {"n": {"ComparisonOperator": "BETWEEN", "AttributeValueList": [{"N": "1"}, {"N": "2"}]}, "z": {"Exists": false}, "m": {"Value": {"M": {"k": {"SS": ["a"]}}}}}}`,
		`{"TableName": "things", "KeyConditions": {"p": {"ComparisonOperator": "EQ", "AttributeValueList": [{"S": "a"}]}}, "QueryFilter": {"y": {"ComparisonOperator": "NOT_NULL"}}, "Select": "COUNT"}`,
		`{"TableName": "things", "BillingMode": "PAY_PER_REQUEST", "KeySchema": [{"AttributeName": "p", "KeyType": "HASH"}], "AttributeDefinitions": [{"AttributeName": "p", "AttributeType": "S"}],
			"GlobalSecondaryIndexes": [{"IndexName": "index", "KeySchema": [{"AttributeName": "p", "KeyType": "HASH"}], "Projection": {"ProjectionType": "ALL"}}], "Tags": [{"Key": "k", "Value": ""}]}`,
		`{"RequestItems": {"things": [{"PutRequest": {"Item": {"p": {"N": "1e126"}}}}, {}]}}`, `{"RequestItems": {"things": {"Keys": []}}}`,
		`{"TransactItems": [{"Update": {"TableName": "x", "Key": {}, "ExpressionAttributeValues": {":v": {"NS": []}}}}]}`,
		`{"Statement": "SELECT", "Parameters": [{"BOOL": false}], "NextToken": ""}`, `{"StreamArn": "short", "ShardIteratorType": "AT_TIMESTAMP", "Timestamp": 1.5e9}`,
	} {
		f.Add([]byte(seed))
	}
	subject := fuzzing.NewSubject(f)

	f.Fuzz(func(t *testing.T, body []byte) {
		for _, request := range []any{
			&shape.CreateTable{}, &shape.UpdateTable{}, &shape.UpdateItem{}, &shape.Query{}, &shape.BatchGetItem{}, &shape.BatchWriteItem{},
			&shape.TransactWriteItems{}, &shape.ExecuteStatement{}, &shape.GetShardIterator{},
		} {
			if err := shape.Decode(body, request); err != nil {
				require.Contains(t, []refusal.Type{refusal.Validation, refusal.Serialization}, refusal.From(err).Type)
				continue
			}
			require.True(t, json.Valid(body))
			switch scope := expression.NewScope(nil, nil, nil, nil); r := request.(type) {
			case *shape.CreateTable:
				if _, err := tables.Define("main", r); err != nil {
					require.Equal(t, refusal.Validation, refusal.From(err).Type)
				}
			case *shape.UpdateItem:
				if condition, update := scope.Expected(r.Expected, r.ConditionalOperator), scope.AttributeUpdates(r.AttributeUpdates); scope.Finish() == nil {
					subject.Edit(t, condition, update.Changes)
				}
			case *shape.Query:
				scope.KeyConditions(nil, r.KeyConditions)
				if filter := scope.Filter(r.QueryFilter, r.ConditionalOperator); scope.Finish() == nil {
					subject.Edit(t, filter, nil)
				}
			}
		}
	})
}
