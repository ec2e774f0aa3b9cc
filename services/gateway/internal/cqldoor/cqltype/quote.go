package cqltype

import (
	"strings"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

var brackets = map[value.Kind]string{value.List: "[]", value.Set: "{}", value.Map: "{}", value.Tuple: "()"}

// Quote returns a literal that a statement may give for a value of a type.
func Quote(t value.Type, v value.Value) string {
	switch kind := v.Kind(); {
	case IsNull(v):
		return "null"
	case kind == value.Text, kind == value.Inet, kind == value.Timestamp, kind == value.Date, kind == value.Time:
		return syntax.QuoteText(Format(v))
	case !kind.Nested():
		return Format(v)
	}
	var parts []string
	around, i := brackets[v.Kind()], 0
	for element := range elementsOf(t, v) {
		switch quoted := Quote(Element(t, i), element); {
		case t.Name != "":
			around, parts = "{}", append(parts, syntax.QuoteName(t.Fields[i])+": "+quoted)
		case v.Kind() == value.Map && i%2 == 1:
			parts[len(parts)-1] += ": " + quoted
		default:
			parts = append(parts, quoted)
		}
		i++
	}
	return around[:1] + strings.Join(parts, ", ") + around[1:]
}
