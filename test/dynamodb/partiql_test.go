package dynamodb_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"
)

// statement puts the table's name for each @.
func (b table) statement(text string) *string {
	return new(strings.ReplaceAll(text, "@", `"`+*b.name+`"`))
}

func (b table) executing(text string, parameters ...string) *dynamodb.ExecuteStatementInput {
	in := &dynamodb.ExecuteStatementInput{Statement: b.statement(text), ConsistentRead: new(!strings.Contains(text, "@.global"))}
	if parameters != nil {
		in.Parameters = each(parameters, valueOf)
	}
	return in
}

func (b table) execute(text string, parameters ...string) string {
	b.t.Helper()
	return strings.Join(each(call(b, b.ExecuteStatement, b.executing(text, parameters...)).Items, show), " ")
}

// executeAll gives the error's code, or else the item, for each statement of a batch.
func (d *door) executeAll(statements ...*string) []string {
	d.t.Helper()
	return each(call(d, d.BatchExecuteStatement, batchOf(statements...)).Responses, func(response types.BatchStatementResponse) string {
		if response.Error != nil {
			return string(response.Error.Code) + show(response.Error.Item)
		}
		return show(response.Item)
	})
}

func batchOf(statements ...*string) *dynamodb.BatchExecuteStatementInput {
	return &dynamodb.BatchExecuteStatementInput{Statements: each(statements, func(text *string) types.BatchStatementRequest {
		return types.BatchStatementRequest{Statement: text, ConsistentRead: new(true), ReturnValuesOnConditionCheckFailure: "ALL_OLD"}
	})}
}

func (b table) together(statements ...string) *dynamodb.ExecuteTransactionInput {
	return &dynamodb.ExecuteTransactionInput{TransactStatements: each(statements, func(text string) types.ParameterizedStatement {
		return types.ParameterizedStatement{Statement: b.statement(text), ReturnValuesOnConditionCheckFailure: "ALL_OLD"}
	})}
}

func TestStatementsWriteOneItem(t *testing.T) {
	b := shared(t).create("p:S")
	b.execute(`insert into @ value {'p': 'a', 'n': -1.5e1, 'it''s': ?, 'l': [TRUE, null], 'm': {'k': <<1, 2>>}} -- a comment`, "!b ff")
	require.Equal(t, "{it's: !b ff, l: [true, null], m: {k: !ns [1, 2]}, n: -15, p: a}", b.get("{p: a}"))
	require.Equal(t, "{k: !ns [1, 2], l[1]: null, n: -15}", b.execute(`SELECT m.k, l[1], "n", gone FROM @ WHERE p = ?`, "a"))
	is[*types.DuplicateItemException](b, try(b, b.ExecuteStatement, b.executing("INSERT INTO @ VALUE {'p': 'a'}")))

	for _, c := range [][2]string{
		{"SET n = n + 20 SET v = 'x' WHERE p = 'a' RETURNING MODIFIED OLD *", "{n: -15}"},
		{"SET n = n -1, m['j'] = 1 WHERE p = 'a' AND v = 'x' RETURNING MODIFIED NEW *", "{m: {j: 1}, n: 4}"},
		{"SET m.k = set_add(m.k, <<3>>) SET s = SET_ADD(s, <<'a'>>) WHERE p = 'a' RETURNING MODIFIED NEW *", "{m: {k: !ns [1, 2, 3]}, s: !ss [a]}"},
		{`SET l = list_append(l, [1]) SET s = set_delete(s, <<'a'>>) REMOVE m, "it's", v WHERE p = 'a' RETURNING ALL NEW *`, "{l: [true, null, 1], n: 4, p: a}"},
		{"REMOVE l[0] WHERE p = 'a' RETURNING ALL OLD *", "{l: [true, null, 1], n: 4, p: a}"},
		{"REMOVE l WHERE 'a' = p", ""},
	} {
		require.Equal(t, c[1], b.execute("UPDATE @ "+c[0]), c[0])
	}
	for _, text := range []string{"UPDATE @ SET n = 1 WHERE p = 'absent'", "UPDATE @ SET n = 1 WHERE p = 'a' AND n > 4", "DELETE FROM @ WHERE p = 'a' AND n IS MISSING"} {
		is[*types.ConditionalCheckFailedException](b, try(b, b.ExecuteStatement, b.executing(text)))
	}
	require.Equal(t, "{n: 4, p: a}", b.execute("DELETE FROM @ WHERE p = 'a' AND n = 4 RETURNING ALL OLD *"))
	require.Empty(t, b.execute("DELETE FROM @ WHERE p = 'a' RETURNING ALL OLD *"))
	require.Empty(t, b.scan(""))
}

