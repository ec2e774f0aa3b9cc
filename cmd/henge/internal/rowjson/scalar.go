package rowjson

import (
	"strconv"
	"strings"
	"time"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/value"
)

// ParseScalar reads text that a person or another program wrote for a column of a scalar kind.
// Unlike value.Parse, it refuses text that would be stored as something its writer did not mean.
func ParseScalar(kind value.Kind, text string) (value.Value, error) {
	switch {
	case kind == value.Boolean && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")):
		return value.NewBoolean(strings.EqualFold(text, "true")), nil
	case kind == value.Timestamp && len(text) > len(time.DateOnly) && text[len(time.DateOnly)] == ' ':
		text = strings.Replace(text, " ", "T", 1)
	case kind.Numeric() && looksLikeCode(text):
		return nil, fault.New(fault.WrongType, "%.40q would lose its leading %q as a %s; remove that, or use a text column", text, text[:1], kind)
	}
	v, err := value.Parse(kind, text)
	if err == nil && ambiguousInstant(v, text) {
		return nil, fault.New(fault.WrongType, "%.40q is a count in no stated unit; write the %s like %s", text, kind, instantExamples[kind])
	}
	return v, err
}

// looksLikeCode recognizes the likes of 007 and +15550100.
func looksLikeCode(text string) bool {
	return len(text) > 1 && (text[0] == '0' || text[0] == '+') && text[1] >= '0' && text[1] <= '9'
}

var instantExamples = map[value.Kind]string{
	value.Timestamp: "2006-01-02T15:04:05.999Z",
	value.Date:      "2006-01-02",
	value.Time:      "15:04:05",
}

// ambiguousInstant reports whether an instant was written as an integer, such as Unix seconds, a
// spreadsheet's day number or 20240131. An instant outside the calendar has no other form.
func ambiguousInstant(v value.Value, text string) bool {
	if _, instant := instantExamples[v.Kind()]; !instant {
		return false
	}
	if _, err := strconv.ParseInt(text, 10, 64); err != nil {
		return false
	}
	_, err := time.Parse("20060102", text)
	return v.String() != text || err == nil
}

// IsNumber reports whether text is a number as JSON writes one.
func IsNumber(text string) bool {
	rest, whole := cutDigits(strings.TrimPrefix(text, "-"))
	if whole == "" || len(whole) > 1 && whole[0] == '0' {
		return false
	}
	var digits string
	if fraction, ok := strings.CutPrefix(rest, "."); ok {
		if rest, digits = cutDigits(fraction); digits == "" {
			return false
		}
	}
	if len(rest) > 1 && (rest[0] == 'e' || rest[0] == 'E') {
		if rest = rest[1:]; rest[0] == '+' || rest[0] == '-' {
			rest = rest[1:]
		}
		rest, digits = cutDigits(rest)
		return rest == "" && digits != ""
	}
	return rest == ""
}

func cutDigits(text string) (rest, digits string) {
	end := 0
	for end < len(text) && text[end] >= '0' && text[end] <= '9' {
		end++
	}
	return text[end:], text[:end]
}
