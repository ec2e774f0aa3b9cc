package syntax

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

func renderChanges(changes []*hengev1.Change) string {
	var parts []string
	for _, change := range changes {
		target := &hengev1.Operand{Kind: &hengev1.Operand_Path{Path: &hengev1.Path{Column: change.GetColumn(), Steps: change.GetSteps()}}}
		part := strings.TrimPrefix(change.GetAction().String(), "ACTION_") + " " + renderOperand(target)
		if change.GetValue() != nil {
			part += " " + renderOperand(&hengev1.Operand{Kind: &hengev1.Operand_Value{Value: change.GetValue()}})
		}
		if change.GetOperand() != nil {
			part += " = " + renderOperand(change.GetOperand())
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

func TestUpdates(t *testing.T) {
	for source, want := range map[string]string{
		"SET n = 1, day = '2024-01-31', a = -2.5":    "SET n int:1; SET day date:2024-01-31; SET a number:-2.5",
		"set a = a+1-2 - -3":                         "SET a = SUBTRACT(SUBTRACT(ADD(a number:1) number:2) number:-3)",
		"SET n = if_absent(n, 0) - size(title)":      "SET n = SUBTRACT(IF_ABSENT(n int:0) SIZE(title))",
		"SET day = IF_ABSENT(a, '2024-01-31')":       "SET day = IF_ABSENT(a date:2024-01-31)",
		"SET l = concat(l, [1]), info.tags[0] = 'x'": "SET l = CONCAT(l list:list(1)); SET info/tags/0 text:x",
		"SET a = title, b = `c`":                     "SET a = title; SET b = c",
		"REMOVE b, m.k ADD visits -1, l [1]":         "REMOVE b; REMOVE m/k; ADD visits number:-1; ADD l list:list(1)",
		"ADD tags set('b', 'a') DISCARD tags ['x']":  "ADD tags set:set(a, b); DISCARD tags set:set(x)",
		"DISCARD days ['2024-01-31'] SET set = null": "DISCARD days set:set(2024-01-31); SET set null:null",
	} {
		changes, err := ParseUpdate(source, testTable(t, true))
		require.NoError(t, err, source)
		require.Equal(t, want, renderChanges(changes))
	}
}

func TestMistakesInUpdatesAreExplained(t *testing.T) {
	for source, message := range map[string]string{
		"":                           "at the end: expected SET, REMOVE, ADD or DISCARD",
		"id=ada":                     "expected SET, REMOVE, ADD or DISCARD",
		"SET a = 1 b = 2":            `at character 11 ("b = 2"): expected a comma`,
		"SET a = 1,":                 "at the end: expected a column",
		"SET a 1":                    "expected =",
		"SET city = London":          "put text in quotes",
		"SET n = 2.5":                "at character 9",
		"SET n = n + 'x'":            "+ and - take numbers",
		"SET a = title + 1":          "+ and - take numbers",
		"SET a = size(n)":            "size takes text",
		"SET a = concat(a, 'x')":     "concat takes lists",
		"SET a = if_absent(a)":       "write if_absent(x, fallback)",
		"SET a = max(a, 1)":          "no such function",
		"SET title = set('a')":       "expected text, got a set",
		"ADD title 'x'":              "ADD needs a number",
		"ADD tags['x']":              "a list needs a space before it",
		"DISCARD n [1]":              "DISCARD needs a set or a map",
		"SET a = a" + repeat("+1"):   "a sum has at most",
		"SET a = " + repeat("size("): "nests at most",
	} {
		_, err := ParseUpdate(source, testTable(t, true))
		require.ErrorContains(t, err, message, source)
	}
	_, err := ParseUpdate("REMOVE titel", testTable(t, false))
	require.ErrorContains(t, err, `no column "titel"`)
}

func repeat(text string) string { return strings.Repeat(text, 100) }

func TestAnyUpdateParsesOrFails(t *testing.T) {
	pieces := rapid.SampledFrom(strings.Fields("n days a . [ ] ( ) , = + - -1 1 'x' set remove add discard size( concat( if_absent( set( null"))
	starts := rapid.SampledFrom([]string{"", "SET a = ", "SET days = ", "ADD n ", "DISCARD days "})
	rapid.Check(t, func(t *rapid.T) {
		for _, parts := range rapid.SliceOfN(rapid.SliceOfN(pieces, 0, 6), 20, 20).Draw(t, "sources") {
			changes, err := ParseUpdate(starts.Draw(t, "start")+strings.Join(parts, " "), testTable(t, true))
			require.True(t, err != nil || len(changes) > 0)
		}
	})
}
