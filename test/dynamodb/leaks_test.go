package dynamodb_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

// probe is a request, as JSON without its braces, and the code of its error, if it has one.
type probe struct{ operation, body, code string }

const (
	denial, falsehood = "AccessDeniedException", "ConditionalCheckFailedException"

	// In a probe, these stand for the table with the caller's item, and with another's.
	hers   = `"TableName": "notes", "Key": {"p": {"S": "ada"}, "s": {"N": "1"}}`
	theirs = `"TableName": "notes", "Key": {"p": {"S": "bob"}, "s": {"N": "1"}}`
	// ofHers is a query of her partition, in which :v is her name.
	ofHers  = `"TableName": "notes", "KeyConditionExpression": "p = :v", "ExpressionAttributeValues": {":v": {"S": "ada"}}`
	guess   = `"ExpressionAttributeValues": {":v": {"S": "MARKER-1"}}`
	shown   = `"ProjectionExpression": "shown"`
	costs   = `"ReturnConsumedCapacity": "INDEXES"`
	equals  = `{"hid": {"ComparisonOperator": "EQ", "AttributeValueList": [{"S": "MARKER-1"}]}}`
	setting = hers + `, "UpdateExpression": "SET shown = :v", "ExpressionAttributeValues": {":v": {"S": "plain"}}`
	failing = `"ConditionExpression": "attribute_not_exists(shown)", "ReturnValuesOnConditionCheckFailure": "ALL_OLD"`
)

func statementProbe(text, code string) probe {
	return probe{"ExecuteStatement", fmt.Sprintf(`"Statement": %q, "ReturnValuesOnConditionCheckFailure": "ALL_OLD", %s`, text, costs), code}
}

