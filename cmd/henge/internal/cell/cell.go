// Package cell converts between values and the untyped text of a CSV cell or a command's argument.
package cell

import (
	"strings"

	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
)

// Infer returns the kind that holds text without changing its value: number, boolean or text.
func Infer(text string) value.Kind {
	if text == "true" || text == "false" {
		return value.Boolean
	}
	if !rowjson.IsNumber(text) {
		return value.Text
	}
	// Only a long number, or one with an exponent, can be past the limits.
	if len(text) > limits.NumberDigits || strings.ContainsAny(text, "eE") {
		if _, err := value.Parse(value.Number, text); err != nil {
			return value.Text
		}
	}
	return value.Number
}

// Parse reads text as a value of a type other than any. A nested value is written as JSON.
func Parse(t value.Type, text string) (value.Value, error) {
	if t.Kind.Nested() {
		return rowjson.Plain.Decode([]byte(text), t)
	}
	return rowjson.ParseScalar(t.Kind, text)
}

// Append appends a value as one CSV cell. Null and an absent value are an empty cell. Text that
// would be inferred as another kind is put in quotes.
func Append(line []byte, v value.Value) []byte {
	kind := v.Kind()
	if kind == value.Any || kind == value.Null {
		return line
	}
	text := rowjson.Text(v)
	if kind.Numeric() && rowjson.IsNumber(text) || kind == value.Boolean {
		return append(line, text...)
	}
	return AppendText(line, text)
}

// AppendText appends text as one CSV cell.
func AppendText(line []byte, text string) []byte {
	if text = guard(text); !NeedsQuotes(text) {
		return append(line, text...)
	}
	line = append(line, '"')
	line = append(line, strings.ReplaceAll(text, `"`, `""`)...)
	return append(line, '"')
}

// NeedsQuotes reports whether an import could misread text if it were bare: as an absent value, a
// number, padding, several cells under some separator, or the start of a file of another format.
func NeedsQuotes(text string) bool {
	return text == "" || strings.ContainsAny(text, "\",;|\t\r\n") ||
		text[0] == ' ' || text[len(text)-1] == ' ' ||
		text[0] == '[' || text[0] == '{' || strings.HasPrefix(text, "\ufeff") ||
		Infer(text) != value.Text
}
