package dynamodb_test

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/stretchr/testify/require"
)

const everyType = "{p: a, n: 5, m: 5.0, s: hello, b: !b 0190, t: true, f: false, z: null, l: [1, x, {k: v}], o: {k: v, deep: {n: 1}}, ss: !ss [a, b], ns: !ns [1, 2], bs: !bs [01]}"

// holds gives the verdict on the item "a", which must be the same as a filter and as a condition.
func (b table) holds(condition string) bool {
	b.t.Helper()
	err := try(b, b.UpdateItem, b.updating("{p: a}", "", condition))
	if err != nil {
		b.refused(err, "ConditionalCheckFailedException", "The conditional request failed")
	}
	require.Equal(b.t, err == nil, call(b, b.Scan, b.scanning("", condition)).Count == 1, condition)
	return err == nil
}

func TestConditionsOnPresentMissingAndMistypedAttributes(t *testing.T) {
	b := shared(t).create("p:S")
	b.put(everyType)
	for _, condition := range []string{
		"n = $(5.00)", "n = m", "n <= m", "$(4) < n", "n <> $('5')", "gone <> $(1)", "NOT gone = $(1)", "NOT gone < $(1)", "z = $(null)", "b > $(!b 0170)",
		"l = $([1.0, x, {k: v}])", "ss = $(!ss [b, a])", "o = $({deep: {n: 1}, k: v})", "l[2].k = o.k", "o.deep.n BETWEEN $(1) AND n", "n IN ($(x), m)",
		"attribute_exists(z)", "attribute_not_exists(l[3])", "attribute_not_exists(n.x)", "attribute_not_exists(o[0])",
		"attribute_type(z, $('NULL'))", "attribute_type(ns, $(NS))", "attribute_type(bs, $(BS))", "attribute_type(o, $(M))", "attribute_type(f, $(BOOL))",
		"begins_with(s, $(he))", "begins_with(s, $(''))", "begins_with(b, $(!b 01))", "begins_with($(hello there), s)",
		"contains(s, $(ell))", "contains(b, $(!b 90))", "contains(ss, $(a))", "contains(ns, $(2.0))", "contains(l, $({k: v}))", "contains(ns, o.deep.n)",
		"size(s) = n", "size(b) = $(2)", "size(l) > size(o)", "size(ss) IN ($(2))",
		"t = $(true) OR t = $(false) AND f = $(true)", "NOT n = $(1) AND NOT (n = $(2) OR n = $(3))", "not NOT n between $(5) and $(5)",
	} {
		require.True(t, b.holds(condition), condition)
	}
	for _, condition := range []string{
		"n = $('5')", "n < $(x)", "n > $(x)", "gone = $(null)", "gone < $(1)", "gone >= $(1)", "gone = lost", "f < t", "l >= o", "z <> $(null)",
		"ss = $(!ss [a])", "ss = $([a, b])", "l = $([1, null, {k: v}])", "n BETWEEN $(a) AND $(z)", "gone IN ($(null))",
		"attribute_exists(o.k.x)", "attribute_type(ss, $(NS))", "attribute_type(gone, $('NULL'))", "attribute_type(ss, $(L))",
		"begins_with(n, $('5'))", "begins_with(s, $(!b 68))", "begins_with(gone, $(''))",
		"contains(n, $(5))", "contains(o, $(v))", "contains(ss, $(!ss [a]))", "contains(ns, $('1'))", "contains(gone, $(a))",
		"size(n) >= $(0)", "size(gone) = $(0)", "(t = $(true) OR t = $(false)) AND f = $(true)",
	} {
		require.False(t, b.holds(condition), condition)
	}
}

func TestConditionsMayBeAsLargeAsDynamoDBs(t *testing.T) {
	b := shared(t).create("p:S")
	b.put(everyType)
	require.True(t, b.holds(strings.Repeat("n < m OR ", 149)+"NOT n < m"), "300 operators")
	require.True(t, b.holds("n IN ("+strings.Repeat("s, ", 99)+"m)"))
	require.True(t, b.holds(strings.Repeat("(n = m AND ", 100)+"n = m"+strings.Repeat(")", 100)), "as a program nests what it adds")
	require.True(t, b.holds(strings.Repeat("n = m AND (n < m OR (", 74)+"n = m"+strings.Repeat("))", 74)))
}