// probes are for a user who may read and change the attribute "shown" of her own items.
var probes = []probe{
	{"GetItem", hers + ", " + shown + ", " + costs, ""},
	{"GetItem", hers + `, "AttributesToGet": ["shown"], "ConsistentRead": true, ` + costs, ""},
	{"GetItem", hers, denial},
	{"GetItem", hers + `, "ProjectionExpression": "shown, hid"`, denial},
	{"GetItem", hers + `, "ProjectionExpression": "hid.part[0]"`, denial},
	{"GetItem", hers + `, "AttributesToGet": ["hid"]`, denial},
	{"GetItem", theirs + ", " + shown, denial},
	{"BatchGetItem", `"RequestItems": {"notes": {"Keys": [{"p": {"S": "ada"}, "s": {"N": "1"}}], ` + shown + `}}, ` + costs, ""},
	{"BatchGetItem", `"RequestItems": {"notes": {"Keys": [{"p": {"S": "ada"}, "s": {"N": "1"}}]}}`, denial},
	{"TransactGetItems", `"TransactItems": [{"Get": {` + hers + ", " + shown + `}}], ` + costs, ""},
	{"TransactGetItems", `"TransactItems": [{"Get": {` + hers + `}}]`, denial},

	{"Query", ofHers + ", " + shown + `, "Limit": 1, ` + costs, ""},
	{"Query", ofHers + `, "Select": "COUNT", "FilterExpression": "shown <> :v"`, ""},
	{"Query", ofHers, denial},
	{"Query", ofHers + ", " + shown + `, "FilterExpression": "hid > :v"`, denial},
	{"Query", ofHers + `, "Select": "COUNT", "FilterExpression": "size(hid) > size(shown)"`, denial},
	{"Query", `"TableName": "notes", "Select": "COUNT", "KeyConditions": {"p": {"ComparisonOperator": "EQ", "AttributeValueList": [{"S": "ada"}]}}, "QueryFilter": ` + equals, denial},
	{"Query", ofHers + ", " + shown + `, "IndexName": "by-shown", "Limit": 1, ` + costs, ""},
	{"Query", ofHers + `, "IndexName": "by-shown", "Select": "ALL_PROJECTED_ATTRIBUTES"`, denial},
	{"Query", ofHers + ", " + shown + `, "IndexName": "by-hid", "Limit": 1`, denial},
	{"Query", `"TableName": "notes", "IndexName": "all-by-hid", "Select": "COUNT", "KeyConditionExpression": "hid = :v", ` + guess, denial},
	{"Scan", `"TableName": "notes", "Select": "COUNT"`, denial},
	{"Scan", `"TableName": "notes", "Select": "COUNT", "ScanFilter": ` + equals, denial},
	{"Scan", `"TableName": "notes", "IndexName": "all-by-hid", ` + shown, denial},

	{"UpdateItem", setting + `, "ReturnValues": "UPDATED_NEW", "ReturnItemCollectionMetrics": "SIZE", ` + costs, ""},
	{"UpdateItem", setting + `, "ReturnValues": "ALL_NEW"`, ""},
	{"UpdateItem", setting + `, "ReturnValues": "ALL_OLD"`, ""},
	{"UpdateItem", setting + ", " + failing, falsehood},
	{"UpdateItem", setting + `, "ConditionExpression": "hid = :v"`, denial},
	{"UpdateItem", setting + `, "ConditionExpression": "attribute_exists(extra)"`, denial},
	{"UpdateItem", hers + `, "UpdateExpression": "SET shown = hid"`, denial},
	{"UpdateItem", hers + `, "UpdateExpression": "SET shown = if_not_exists(hid, :v)", ` + guess, denial},
	{"UpdateItem", hers + `, "UpdateExpression": "REMOVE hid", "ReturnValues": "UPDATED_OLD"`, denial},
	{"UpdateItem", hers + `, "UpdateExpression": "SET shown = shown + s"`, "ValidationException"},
	{"UpdateItem", hers + `, "AttributeUpdates": {"shown": {"Value": {"S": "plain"}}}, "Expected": ` + equals, denial},
	{"UpdateItem", hers + `, "AttributeUpdates": {"extra": {"Action": "ADD", "Value": {"N": "1"}}}`, denial},
	{"DeleteItem", hers + `, "ReturnValues": "ALL_OLD"`, denial},
	{"PutItem", strings.Replace(hers, "Key", "Item", 1) + `, "ReturnValues": "ALL_OLD"`, denial},
	{"TransactWriteItems", `"TransactItems": [{"Update": {` + setting + `}}], "ReturnItemCollectionMetrics": "SIZE", ` + costs, ""},
	{"TransactWriteItems", `"TransactItems": [{"ConditionCheck": {` + hers + ", " + failing + `}}]`, "TransactionCanceledException"},
	{"TransactWriteItems", `"TransactItems": [{"ConditionCheck": {` + theirs + ", " + failing + `}}]`, denial},
	{"TransactWriteItems", `"TransactItems": [{"ConditionCheck": {` + hers + `, "ConditionExpression": "hid = :v", ` + guess + `}}]`, denial},

	statementProbe("SELECT shown FROM notes WHERE p = 'ada'", ""),
	statementProbe("SELECT * FROM notes WHERE p = 'ada'", denial),
	statementProbe("SELECT shown FROM notes WHERE p = 'ada' AND hid IS MISSING", denial),
	statementProbe("SELECT shown FROM notes WHERE p IN ['ada', 'bob']", denial),
	statementProbe("SELECT shown FROM notes WHERE p = 'ada' OR shown = 'plain'", denial),
	statementProbe(`SELECT shown FROM notes."by-hid" WHERE p = 'ada'`, denial),
	statementProbe("UPDATE notes SET shown = 'plain' WHERE p = 'ada' AND s = 1 RETURNING ALL OLD *", ""),
	statementProbe("UPDATE notes SET shown = 'plain' WHERE p = 'ada' AND s = 1 AND shown = 'no'", falsehood),
	statementProbe("UPDATE notes SET shown = 'plain' WHERE p = 'ada' AND s = 1 AND begins_with(hid, 'M')", denial),
	statementProbe("INSERT INTO notes VALUE {'p': 'bob', 's': 1}", denial),
	{"BatchExecuteStatement", `"Statements": [{"Statement": "SELECT shown FROM notes WHERE p = 'ada' AND s = 1"}], ` + costs, ""},
	{"ExecuteTransaction", `"TransactStatements": [{"Statement": "EXISTS(SELECT * FROM notes WHERE p = 'ada' AND s = 1 AND hid = 'MARKER-1')"}]`, denial},

	{"DescribeTable", `"TableName": "notes"`, ""},
}

