package expression

import (
	"strings"
	"unicode/utf8"
)

type tokenKind int

const (
	end tokenKind = iota
	word
	digits
	nameHolder
	valueHolder
	symbol
)

type token struct {
	kind  tokenKind
	text  string
	start int
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

// wordLength counts the letters, digits and underscores that the text begins with.
func wordLength(text string) (length int) {
	for length < len(text) && (isLetter(text[length]) || isDigit(text[length]) || text[length] == '_') {
		length++
	}
	return length
}

// tokenize never fails: what is no token is a symbol that no rule takes. The last token is the end.
func tokenize(source string) []token {
	tokens := make([]token, 0, 8)
	for rest := source; ; {
		rest = strings.TrimLeft(rest, " \t\r\n")
		kind, length := firstToken(rest)
		if tokens = append(tokens, token{kind, rest[:length], len(source) - len(rest)}); kind == end {
			return tokens
		}
		rest = rest[length:]
	}
}

func firstToken(text string) (kind tokenKind, length int) {
	switch {
	case text == "":
		return end, 0
	case isLetter(text[0]):
		return word, wordLength(text)
	case isDigit(text[0]):
		return digits, len(text) - len(strings.TrimLeft(text, "0123456789"))
	case text[0] == '#' && wordLength(text[1:]) > 0:
		return nameHolder, 1 + wordLength(text[1:])
	case text[0] == ':' && wordLength(text[1:]) > 0:
		return valueHolder, 1 + wordLength(text[1:])
	case strings.HasPrefix(text, "<>"), strings.HasPrefix(text, "<="), strings.HasPrefix(text, ">="):
		return symbol, 2
	default:
		_, size := utf8.DecodeRuneInString(text)
		return symbol, size
	}
}