func TestASelectFindsTheSameWhateverItsLimit(t *testing.T) {
	b := shared(t).create("p:S s:N", global("global", "g:S s:N", "ALL"), local("local", "p:S l:N", "KEYS_ONLY"))
	b.load(9, func(i int) item { return itemOf("{p: %c, s: %d, g: g%d, l: %d, v: %d}", 'a'+i/3, i%3, i/5, -i, i) })
	b.awaitIndex("global", 9)
	for text, want := range map[string]string{
		"@ WHERE p = 'b'": "3 4 5", "@ WHERE p = 'b' AND s = 1": "4", "@ WHERE p = 'b' ORDER BY s DESC": "5 4 3", "@ WHERE p = 'b' AND s > 0 AND s < 2": "4",
		"@ WHERE p = 'b' AND s > 2 AND s < 1": "", "@ WHERE p = 'b' AND s IN [0, 2]": "3 5", "@ WHERE p = 'b' AND s NOT BETWEEN 1 AND 5": "3",
		"@ WHERE p = 'b' AND s = 'x'": "", "@ WHERE p = 'a' AND p = 'b'": "", "@ WHERE p = 'b' AND (s = 0 OR v = 5)": "3 5",
		"@ WHERE p IN ['c', 'none', 'a', 'a'] AND s >= 1": "1 2 7 8", "@ WHERE (p = 'a' AND s = 0) OR (p = 'c' AND s = 2)": "0 8",
		"@ WHERE p IN ('a', 'c') ORDER BY p DESC, s DESC": "8 7 6 2 1 0", "@ WHERE v = 7 OR p = 'none'": "7", "@ WHERE p <> 'a' AND NOT p = 'b' AND gone IS MISSING": "6 7 8",
		"@ WHERE p IN ['a', 'c'] AND s IN [2, 0] ORDER BY p, s DESC": "2 0 8 6", "@ WHERE (p = 'a' AND s > 1) OR (p = 'c' AND s IN [0, 1]) OR p = 'b'": "2 3 4 5 6 7",
		"@ WHERE p IN ['a', 'b'] AND (p = 'a' AND s = 0 OR s = 1)": "0 1 4", "@ WHERE p = 'a' AND (p = 'b' OR p = 'c')": "",
		"@ WHERE p IN ['a', 'b'] AND s IN [" + strings.Join(numbered(30, func(i int) string { return fmt.Sprint(2 * i) }), ",") + "] ORDER BY p, s DESC": "2 0 5 3",
		"@ WHERE begins_with(p, 'b') AND contains(g, '1') AND size(g) = 2 AND attribute_type(v, 'N')":                                                    "5",
		"@.global WHERE g = 'g1' AND s < 2 ORDER BY s DESC":                                                                                              "7 6", "@.global WHERE v = 2": "2", "@.local WHERE p = 'a' AND l < 0": "2 1",
	} {
		for _, limit := range []*int32{nil, new(int32(1)), new(int32(3))} {
			var found []item
			in := b.executing("SELECT v FROM " + text)
			for in.Limit = limit; ; {
				out := call(b, b.ExecuteStatement, in)
				require.LessOrEqual(t, len(out.Items), int(cmp.Or(aws.ToInt32(limit), 9)))
				if found, in.NextToken = append(found, out.Items...), out.NextToken; in.NextToken == nil {
					break
				}
			}
			require.Equal(t, want, column(found, "v"), text)
		}
	}

	first, other := b.executing("SELECT * FROM @ WHERE p = ?", "a"), b.executing("SELECT * FROM @ WHERE p = ?", "b")
	first.Limit = new(int32(1))
	for _, other.NextToken = range []*string{call(b, b.ExecuteStatement, first).NextToken, new("forged")} {
		b.invalid(try(b, b.ExecuteStatement, other), "NextToken")
	}
}

func TestASelectPaysOnlyForTheKeysThatItNames(t *testing.T) {
	b := shared(t).create("p:S s:N")
	b.load(20, func(i int) item { return padded(itemOf("{p: %c, s: %d}", 'a'+i/10, i%10), 3*kib) })
	for where, want := range map[string]string{
		"p = 'a' AND s IN [0, 9]": "0 9 for 2", "p = 'a' AND (s = 9 OR s = 77)": "9 for 2", "p IN ['a', 'b'] AND s IN [0, 9]": "0 9 0 9 for 4",
		"(p = 'a' AND s = 0) OR (p = 'b' AND s = 9)": "0 9 for 2", "(p = 'a' AND s < 1) OR (p = 'b' AND s > 8)": "0 9 for 2",
	} {
		in := b.executing("SELECT s FROM @ WHERE " + where)
		in.ReturnConsumedCapacity = "TOTAL"
		out := call(b, b.ExecuteStatement, in)
		require.Equal(t, want, column(out.Items, "s")+" for "+units(*out.ConsumedCapacity), where)
	}
}