func TestWhatIsForbiddenChangesNoAnswer(t *testing.T) {
	g := guard(t)
	b := g.create("p:S s:N", named("notes"), local("by-shown", "p:S shown:S", "ALL"), local("by-hid", "p:S hid:S", "ALL"), global("all-by-hid", "hid:S", "ALL"))
	_, err := hengev1.NewSchemaServiceClient(g.cluster.Conn(0)).AlterTable(g.admin.In(t.Context()), &hengev1.AlterTableRequest{Table: "notes", Cache: &hengev1.Cache{StalenessMillis: 3_600_000}})
	require.NoError(t, err)
	ada := g.user("ada", ownRows(grantOf("SELECT", "notes", "shown")), ownRows(grantOf("MODIFY", "notes", "shown")))

	answers := func(items ...string) (all []string) {
		b.put(items...)
		for _, item := range []string{hers, theirs} {
			require.Empty(t, g.sendSigned("GetItem", "{"+item+"}").code, "that fills the cache")
		}
		for _, p := range probes {
			got := ada.sendSigned(p.operation, "{"+p.body+"}")
			require.Equal(t, p.code, got.code, "%v: %s", p, got.whole)
			require.NotRegexp(t, "MARKER|ConsumedCapacity|ItemCollectionMetrics|ItemCount|SizeBytes", got.whole, p)
			all = append(all, fmt.Sprint(p, got.whole))
		}
		return all
	}
	require.Equal(t,
		answers("{p: ada, s: 1, shown: plain, hid: MARKER-1}", "{p: ada, s: 2, shown: plain, hid: MARKER-3}"),
		answers("{p: ada, s: 1, shown: plain, hid: MARKER-4, extra: "+strings.Repeat("MARKER", 2000)+"}", "{p: ada, s: 2, shown: plain}", "{p: bob, s: 1, shown: MARKER, hid: MARKER-1}"))
}

func TestAUserWithSomeAttributesCanUseThem(t *testing.T) {
	g := guard(t)
	b := g.create("p:S s:N", global("by-a", "a:S", "ALL"))
	b.put("{p: x, s: 1, a: one, n: 1, hid: h}", "{p: x, s: 2, a: two, hid: h}")
	// Together these are too long for a get to pass on, unless it must.
	long := numbered(30, func(i int) string { return fmt.Sprint(strings.Repeat("long", 50), i) })
	ada := table{g.user("ada", grantOf("SELECT", *b.name, append(long, "a", "n")...), grantOf("MODIFY", *b.name, "n")), b.name}

	get := ada.getting("{p: x, s: 1}")
	get.AttributesToGet = append(long, "a")
	require.Equal(t, "{a: one}", show(call(ada, ada.GetItem, get).Item))
	query, scan := ada.querying("by-a", "a = $(two)", ""), ada.scanning("", "a <> $(two)")
	query.ProjectionExpression, scan.ProjectionExpression = new("p, s, a"), new("n")
	require.Equal(t, []string{"{a: two, p: x, s: 2}"}, each(itemsOf(ada.queryPages(query)), show))
	require.Equal(t, []string{"{n: 1}"}, each(itemsOf(ada.scanPages(scan)), show))
	require.EqualValues(t, 2, call(ada, ada.Scan, &dynamodb.ScanInput{TableName: b.name, Select: types.SelectCount}).Count)
	require.Equal(t, "{a: one} {a: two}", ada.execute("SELECT a FROM @ WHERE s > 0"))

	update := ada.updating("{p: x, s: 1}", "ADD n $(1)", "a = $(one)")
	update.ReturnValues = types.ReturnValueUpdatedNew
	require.Equal(t, "{n: 2}", show(call(ada, ada.UpdateItem, update).Attributes))
	require.Equal(t, "{a: one, hid: h, n: 2, p: x, s: 1}", b.get("{p: x, s: 1}"))
}
