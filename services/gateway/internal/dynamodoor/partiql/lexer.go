package partiql

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

type tokenKind int

const (
	end tokenKind = iota
	word
	quotedName
	text
	number
	symbol
)

type token struct {
	kind tokenKind
	// text is without its quotes.
	text  string
	start int
}

var (
	gap = regexp.MustCompile(`^(?:\s|--[^\n]*|/\*(?s:.*?)\*/)*`)
	// forms has a pattern for each kind.
	forms = [...]*regexp.Regexp{
		word:       regexp.MustCompile(`^[A-Za-z_$][A-Za-z0-9_$]*`),
		quotedName: regexp.MustCompile(`^"(?:[^"]|"")+"`),
		text:       regexp.MustCompile(`^'(?:[^']|'')*'`),
		number:     regexp.MustCompile(`^(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`),
		symbol:     regexp.MustCompile(`^(?:<<|>>|<>|<=|>=|!=|[-+*=<>()\[\]{},.:;?])`),
	}
)

// tokenize stops at what is no token, and gives that as a symbol which no rule takes. The last token is the end.
func tokenize(source string) (tokens []token) {
	for rest := source; ; {
		rest = rest[len(gap.FindString(rest)):]
		next := token{start: len(source) - len(rest)}
		for kind := word; kind <= symbol && next.text == ""; kind++ {
			next.kind, next.text = kind, forms[kind].FindString(rest)
		}
		if next.text == "" {
			if _, size := utf8.DecodeRuneInString(rest); size > 0 {
				tokens = append(tokens, token{symbol, rest[:size], next.start})
			}
			return append(tokens, token{end, "", len(source)})
		}
		if rest = rest[len(next.text):]; next.kind == quotedName || next.kind == text {
			quote := next.text[:1]
			next.text = strings.ReplaceAll(next.text[1:len(next.text)-1], quote+quote, quote)
		}
		tokens = append(tokens, next)
	}
}