func TestAWhereTestsTypesAndComparesConditions(t *testing.T) {
	b := shared(t).create("p:S s:N")
	for i, v := range []string{"v: null", "v: true", "v: !b 01", "v: text", "v: 1", "v: {}", "v: []", "other: 1"} {
		b.put(fmt.Sprintf("{p: a, s: %d, %s}", i, v))
	}
	for test, want := range map[string]string{
		"v IS NULL": "0", "v IS bool": "1", "v IS BOOLEAN": "1", "v IS BLOB": "2", "v IS STRING": "3", "v IS NUMERIC": "4", "v IS STRUCT": "5", "v IS TUPLE": "5",
		"v IS LIST": "6", "v IS MISSING": "7", "v IS NOT NULL": "1 2 3 4 5 6 7", "v IS NOT LIST AND s > 4": "5 7",
		"begins_with(v, 't') = TRUE": "3", "attribute_exists(v) = FALSE": "7", "attribute_exists(v) <> TRUE": "7", "attribute_exists(other) != FALSE": "7", "v = TRUE": "1",
	} {
		require.Equal(t, want, column(call(b, b.ExecuteStatement, b.executing("SELECT s FROM @ WHERE p = 'a' AND "+test)).Items, "s"), test)
	}
}

func TestAnUpdateMayBeginWithItsTable(t *testing.T) {
	b := shared(t).create("p:S")
	b.put("{p: a, v: 1}")
	require.Equal(t, "{n: 2, p: a}", b.execute("FROM @ WHERE p = ? AND v = 1 SET n = ? REMOVE v RETURNING ALL NEW *", "a", "2"))
	is[*types.ConditionalCheckFailedException](b, try(b, b.ExecuteStatement, b.executing("FROM @ WHERE p = 'a' AND v = 1 SET n = 3")))
}

func TestWhatWasModifiedInAListGoesByPosition(t *testing.T) {
	b := shared(t).create("p:S")
	for change, want := range map[string]string{
		"SET l[2] = 'y', l[0] = 'x'": "{l: [x, y]}", "SET l[3] = 'x'": "{l: [x]}", "SET l[9] = 'x'": "", "REMOVE l[1]": "{l: [c]}", "REMOVE l[2]": "", "REMOVE l": "",
	} {
		b.put("{p: a, l: [a, b, c]}")
		require.Equal(t, want, b.execute("UPDATE @ "+change+" WHERE p = 'a' RETURNING MODIFIED NEW *"), change)
	}
}

func TestBadStatementsAreRefusedWithTheirCause(t *testing.T) {
	b := shared(t).create("p:S s:N", global("global", "g:S", "KEYS_ONLY"))
	for text, message := range map[string]string{
		"DROP TABLE @": "wasn't well formed", "SELECT * FROM @ WHERE p = 'open": "wasn't well formed", "SELECT * FROM @ LIMIT 1": "LIMIT", "SELECT * FROM @ WHERE p = ?": "Number of parameters",
		"SELECT * FROM @ WHERE p = 1": "data type", "SELECT * FROM @ ORDER BY s": "hash key condition", "SELECT * FROM @ WHERE p = 'a' ORDER BY v": "part of the primary key",
		"SELECT * FROM @.absent": "specified index", "SELECT v FROM @.global": "does not project", "SELECT * FROM @ WHERE upper(p) = 'A'": "Unrecognized function",
		"SELECT * FROM @ WHERE p IN [" + strings.Join(numbered(51, func(i int) string { return fmt.Sprintf("'%d'", i) }), ",") + "]": "at most 50",
		"INSERT INTO @ VALUE {'p': 'a'}": "Missing the key s", "INSERT INTO @ VALUE {'p': 'a', 's': 1, 'v': <<1, 'x'>>}": "Bag", "INSERT INTO @ VALUE {'p': 'a', 's': 1e126}": "overflow",
		"UPDATE @ SET v = 1 WHERE p = 'a'": "equality on all key", "UPDATE @ SET s = 2 WHERE p = 'a' AND s = 1": "part of the key", "UPDATE @.global SET v = 1 WHERE g = 'a'": "not supported on an index",
		"DELETE FROM @": "equality on all key", "DELETE FROM @ WHERE p = 'a' AND s IN [1, 2]": "equality on all key", "DELETE FROM @ WHERE p = 'a' AND s = 1 RETURNING ALL NEW *": "ALL OLD",
		"SELECT * FROM @ WHERE v < TRUE": "operand type: BOOL", "SELECT * FROM @ WHERE v BETWEEN 1 AND [2]": "operand type: L", "SELECT * FROM @ WHERE v IS INT4": "NUMERIC",
		"SELECT * FROM @ WHERE contains(v, 'a') = 1": "cannot be used as a value", "FROM @ SET v = 1 WHERE p = 'a' AND s = 1": "wasn't well formed",
		"EXISTS(SELECT * FROM @ WHERE p = 'a' AND s = 1)": "only be used in ExecuteTransaction",
	} {
		b.invalid(try(b, b.ExecuteStatement, b.executing(text)), message)
	}
}

