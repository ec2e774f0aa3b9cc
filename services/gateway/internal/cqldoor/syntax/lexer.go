package syntax

import (
	"regexp"
	"strings"
)

type tokenKind uint8

const (
	end tokenKind = iota
	// word is a keyword or a name that is not quoted, in lower case.
	word
	quotedName
	literal
	symbol
	// unreadable has what is wrong as its text.
	unreadable
)

type token struct {
	kind tokenKind
	// literal says which it is, if it is one.
	literal Kind
	text    string
	// start and stop are offsets in the source.
	start, stop int
}

var (
	uuidForm     = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	durationForm = regexp.MustCompile(`^-?(?:(?i:(?:\d+(?:y|mo|w|d|h|ms|us|µs|ns|m|s))+)|P\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d|P\d+W|P(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?:\d+H)?(?:\d+M)?(?:\d+S)?)?)`)
)

func isDigit(c byte) bool    { return c >= '0' && c <= '9' }
func isLetter(c byte) bool   { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isHexDigit(c byte) bool { return isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'f' }
func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' }

// span returns the offset of the first byte from i on that does not belong.
func span(s string, i int, belongs func(byte) bool) int {
	for i < len(s) && belongs(s[i]) {
		i++
	}
	return i
}

// scan returns the token that follows an offset.
func scan(source string, offset int) token {
	for {
		offset = span(source, offset, func(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' })
		switch rest := source[offset:]; {
		case strings.HasPrefix(rest, "--"), strings.HasPrefix(rest, "//"):
			offset = span(source, offset, func(c byte) bool { return c != '\n' && c != '\r' })
		case strings.HasPrefix(rest, "/*"):
			length := strings.Index(rest[2:], "*/")
			if length < 0 {
				return token{kind: unreadable, text: "a comment is never closed", start: offset}
			}
			offset += length + len("/**/")
		default:
			t := first(rest)
			t.start, t.stop = offset, offset+t.stop
			return t
		}
	}
}

// first returns the token that s begins with.
func first(s string) token {
	switch {
	case s == "":
		return token{}
	case s[0] == '\'':
		return quoted(s, token{kind: literal, literal: String})
	case s[0] == '"':
		return quoted(s, token{kind: quotedName})
	case strings.HasPrefix(s, "$$"):
		if text, _, closed := strings.Cut(s[2:], "$$"); closed {
			return token{kind: literal, literal: String, text: text, stop: len(text) + len("$$$$")}
		}
		return token{kind: unreadable, text: "a string is never closed"}
	}
	if t := longest(s); t.stop > 0 {
		return t
	}
	for _, pair := range [...]string{"<=", ">=", "!=", "+=", "-=", ".."} {
		if strings.HasPrefix(s, pair) {
			return token{kind: symbol, text: pair, stop: 2}
		}
	}
	if strings.IndexByte("()[]{}<>=,;:.?+-*/%", s[0]) < 0 {
		return token{kind: unreadable, text: "no word or sign of CQL begins with this character"}
	}
	return token{kind: symbol, text: s[:1], stop: 1}
}

// quoted reads up to the quote that s begins with. Twice over, that stands for itself.
func quoted(s string, t token) token {
	quote := s[:1]
	for t.stop = 1; ; t.stop++ {
		length := strings.Index(s[t.stop:], quote)
		if length < 0 {
			return token{kind: unreadable, text: "a quote is never closed"}
		}
		if t.stop += length + 1; !strings.HasPrefix(s[t.stop:], quote) {
			t.text = strings.ReplaceAll(s[1:t.stop-1], quote+quote, quote)
			return t
		}
	}
}

// longest returns the longest word, number, blob, UUID or duration that s begins with. A sign is part of a number.
func longest(s string) (t token) {
	take := func(kind Kind, length int) {
		if length > t.stop {
			t = token{kind: literal, literal: kind, text: s[:length], stop: length}
		}
	}
	body := 0
	if s[0] == '-' && len(s) > 1 {
		body = 1
	}
	if isDigit(s[body]) {
		take(number(s, body))
	}
	if isDigit(s[body]) && t.stop < len(s) && (isLetter(s[t.stop]) || s[t.stop] >= 0x80) || s[body] == 'P' && len(s) > body+2 && (isDigit(s[body+1]) || s[body+1] == 'T' && isDigit(s[body+2])) {
		if length := len(durationForm.FindString(s)); length > body+len("PT") || s[body] != 'P' {
			take(Duration, length)
		}
	}
	if len(s) > 1 && s[0] == '0' && s[1]|0x20 == 'x' {
		take(Hex, span(s, 2, isHexDigit))
	}
	if len(s) > 8 && s[8] == '-' {
		take(UUID, len(uuidForm.FindString(s)))
	}
	if length := span(s, body, isWordByte); isLetter(s[body]) && length > t.stop {
		switch text := strings.ToLower(s[:length]); text {
		case "true", "false":
			return token{kind: literal, literal: Boolean, text: text, stop: length}
		case "nan", "-nan":
			return token{kind: literal, literal: Float, text: "NaN", stop: length}
		case "infinity", "-infinity":
			return token{kind: literal, literal: Float, text: s[:body] + "Infinity", stop: length}
		default:
			if body == 0 {
				return token{kind: word, text: text, stop: length}
			}
		}
	}
	return t
}

func number(s string, i int) (kind Kind, length int) {
	kind, i = Integer, span(s, i, isDigit)
	// 1..3 is a slice, and 1...3 is one from 1.0.
	if rest := s[i:]; strings.HasPrefix(rest, ".") && (!strings.HasPrefix(rest, "..") || strings.HasPrefix(rest, "...")) {
		kind, i = Float, span(s, i+1, isDigit)
	}
	if digits := i + 1; digits < len(s) && s[i]|0x20 == 'e' {
		if s[digits] == '+' || s[digits] == '-' {
			digits++
		}
		if stop := span(s, digits, isDigit); stop > digits {
			return Float, stop
		}
	}
	return kind, i
}
