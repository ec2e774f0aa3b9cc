package dynamodb_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func TestUpdates(t *testing.T) {
	b := shared(t).create("p:S")
	for _, c := range []struct{ before, update, after string }{
		{"a: 1, b: 2", "SET a = b, b = a", "a: 2, b: 1"},
		{"a: 0.1", "SET a = a + $(0.2), b = $(1) - a", "a: 0.3, b: 0.9"},
		{"a: 1", "SET a = if_not_exists(a, $(9)) + $(1), b = if_not_exists(b, $(9))", "a: 2, b: 9"},
		{"a: null", "SET a = if_not_exists(a, $(9))", "a: null"},
		{"a: 1", "SET b = a REMOVE a", "b: 1"},
		{"l: [1]", "SET l = list_append($([0]), l), k = list_append(if_not_exists(k, $([])), l)", "k: [1], l: [0, 1]"},
		{"l: [a, b]", "SET l[0] = $(x), l[9] = $(z), l[5] = $(y)", "l: [x, b, y, z]"},
		{"l: [a, b, c, d]", "REMOVE l[0], l[2], l[9]", "l: [b, d]"},
		{"l: [a, b, c]", "REMOVE l[0] SET l[1] = $(x)", "l: [x, c]"},
		{"l: [a]", "SET l[1] = $(x) REMOVE l[2]", "l: [a, x]"},
		{"m: {x: {y: 1}}", "SET m.x.z = m.x.y, m.k = $(null) REMOVE m.gone", "m: {k: null, x: {y: 1, z: 1}}"},
		{"m: {x: 1}, l: [1]", "REMOVE m.x, l[0], gone", "m: {}, l: []"},
		{"a: 1", "add a $(-1), b $(2)", "a: 0, b: 2"},
		{"m: {n: 1}", "ADD m.n $(1), m.s $(!ss [a])", "m: {n: 2, s: !ss [a]}"},
		{"s: !ns [1, 2]", "ADD s $(!ns [2.0, 3])", "s: !ns [1, 2, 3]"},
		{"s: !ss [a, b], t: !bs [01]", "DELETE s $(!ss [a, c]), t $(!bs [01]), gone $(!ss [a])", "s: !ss [b]"},
		{"m: {s: !ss [a]}", "DELETE m.s $(!ss [a])", "m: {}"},
		{"a: 1", "SET a = $({x: [1]})", "a: {x: [1]}"},
		{"a: 1", "REMOVE a", ""},
	} {
		b.put("{p: a, " + c.before + "}")
		require.NoError(t, b.update("{p: a}", c.update), c.update)
		require.Equal(t, show(itemOf("{p: a, %s}", c.after)), b.get("{p: a}"), c.update)
	}
}

func TestAnUpdateCreatesItsItem(t *testing.T) {
	b := shared(t).create("p:S")
	for i, c := range [][2]string{{"", ""}, {"REMOVE v", ""}, {"DELETE v $(!ss [a])", ""}, {"ADD v $(1)", "v: 1"}, {"SET v = p", "v: p4"}} {
		key := fmt.Sprintf("{p: p%d}", i)
		require.NoError(t, b.update(key, c[0]))
		require.Equal(t, show(itemOf("{p: p%d, %s}", i, c[1])), b.get(key))
	}
}

func TestABadUpdateChangesNothing(t *testing.T) {
	b := shared(t).create("p:S")
	b.put(everyType)
	before := b.get("{p: a}")
	const absent, mistyped, badPath = "does not exist in the item", "incorrect data type", "invalid for update"
	for update, message := range map[string]string{
		"SET v = gone": absent, "SET v = gone + $(1)": absent, "SET v = l[9]": absent, "SET v = list_append(gone, l)": absent, "SET v = if_not_exists(gone, lost)": absent,
		"SET v = s + $(1)": mistyped, "SET v = list_append(l, ss)": mistyped, "ADD s $(1)": mistyped, "ADD ss $(!ns [1])": mistyped, "ADD l $(!ss [a])": mistyped,
		"ADD n $(!ns [1])": mistyped, "ADD z $(1)": mistyped, "DELETE ss $(!ns [1])": mistyped, "DELETE l $(!ss [x])": mistyped,
		"SET gone.x = n": badPath, "SET o.gone.x = n": badPath, "SET o[0] = n": badPath, "SET l.x = n": badPath, "SET l[9].x = n": badPath, "REMOVE gone.x": badPath, "REMOVE n[0]": badPath,
		"SET p = s": "part of the key", "REMOVE p": "part of the key", "SET v = n REMOVE v": "overlap", "SET o.k = n, o = m": "overlap", "SET l[0] = n, l.x = n": "conflict",
		"SET v = n SET w = n": "only be used once", "SET v = n + m + n": "Syntax error", "ADD n m": "Syntax error", "v = n": "Syntax error", "SET": "Syntax error",
		"SET v = n + $(x)": "operand type: S", "ADD v $(x)": "operand type: STRING", "DELETE ns $(1)": "operand type: NUMBER", "SET v = size(s)": "not allowed in an update",
		"SET o.deep.v = $(" + strings.Repeat("[", 31) + "1" + strings.Repeat("]", 31) + ")": "Nesting",
	} {
		b.invalid(b.update("{p: a}", update), message)
	}
	require.Equal(t, before, b.get("{p: a}"))
	is[*types.ConditionalCheckFailedException](b, try(b, b.UpdateItem, b.updating("{p: a}", "SET v = gone + $(1)", "attribute_exists(gone)")))
}

func TestConcurrentIncrementsAllCount(t *testing.T) {
	b := shared(t).create("p:S")
	var adding errgroup.Group
	for gateway := range 2 {
		through := table{b.through(gateway), b.name}
		for range 20 {
			adding.Go(func() error { return through.update("{p: a}", "ADD n $(1)") })
		}
	}
	require.NoError(t, adding.Wait())
	require.Equal(t, "{n: 40, p: a}", b.get("{p: a}"))
}