func TestEachStatementOfABatchHasItsOwnOutcome(t *testing.T) {
	b := shared(t).create("p:N")
	all := func(statements ...string) []string { return b.executeAll(each(statements, b.statement)...) }
	b.put("{p: 1, v: x}", "{p: 2, v: x}", "{p: 3, v: x}")
	require.Equal(t, []string{"", "DuplicateItem{p: 1, v: x}", "ConditionalCheckFailed{p: 2, v: x}", "{p: 3, v: x}", "ValidationError", "ResourceNotFound"}, all(
		"INSERT INTO @ VALUE {'p': 4}", "INSERT INTO @ VALUE {'p': 1}", "UPDATE @ SET v = 1 WHERE p = 2 AND v = 'y'", "DELETE FROM @ WHERE p = 3 RETURNING ALL OLD *", "nonsense", "DELETE FROM absent WHERE p = 1"))
	require.Equal(t, []string{"{v: x}", "", "", "{p: 4}", "ValidationError"}, all(
		"SELECT v FROM @ WHERE p = 1", "SELECT * FROM @ WHERE p = 2 AND v = 'y'", "SELECT * FROM @ WHERE p = 3", "SELECT * FROM @ WHERE p = 4", "SELECT * FROM @"))

	read, write := b.statement("SELECT * FROM @ WHERE p = 1"), b.statement("DELETE FROM @ WHERE p = 2")
	b.invalid(try(b, b.BatchExecuteStatement, batchOf(read, write)), "Read and write requests together")
	b.invalid(try(b, b.BatchExecuteStatement, batchOf(write, write)), "duplicates")
}

func TestStatementsOfATransactionStandOrFallTogether(t *testing.T) {
	b := shared(t).create("p:N")
	b.put("{p: 1, v: x}", "{p: 2, n: 1}", "{p: 3}")
	in := b.together("EXISTS(SELECT * FROM @ WHERE p = 1 AND v = 'x')", "UPDATE @ SET n = n + 1 WHERE p = 2", "DELETE FROM @ WHERE p = 3", "INSERT INTO @ VALUE {'p': 4}")
	in.ClientRequestToken = b.name
	call(b, b.ExecuteTransaction, in)
	call(b, b.ExecuteTransaction, in)

	cancelled := b.together("EXISTS(SELECT * FROM @ WHERE p = 1 AND v = 'y')", "DELETE FROM @ WHERE p = 2", "EXISTS(SELECT * FROM @ WHERE p = 3)", "INSERT INTO @ VALUE {'p': 4}")
	require.Equal(t, "ConditionalCheckFailed{p: 1, v: x} None ConditionalCheckFailed DuplicateItem{p: 4}", b.reasons(try(b, b.ExecuteTransaction, cancelled)))
	reads := b.together("SELECT n FROM @ WHERE p = 2", "SELECT * FROM @ WHERE p = 3", "SELECT * FROM @ WHERE p = 4", "SELECT * FROM @ WHERE p = 1 AND v = 'y'")
	require.Equal(t, []string{"{n: 2}", "", "{p: 4}", ""}, showResponses(call(b, b.ExecuteTransaction, reads).Responses))

	for message, in := range map[string]*dynamodb.ExecuteTransactionInput{
		"both read and write": b.together("SELECT * FROM @ WHERE p = 1", "DELETE FROM @ WHERE p = 2"), "must specify the primary key": b.together("SELECT * FROM @"),
		"on one item": b.together("DELETE FROM @ WHERE p = 2", "DELETE FROM @ WHERE p = 2"), "RETURNING": b.together("DELETE FROM @ WHERE p = 2 RETURNING ALL OLD *"),
	} {
		b.invalid(try(b, b.ExecuteTransaction, in), message)
	}
}
