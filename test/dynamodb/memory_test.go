package dynamodb_test

import (
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// It is not parallel, since it counts what the whole process allocates.
func TestPathologicalRequestsAreRefusedInBoundedMemory(t *testing.T) {
	b := (&door{cluster: sharedCluster(), t: t}).through(0).create("p:S")
	const key, million = `"Key": {"p": {"S": "a"}}, `, 1_000_000
	repeat := strings.Repeat
	naming := func(bytes int) string { return `, "ExpressionAttributeNames": {"#n": "` + repeat("n", bytes) + `"}` }
	statement := func(text string) string { return `"Statement": ` + strconv.Quote(*b.statement(text)) }
	for name, c := range map[string]struct{ operation, members string }{
		"nested lists":    {"PutItem", `"Item": {"v": ` + repeat(`{"L":[`, million/4) + repeat(`]}`, million/4) + `}`},
		"nested unknown":  {"PutItem", `"Later": ` + repeat("[", million)},
		"many values":     {"PutItem", `"Item": {"v": {"L": [` + repeat(`{"N":"1e125"},`, million/10) + `{"N":"1"}]}}`},
		"a long number":   {"PutItem", `"Item": {"v": {"N": "` + repeat("1", million) + `"}}`},
		"many names":      {"Scan", `"AttributesToGet": [` + repeat(`"",`, million) + `""]`},
		"parentheses":     {"Scan", `"FilterExpression": "` + repeat("(", 4096) + `"`},
		"negations":       {"Scan", `"FilterExpression": "` + repeat("NOT ", 1000) + `a = b"`},
		"nested calls":    {"Scan", `"FilterExpression": "` + repeat("contains(", 300) + "a" + repeat(",b)", 300) + `"`},
		"a repeated name": {"DeleteItem", key + `"ConditionExpression": "` + repeat("a IN ("+repeat("#n,", 99)+"b) OR ", 12) + `a = b"` + naming(60_000)},
		"a transaction of them": {"TransactWriteItems", `"TransactItems": [` + strings.Join(numbered(100, func(i int) string {
			return fmt.Sprintf(`{"Delete": {"TableName": %q, "Key": {"p": {"S": "%d"}}, "ConditionExpression": "%sa = b"%s}}`, *b.name, i, repeat("a IN ("+repeat("#n,", 99)+"b) OR ", 10), naming(2000))
		}), ",") + `]`},
		"a projection of many keys": {"BatchGetItem", `"RequestItems": {"` + *b.name + `": {"AttributesToGet": [` + strings.Join(numbered(20_000, func(i int) string { return fmt.Sprintf(`"%d"`, i) }), ",") +
			`], "Keys": [` + strings.Join(numbered(99, func(i int) string { return fmt.Sprintf(`{"p": {"S": "%d"}}`, i) }), ",") + `, {}]}}`},
		"a repeated step":      {"UpdateItem", key + `"UpdateExpression": "REMOVE a` + repeat(".#n", 1000) + `"` + naming(million/4)},
		"a repeated value":     {"Scan", `"FilterExpression": "` + repeat("a BETWEEN :v AND :w OR ", 140) + `a = b", "ExpressionAttributeValues": {":v": {"S": "` + repeat("v", million) + `"}, ":w": {"N": "1"}}`},
		"PartiQL, parentheses": {"ExecuteStatement", statement("SELECT * FROM @ WHERE " + repeat("(", 8000))},
		"PartiQL, a long sum":  {"ExecuteStatement", statement("SELECT * FROM @ WHERE a = 1" + repeat("+1", 4000))},
		"PartiQL, lists":       {"ExecuteStatement", statement("INSERT INTO @ VALUE {'v': "+repeat("[", 250)+"?"+repeat("]", 250)+"}") + `, "Parameters": [{"S": "` + repeat("v", million/4) + `"}]`},
	} {
		if slices.Contains([]string{"PutItem", "UpdateItem", "DeleteItem", "Scan"}, c.operation) {
			c.members = `"TableName": "` + *b.name + `", ` + c.members
		}
		body := strings.NewReader("{" + c.members + "}")
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got := b.send(c.operation, body)
		runtime.ReadMemStats(&after)
		assert.Equal(t, http.StatusBadRequest, got.status, name)
		assert.Contains(t, []string{"ValidationException", "SerializationException"}, got.code, name)
		assert.Less(t, len(got.whole), 16*kib, name)
		assert.Less(t, int(after.TotalAlloc-before.TotalAlloc)>>20, 64+20*int(body.Size())>>20, "megabytes for %s", name)
	}
}
