package expr_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

func TestTooMuchWorkIsAnErrorAndNeverAnAnswer(t *testing.T) {
	const length = 100_000
	row := schema.Row{
		{Name: "list", Value: value.NewList(slices.Repeat([]value.Value{scalar(value.Number, "1")}, length)...)},
		{Name: "text", Value: scalar(value.Text, strings.Repeat("x", limits.RowBytes))},
	}
	list := column("list")
	for name, falsehood := range map[string]tree{
		"member":    op("CONTAINS", list, number("2")),
		"substring": op("CONTAINS", column("text"), text("y")),
		"compare":   op("LESS", list, list),
		"size":      op("EQUAL", op("SIZE", list), number("0")),
		"element":   op("EXISTS", op("ELEMENT", list, literal(scalar(value.Bigint, "100000")))),
		"sum":       op("EXISTS", op("ADD", literal(scalar(value.Decimal, "1e9999")), literal(scalar(value.Decimal, "1e-9999")))),
	} {
		require.False(t, holds(t, falsehood, row), name)
		many := op("OR", slices.Repeat([]tree{falsehood}, 200)...)
		for _, condition := range []tree{many, op("NOT", many)} {
			var budget expr.Budget
			_, err := budget.Holds(condition, row)
			require.True(t, fault.Is(err, fault.LimitExceeded), name)
			require.Less(t, budget.Spent(), limits.ExpressionSteps+3*length, name)
		}
	}
}
