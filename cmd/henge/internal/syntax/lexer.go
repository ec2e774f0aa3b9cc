package syntax

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind int

const (
	endToken tokenKind = iota
	// A word is a keyword or a name.
	wordToken
	// A name in backticks is never a keyword.
	nameToken
	textToken
	numberToken
	symbolToken
)

type token struct {
	kind tokenKind
	// text has no quotes.
	text string
	// offset is in bytes.
	offset int
	// spaced is whether white space comes before it.
	spaced bool
}

// is reports whether the token is the symbol, or the keyword in any letter case.
func (t token) is(text string) bool {
	return (t.kind == wordToken || t.kind == symbolToken) && strings.EqualFold(t.text, text)
}

var unquotedTokens = []struct {
	kind tokenKind
	form *regexp.Regexp
}{
	{wordToken, regexp.MustCompile(`^[\pL_][\pL\pM\pN_]*`)},
	{numberToken, regexp.MustCompile(`^-?\d+(\.\d+)?([eE][-+]?\d+)?`)},
	{symbolToken, regexp.MustCompile(`^(<=|>=|<>|!=|==|[-+=<>()\[\]{},.:])`)},
}

// lex returns the tokens of source. The last is an endToken.
func lex(source string) ([]token, error) {
	if !utf8.ValidString(source) {
		return nil, fmt.Errorf("%.40q is not UTF-8", source)
	}
	var tokens []token
	for rest := source; ; {
		before := len(rest)
		rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
		next := token{offset: len(source) - len(rest), spaced: len(rest) < before}
		if rest == "" {
			return append(tokens, next), nil
		}
		var problem string
		if next.kind, next.text, rest, problem = cutToken(rest); problem != "" {
			return nil, errorAt(source, next, "%s", problem)
		}
		tokens = append(tokens, next)
	}
}

func cutToken(source string) (kind tokenKind, text, rest, problem string) {
	if quote := source[0]; quote == '\'' || quote == '"' || quote == '`' {
		if kind = textToken; quote == '`' {
			kind = nameToken
		}
		text, rest, closed := cutQuoted(source)
		if !closed {
			problem = "this quote never closes"
		}
		return kind, text, rest, problem
	}
	for _, candidate := range unquotedTokens {
		if text = candidate.form.FindString(source); text != "" {
			return candidate.kind, text, source[len(text):], ""
		}
	}
	return 0, "", "", "unexpected character; put text in quotes, and an unusual name in backticks"
}

// cutQuoted reads up to the quote that matches the first byte. A doubled quote stands for one.
func cutQuoted(source string) (text, rest string, closed bool) {
	quote := source[:1]
	var content strings.Builder
	for rest = source; strings.HasPrefix(rest, quote); content.WriteString(quote) {
		var part string
		if part, rest, closed = strings.Cut(rest[1:], quote); !closed {
			return "", "", false
		}
		content.WriteString(part)
	}
	return strings.TrimSuffix(content.String(), quote), rest, true
}

func errorAt(source string, at token, format string, args ...any) error {
	problem := fmt.Sprintf(format, args...)
	if at.offset == len(source) {
		return fmt.Errorf("at the end: %s", problem)
	}
	return fmt.Errorf("at character %d (%.20q): %s", utf8.RuneCountInString(source[:at.offset])+1, source[at.offset:], problem)
}
