package expr_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

type tree = *clusterv1.Expression

func op(name string, args ...tree) tree {
	return &clusterv1.Expression{Op: clusterv1.Op(clusterv1.Op_value["OP_"+name]), Args: args}
}

func column(name string) tree { return &clusterv1.Expression{Op: clusterv1.Op_OP_COLUMN, Column: name} }

func literal(v value.Value) tree { return &clusterv1.Expression{Op: clusterv1.Op_OP_VALUE, Value: v} }

func scalar(kind value.Kind, text string) value.Value {
	v, err := value.Parse(kind, text)
	if err != nil {
		panic(err)
	}
	return v
}

func number(digits string) tree { return literal(scalar(value.Number, digits)) }
func text(content string) tree  { return literal(scalar(value.Text, content)) }

func holds(t *testing.T, condition tree, row schema.Row) bool {
	holds, err := new(expr.Budget).Holds(condition, row)
	require.NoError(t, err)
	return holds
}

func TestConditions(t *testing.T) {
	row := schema.Row{
		{Name: "n", Value: scalar(value.Int, "10")},
		{Name: "s", Value: scalar(value.Text, "hello")},
		{Name: "nothing", Value: value.NewNull()},
		{Name: "doc", Value: value.Pack(value.Map, []value.Value{
			scalar(value.Text, "list"), value.NewList(scalar(value.Int, "1"), scalar(value.Text, "two")),
		})},
	}
	n, s, absent := column("n"), column("s"), column("absent")
	list := op("ELEMENT", column("doc"), text("list"))
	at := func(position string) tree { return op("ELEMENT", list, literal(scalar(value.Bigint, position))) }

	for name, condition := range map[string]tree{
		"numbers of two kinds":  op("EQUAL", n, number("1e1")),
		"by value, not digits":  op("GREATER", n, number("9")),
		"between is inclusive":  op("BETWEEN", n, number("10"), number("10")),
		"at most and at least":  op("AND", op("LESS_OR_EQUAL", n, n), op("GREATER_OR_EQUAL", n, n)),
		"in":                    op("IN", s, number("1"), text("hello")),
		"absent is unequal":     op("NOT_EQUAL", absent, number("1")),
		"other kind is unequal": op("NOT_EQUAL", n, text("10")),
		"null exists":           op("EXISTS", column("nothing")),
		"prefix":                op("BEGINS_WITH", s, text("he")),
		"substring":             op("CONTAINS", s, text("ell")),
		"member":                op("CONTAINS", list, number("1")),
		"nested path":           op("EQUAL", at("1"), text("two")),
		"nested numbers":        op("EQUAL", list, literal(value.NewList(scalar(value.Number, "1"), scalar(value.Text, "two")))),
		"or":                    op("OR", op("EXISTS", absent), op("LESS", s, text("i"))),
	} {
		require.True(t, holds(t, condition, row), name)
		require.False(t, holds(t, op("NOT", condition), row), name)
	}
	for name, condition := range map[string]tree{
		"absent equals nothing": op("EQUAL", absent, absent),
		"absent has no order":   op("OR", op("LESS", absent, number("1")), op("GREATER_OR_EQUAL", absent, number("1"))),
		"kinds have no order":   op("OR", op("LESS", n, text("a")), op("GREATER", n, text("a"))),
		"past the end":          op("EXISTS", at("2")),
		"into a scalar":         op("EXISTS", op("ELEMENT", n, text("x"))),
		"prefix of a number":    op("BEGINS_WITH", n, text("1")),
		"prefix that is absent": op("BEGINS_WITH", s, absent),
		"blob in text":          op("CONTAINS", s, literal(value.NewBlob([]byte("ell")))),
		"strictly less":         op("LESS", n, n),
	} {
		require.False(t, holds(t, condition, row), name)
	}
}