func TestBadConditionsAreRefusedWithTheirCause(t *testing.T) {
	b := shared(t).create("p:S")
	for condition, message := range map[string]string{
		"n =": `token: "<EOF>"`, "n == m": "Syntax error", "n": "Syntax error", "n = 1": "Syntax error", "n = m = o": "Syntax error", "n + m = o": "Syntax error",
		"((n = m))": "redundant parentheses", "status = n": "reserved keyword: status", "n = :gone": "attribute value: :gone", "n = n": "must be distinct",
		"n < $(true)": "operand type: BOOL", "begins_with(s, $(1))": "operand type: N", "size($(1)) = n": "operand type: N",
		"n BETWEEN $(2) AND $(1)": "upper bound to be greater", "n BETWEEN $(1) AND $(x)": "same data type",
		"size(s)": "not allowed to be used this way", "attribute_exists(s) = t": "not allowed to be used this way", "Size(s) = n": "Invalid function name",
		"if_not_exists(n, m) = o": "not allowed in a condition", "contains(s)": "number of operands: 1", "attribute_exists($(1))": "requires a document path",
		"attribute_type(n, $(X))":                     "Invalid attribute type name",
		"n IN (" + strings.Repeat("m, ", 100) + "m)":  "number of operands: 101",
		strings.Repeat("n = m OR ", 150) + "n = m":    "operator count: 301",
		"n = m" + strings.Repeat(" ", 4092):           "expression size: 4097",
		"n" + strings.Repeat(".x", 40) + " = $(null)": "too many nesting levels",
	} {
		b.invalid(try(b, b.UpdateItem, b.updating("{p: a}", "", condition)), message)
	}
	for message, in := range map[string]*dynamodb.ScanInput{
		"can not be empty":                    {FilterExpression: new("")},
		"attribute name: #gone":               {FilterExpression: new("#gone = n")},
		"unused in expressions: keys: {:v}":   {FilterExpression: new("n = m"), ExpressionAttributeValues: item{":v": valueOf("1")}},
		"unused in expressions: keys: {#n}":   {FilterExpression: new("n = m"), ExpressionAttributeNames: map[string]string{"#n": "n"}},
		"only be specified when using":        {ExpressionAttributeNames: map[string]string{"#n": "n"}},
		"contains invalid key":                {FilterExpression: new("n = m"), ExpressionAttributeValues: item{"v": valueOf("1")}},
		"both expression and non-expression ": {FilterExpression: new("n = m"), AttributesToGet: []string{"n"}},
	} {
		in.TableName = b.name
		b.invalid(try(b, b.Scan, in), message)
	}
}

func TestKeyConditions(t *testing.T) {
	b := shared(t).create("p:S s:S")
	b.put("{p: a, s: a}", "{p: a, s: ab}", "{p: a, s: b}", "{p: a, s: c}", "{p: b, s: a}")
	for key, want := range map[string]string{
		"s = $(ab)": "ab", "s < $(b)": "a ab", "s <= $(b)": "a ab b", "s > $(a)": "ab b c", "$(b) <= #s": "b c", "(s BETWEEN $(aa) AND $(b))": "ab b",
		"begins_with(s, $(a))": "a ab", "s > $(c)": "",
	} {
		require.Equal(t, want, column(b.query("", key+" AND p = $(a)"), "s"), key)
	}
	for key, message := range map[string]string{
		"s = $(a)": "missed key schema element: p", "p > $(a)": "not supported", "p = $(1)": "does not match schema type", "p = $('')": "empty string",
		"p = $(a) OR s = $(a)": "operator used in KeyConditionExpression: OR", "p IN ($(a))": ": IN", "p = $(a) AND s <> $(a)": ": <>",
		"p = $(a) AND v = $(a)": "missed key schema element: s", "p = $(a) AND s > $(a) AND s < $(c)": "one condition per key",
		"p = s": "Multiple attribute names", "p.x = $(a)": "nested attributes", "p = $(a) AND s BETWEEN $(c) AND $(a)": "upper bound",
	} {
		b.invalid(try(b, b.Query, b.querying("", key, "")), message)
	}
	b.invalid(try(b, b.Query, b.querying("", "p = $(a)", "size(s) > $(1)")), "Primary key attribute: s")
}
