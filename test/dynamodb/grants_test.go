package dynamodb_test

import (
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/dynamodbstreams"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

// rule is who may call an operation, with a call of it that then succeeds on a new table.
type rule struct {
	// needs is a permission on the table, or on the keyspace if CREATE or OPERATE is among them. Any will do for DESCRIBE.
	needs string
	call  func(b table, known fixture) error
}

// fixture is what a superuser has learned of a table.
type fixture struct{ arn, stream, shard, iterator, backup *string }

var rules = map[string]rule{
	"CreateTable": {"CREATE", func(b table, _ fixture) error { return try(b, b.CreateTable, definition("p:S")) }},
	"DescribeTable": {"DESCRIBE", func(b table, _ fixture) error {
		return try(b, b.DescribeTable, &dynamodb.DescribeTableInput{TableName: b.name})
	}},
	"ListTables": {"DESCRIBE", func(b table, _ fixture) error { return try(b, b.ListTables, &dynamodb.ListTablesInput{}) }},
	"UpdateTable": {"ALTER", func(b table, _ fixture) error {
		return b.alter(&dynamodb.UpdateTableInput{OnDemandThroughput: ceilings(500, 500)})
	}},
	"DeleteTable": {"DROP", func(b table, _ fixture) error {
		return try(b, b.DeleteTable, &dynamodb.DeleteTableInput{TableName: b.name})
	}},
	"DescribeTimeToLive": {"DESCRIBE", func(b table, _ fixture) error {
		return try(b, b.DescribeTimeToLive, &dynamodb.DescribeTimeToLiveInput{TableName: b.name})
	}},
	"UpdateTimeToLive": {"ALTER SELECT", func(b table, _ fixture) error { return b.expireBy("at", true) }},
	"TagResource": {"ALTER", func(b table, known fixture) error {
		return try(b, b.TagResource, &dynamodb.TagResourceInput{ResourceArn: known.arn, Tags: []types.Tag{{Key: new("a"), Value: new("b")}}})
	}},
	"UntagResource": {"ALTER", func(b table, known fixture) error {
		return try(b, b.UntagResource, &dynamodb.UntagResourceInput{ResourceArn: known.arn, TagKeys: []string{"a"}})
	}},
	"ListTagsOfResource": {"DESCRIBE", func(b table, known fixture) error {
		return try(b, b.ListTagsOfResource, &dynamodb.ListTagsOfResourceInput{ResourceArn: known.arn})
	}},
	"DescribeLimits":    {"DESCRIBE", func(b table, _ fixture) error { return try(b, b.DescribeLimits, &dynamodb.DescribeLimitsInput{}) }},
	"DescribeEndpoints": {"DESCRIBE", func(b table, _ fixture) error { return try(b, b.DescribeEndpoints, &dynamodb.DescribeEndpointsInput{}) }},

	"CreateBackup": {"OPERATE SELECT", func(b table, _ fixture) error { _, err := b.beginBackup(); return err }},
	"DescribeBackup": {"OPERATE SELECT", func(b table, known fixture) error {
		return try(b, b.DescribeBackup, &dynamodb.DescribeBackupInput{BackupArn: known.backup})
	}},
	"ListBackups": {"OPERATE SELECT", func(b table, _ fixture) error { return try(b, b.ListBackups, &dynamodb.ListBackupsInput{}) }},
	"DeleteBackup": {"OPERATE SELECT DROP", func(b table, known fixture) error {
		return try(b, b.DeleteBackup, &dynamodb.DeleteBackupInput{BackupArn: known.backup})
	}},
	"RestoreTableFromBackup": {"OPERATE SELECT CREATE", func(b table, known fixture) error { return try(b, b.RestoreTableFromBackup, restoring(known.backup)) }},
	"DescribeContinuousBackups": {"DESCRIBE", func(b table, _ fixture) error {
		return try(b, b.DescribeContinuousBackups, &dynamodb.DescribeContinuousBackupsInput{TableName: b.name})
	}},

	"GetItem":    {"SELECT", func(b table, _ fixture) error { return try(b, b.GetItem, b.getting("{p: a}")) }},
	"PutItem":    {"MODIFY", func(b table, _ fixture) error { return b.tryPut(itemOf("{p: a}")) }},
	"UpdateItem": {"MODIFY", func(b table, _ fixture) error { return b.update("{p: a}", "SET v = $(1)") }},
	"DeleteItem": {"MODIFY", func(b table, _ fixture) error {
		return try(b, b.DeleteItem, &dynamodb.DeleteItemInput{TableName: b.name, Key: itemOf("{p: a}")})
	}},
	"BatchGetItem": {"SELECT", func(b table, _ fixture) error {
		return try(b, b.BatchGetItem, &dynamodb.BatchGetItemInput{RequestItems: map[string]types.KeysAndAttributes{*b.name: {Keys: []item{itemOf("{p: a}")}}}})
	}},
	"BatchWriteItem":     {"MODIFY", func(b table, _ fixture) error { return try(b, b.BatchWriteItem, b.batch(putRequest(itemOf("{p: a}")))) }},
	"Query":              {"SELECT", func(b table, _ fixture) error { return try(b, b.Query, b.querying("", "p = $(a)", "")) }},
	"Scan":               {"SELECT", func(b table, _ fixture) error { return try(b, b.Scan, b.scanning("", "")) }},
	"TransactGetItems":   {"SELECT", func(b table, _ fixture) error { return try(b, b.TransactGetItems, b.gettingTogether(itemOf("{p: a}"))) }},
	"TransactWriteItems": {"MODIFY", func(b table, _ fixture) error { return b.transact(b.putStep(itemOf("{p: a}"))) }},

	"ExecuteStatement": {"SELECT", func(b table, _ fixture) error { return try(b, b.ExecuteStatement, b.executing("SELECT * FROM @")) }},
	"BatchExecuteStatement": {"MODIFY", func(b table, _ fixture) error {
		return try(b, b.BatchExecuteStatement, batchOf(b.statement("DELETE FROM @ WHERE p = 'a'")))
	}},
	"ExecuteTransaction": {"MODIFY SELECT", func(b table, _ fixture) error {
		return try(b, b.ExecuteTransaction, b.together("INSERT INTO @ VALUE {'p': 'a'}"))
	}},

	"ListStreams": {"DESCRIBE", func(b table, _ fixture) error {
		return try(b, b.streams.ListStreams, &dynamodbstreams.ListStreamsInput{})
	}},
	"DescribeStream": {"SELECT", func(b table, known fixture) error {
		return try(b, b.streams.DescribeStream, &dynamodbstreams.DescribeStreamInput{StreamArn: known.stream})
	}},
	"GetShardIterator": {"SELECT", func(b table, known fixture) error {
		return try(b, b.streams.GetShardIterator, &dynamodbstreams.GetShardIteratorInput{StreamArn: known.stream, ShardId: known.shard, ShardIteratorType: "LATEST"})
	}},
	"GetRecords": {"SELECT", func(b table, known fixture) error { return stream{b.door, known.stream}.tryRead(known.iterator) }},
}

// operationsOfTheSDK returns each one's X-Amz-Target, by its name.
func operationsOfTheSDK() map[string]string {
	targets := map[string]string{}
	for service, client := range map[string]reflect.Type{"DynamoDB_20120810": reflect.TypeFor[*dynamodb.Client](), "DynamoDBStreams_20120810": reflect.TypeFor[*dynamodbstreams.Client]()} {
		for method := range client.Methods() {
			if method.Type.IsVariadic() {
				targets[method.Name] = service + "." + method.Name
			}
		}
	}
	return targets
}

func TestEveryOperationNeedsCredentialsAndItsGrant(t *testing.T) {
	g := guard(t)
	nobody := g.user("nobody")
	var served []string
	for name, target := range operationsOfTheSDK() {
		aimed := func(r *http.Request) { r.Header.Set("X-Amz-Target", target) }
		require.Equal(t, "MissingAuthenticationTokenException", g.send(name, strings.NewReader("{}"), aimed).code, name)
		require.Equal(t, "AccessDeniedException", nobody.sendSigned(name, "{}", aimed).code, name)
		if g.sendSigned(name, "{}", aimed).code != "UnknownOperationException" {
			served = append(served, name)
		}
	}
	require.ElementsMatch(t, served, slices.Collect(maps.Keys(rules)), "each operation that is served needs a rule")

	for name, r := range rules {
		t.Log(name)
		b := g.create("p:S", streamed(types.StreamViewTypeNewImage))
		s := b.stream()
		shard := s.shards()[0]
		known := fixture{b.describe().TableArn, s.arn, shard.ShardId, s.open(shard, "LATEST", nil), nil}
		onKeyspace := strings.Contains(r.needs, "CREATE") || strings.Contains(r.needs, "OPERATE")
		if onKeyspace {
			known.backup = b.backUp()
		}
		as := func(d *door) error { return r.call(table{d, b.name}, known) }
		g.denied(as(nobody))

		var needed []*hengev1.Grant
		for permission := range strings.FieldsSeq(r.needs) {
			needed = append(needed, grantOf(permission, map[bool]string{false: *b.name}[onKeyspace]))
			if permission != "DESCRIBE" {
				g.denied(as(g.user(name+"-without-"+permission, allBut(permission)...)))
			}
		}
		require.NoError(t, as(g.user(name, needed...)))
	}
}

func allBut(permission string) (grants []*hengev1.Grant) {
	for number, name := range hengev1.Permission_name {
		if number != 0 && name != "PERMISSION_"+permission {
			grants = append(grants, &hengev1.Grant{Permission: hengev1.Permission(number)})
		}
	}
	return grants
}

func TestADenialRefusesAWholeRequest(t *testing.T) {
	g := guard(t)
	b := g.create("p:S")
	ada := table{g.user("ada", ownRows(grantOf("SELECT", *b.name)), ownRows(grantOf("MODIFY", *b.name)), grantOf("ALTER", *b.name)), b.name}
	hers, his := itemOf("{p: ada}"), itemOf("{p: bob}")
	inserts := []string{"INSERT INTO @ VALUE {'p': 'ada'}", "INSERT INTO @ VALUE {'p': 'bob'}"}

	g.denied(try(ada, ada.BatchWriteItem, ada.batch(putRequest(hers), putRequest(his))))
	g.denied(ada.transact(ada.putStep(hers), ada.putStep(his)))
	g.denied(try(ada, ada.BatchExecuteStatement, batchOf(each(inserts, ada.statement)...)))
	g.denied(try(ada, ada.ExecuteTransaction, ada.together(inserts...)))
	require.Empty(t, b.scan(""))

	g.denied(try(ada, ada.BatchGetItem, &dynamodb.BatchGetItemInput{RequestItems: map[string]types.KeysAndAttributes{*b.name: {Keys: []item{hers, his}}}}))
	g.denied(try(ada, ada.TransactGetItems, ada.gettingTogether(hers, his)))
	g.denied(try(ada, ada.BatchExecuteStatement, batchOf(ada.statement("SELECT * FROM @ WHERE p = 'ada'"), ada.statement("SELECT * FROM @ WHERE p = 'bob'"))))

	update := addingIndex("by-v", "v:S", "ALL")
	update.DeletionProtectionEnabled = new(true)
	g.denied(ada.alter(update))
	require.False(t, *b.describe().DeletionProtectionEnabled)
}

func TestATableWithoutAGrantCannotBeToldFromNone(t *testing.T) {
	g := guard(t)
	g.create("p:S", named("seen"), streamed(types.StreamViewTypeKeysOnly))
	g.create("p:S", named("there"), streamed(types.StreamViewTypeKeysOnly))
	ada := g.user("ada", grantOf("SELECT", "seen"))
	require.Equal(t, []string{"seen"}, call(ada, ada.ListTables, &dynamodb.ListTablesInput{}).TableNames)
	require.Len(t, call(ada, ada.streams.ListStreams, &dynamodbstreams.ListStreamsInput{}).Streams, 1)
	for operation, body := range map[string]string{
		"DescribeTable": `{"TableName": "%s"}`, "DeleteTable": `{"TableName": "%s"}`, "Scan": `{"TableName": "%s", "IndexName": "none"}`,
		"GetItem":            `{"TableName": "%s", "Key": {"wrong": {"S": "a"}}}`,
		"CreateTable":        `{"TableName": "%s", "BillingMode": "PAY_PER_REQUEST", "KeySchema": [{"AttributeName": "p", "KeyType": "HASH"}], "AttributeDefinitions": [{"AttributeName": "p", "AttributeType": "S"}]}`,
		"ListTagsOfResource": `{"ResourceArn": "arn:aws:dynamodb:eu-west-2:000000000001:table/%s"}`,
		"ExecuteStatement":   `{"Statement": "SELECT * FROM %s"}`,
	} {
		there, absent := ada.sendSigned(operation, fmt.Sprintf(body, "there")), ada.sendSigned(operation, fmt.Sprintf(body, "absent"))
		require.Equal(t, "AccessDeniedException", there.code, there.whole)
		require.Equal(t, strings.ReplaceAll(there.whole, "there", "absent"), absent.whole)
	}
}

func TestUsersDoNotShareClientRequestTokens(t *testing.T) {
	g := guard(t)
	b := g.create("p:S")
	for _, name := range []string{"ada", "bob"} {
		d := g.user(name, ownRows(grantOf("MODIFY", *b.name)))
		call(d, d.TransactWriteItems, &dynamodb.TransactWriteItemsInput{ClientRequestToken: new("order-1"), TransactItems: []types.TransactWriteItem{b.putStep(itemOf("{p: %s}", name))}})
	}
	require.Len(t, b.scan(""), 2)
}
