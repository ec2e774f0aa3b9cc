package cqltype

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/value"
)

// AppendJSON appends a value as Cassandra writes it. The type only names the fields of user types.
func AppendJSON(out []byte, t value.Type, v value.Value) []byte {
	switch kind := v.Kind(); {
	case IsNull(v), (kind == value.Float || kind == value.Double) && (math.IsNaN(v.Float64()) || math.IsInf(v.Float64(), 0)):
		return append(out, "null"...)
	case kind.Numeric(), kind == value.Boolean:
		return append(out, Format(v)...)
	case kind == value.Timestamp:
		return appendString(out, strings.Replace(Format(v), "T", " ", 1))
	case !kind.Nested():
		return appendString(out, Format(v))
	}

	opening, closing := "[", "]"
	if v.Kind() == value.Map || t.Name != "" {
		opening, closing = "{", "}"
	}
	out = append(out, opening...)
	i := 0
	for element := range elementsOf(t, v) {
		var of value.Type
		if t.Kind != value.Any {
			of = Element(t, i)
		}
		isKey := v.Kind() == value.Map && i%2 == 0
		if i > 0 && (isKey || v.Kind() != value.Map) {
			out = append(out, ", "...)
		}
		if t.Name != "" {
			out = AppendJSONName(out, t.Fields[i])
		}
		start := len(out)
		if out = AppendJSON(out, of, element); isKey {
			if out[start] != '"' {
				out = appendString(out[:start], string(out[start:]))
			}
			out = append(out, ": "...)
		}
		i++
	}
	return append(out, closing...)
}

// elementsOf gives a tuple as many as its type has.
func elementsOf(t value.Type, v value.Value) iter.Seq[value.Value] {
	if t.Kind == value.Tuple {
		return slices.Values(Fields(t, v))
	}
	return v.Elements()
}

// Fields returns the elements of a tuple, with nulls for those that it leaves out.
func Fields(t value.Type, v value.Value) []value.Value {
	fields := v.Significant()
	for len(fields) < len(t.Elements) {
		fields = append(fields, value.NewNull())
	}
	return fields[:len(t.Elements)]
}

// AppendJSONName appends a column's or field's name and its colon. One that is not in lower case keeps its quotes.
func AppendJSONName(out []byte, name string) []byte {
	if name != strings.ToLower(name) {
		name = `"` + name + `"`
	}
	return append(appendString(out, name), ": "...)
}

// appendString escapes only what it must, with the escapes that Cassandra chooses.
func appendString(out []byte, text string) []byte {
	out = append(out, '"')
	for _, c := range []byte(text) {
		if i := strings.IndexByte("\"\\\b\f\n\r\t", c); i >= 0 {
			out = append(out, '\\', `"\bfnrt`[i])
		} else if c < ' ' {
			out = fmt.Appendf(out, `\u%04X`, c)
		} else {
			out = append(out, c)
		}
	}
	return append(out, '"')
}
