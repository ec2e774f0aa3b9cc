package syntax

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/value"
	_ "github.com/hengedb/henge/test/seeded"
)

func testTable(t require.TestingT, open bool) *tabledef.Table {
	table, err := tabledef.New(&hengev1.Table{Name: "t", Open: open, Columns: []*hengev1.Column{
		{Name: "n", Type: "int"}, {Name: "title", Type: "text"}, {Name: "day", Type: "date"}, {Name: "days", Type: "set<date>"},
	}})
	require.NoError(t, err)
	return table
}

// render writes a condition in prefix form, and each value with its kind.
func render(c *hengev1.Condition) string {
	var parts []string
	switch kind := c.GetKind().(type) {
	case *hengev1.Condition_Negation:
		parts = []string{"not", render(kind.Negation)}
	case *hengev1.Condition_Comparison:
		parts = []string{strings.TrimPrefix(kind.Comparison.GetOperator().String(), "OPERATOR_"), renderOperand(kind.Comparison.GetLeft())}
		for _, operand := range kind.Comparison.GetRight() {
			parts = append(parts, renderOperand(operand))
		}
	case *hengev1.Condition_All:
		parts = []string{"all"}
	case *hengev1.Condition_Any:
		parts = []string{"any"}
	}
	for _, term := range append(c.GetAll().GetConditions(), c.GetAny().GetConditions()...) {
		parts = append(parts, render(term))
	}
	return "(" + strings.Join(parts, " ") + ")"
}

func renderOperand(o *hengev1.Operand) string {
	if v, err := value.FromProto(o.GetValue()); err == nil {
		return fmt.Sprintf("%s:%s", v.Kind(), v)
	}
	if computed := o.GetComputed(); computed != nil {
		var arguments []string
		for _, argument := range computed.GetOperands() {
			arguments = append(arguments, renderOperand(argument))
		}
		return strings.TrimPrefix(computed.GetFunction().String(), "FUNCTION_") + "(" + strings.Join(arguments, " ") + ")"
	}
	text := o.GetPath().GetColumn()
	for _, step := range o.GetPath().GetSteps() {
		text += "/" + cmp.Or(step.GetField(), fmt.Sprint(step.GetIndex()))
	}
	return text
}

func TestConditions(t *testing.T) {
	for source, want := range map[string]string{
		"size(days) < n + 1": "(LESS SIZE(days) ADD(n number:1))",
		"size = set(1)":      "(EQUAL size set:set(1))",
		"if_absent(day, '2024-01-31') < '2025-01-31'": "(LESS IF_ABSENT(day date:2024-01-31) date:2025-01-31)",
		"n<2.5":                                "(LESS n number:2.5)",
		"-1 <= n":                              "(LESS_OR_EQUAL number:-1 n)",
		"a = 1 or b = true AND not c <> NULL":  "(any (EQUAL a number:1) (all (EQUAL b boolean:true) (not (NOT_EQUAL c null:null))))",
		"(a exists OR b NOT EXISTS) and n = n": "(all (any (EXISTS a) (not (EXISTS b))) (EQUAL n n))",
		"n between 1 and 2 and n in (1, 2)":    "(all (BETWEEN n number:1 number:2) (IN n number:1 number:2))",
		`title begins with 'It''s "x"'`:        `(BEGINS_WITH title text:It's "x")`,
		`title = "" or title = ''''`:           "(any (EQUAL title text:) (EQUAL title text:'))",
		"`Cost $`.`a b`[2].größe > `not`":      "(GREATER Cost $/a b/2/größe not)",
		"day >= '2024-01-31'":                  "(GREATER_OR_EQUAL day date:2024-01-31)",
		"days contains '2024-01-31'":           "(CONTAINS days date:2024-01-31)",
		"days = ['2024-01-31']":                "(EQUAL days set:set(2024-01-31))",
		"a = {'k': [1, 'x'], 'l': {}}":         "(EQUAL a map:map(k, list(1, x), l, map()))",
	} {
		condition, err := ParseCondition(source, testTable(t, true))
		require.NoError(t, err, source)
		require.Equal(t, want, render(condition))
	}
}

func TestMistakesAreLocatedAndExplained(t *testing.T) {
	for source, message := range map[string]string{
		"":                               "at the end: expected a column or a value",
		"n = 1 n":                        `at character 7 ("n"): expected AND, OR or the end`,
		"(n = 1":                         "at the end: expected )",
		"title = 'open":                  "this quote never closes",
		"title = Rush":                   "put text in quotes",
		`"Airport Name" = 'x'`:           "put a column's name in backticks",
		"Airport Name = 'x'":             "a name with spaces goes in backticks",
		"title = 1917":                   "expected text, got a JSON number",
		"a = 007":                        "no leading zeros",
		"day = '31.01.2024'":             "not a valid date",
		"title.x = 1":                    "a text has no such part",
		"size(title) = 'x'":              "not a valid number",
		"n in ()":                        "at least one value",
		"n = 1 && n = 2":                 "unexpected character",
		strings.Repeat("(", 100):         "nests at most",
		strings.Repeat("NOT ", 100):      "nests at most",
		"a=" + strings.Repeat("[", 100):  "nests at most",
		"a" + strings.Repeat("[0]", 100): "a path has at most",
	} {
		_, err := ParseCondition(source, testTable(t, true))
		require.ErrorContains(t, err, message, source)
	}
	_, err := ParseCondition("titel = 'x'", testTable(t, false))
	require.ErrorContains(t, err, `no column "titel"`)
}

func TestAnyInputParsesOrFails(t *testing.T) {
	pieces := rapid.SampledFrom(strings.Fields("n days a . [ ] { } ( ) , : = < 1 'x' ' ` not and or in between exists contains begins with null"))
	rapid.Check(t, func(t *rapid.T) {
		for _, parts := range rapid.SliceOfN(rapid.SliceOfN(pieces, 0, 6), 20, 20).Draw(t, "sources") {
			condition, err := ParseCondition(strings.Join(parts, " "), testTable(t, true))
			require.True(t, err != nil || condition != nil)
		}
	})
}
