package partiql

import (
	"slices"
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

// tokenize stops at what is no token, and gives that as a symbol which no rule takes. The last token is the end.
func tokenize(source string) (tokens []token) {
	for rest := afterGap(source); rest != ""; {
		kind, length := firstToken(rest)
		next := token{kind, rest[:length], len(source) - len(rest)}
		switch kind {
		case end:
			_, size := utf8.DecodeRuneInString(rest)
			next.kind, next.text, length = symbol, rest[:size], len(rest)
		case quotedName, text:
			next.text = strings.ReplaceAll(rest[1:length-1], rest[:1]+rest[:1], rest[:1])
		}
		tokens, rest = append(tokens, next), afterGap(rest[length:])
	}
	return append(tokens, token{end, "", len(source)})
}

// afterGap skips spaces and comments.
func afterGap(rest string) string {
	for {
		switch rest = strings.TrimLeft(rest, " \t\r\n\f"); {
		case strings.HasPrefix(rest, "--"):
			_, rest, _ = strings.Cut(rest, "\n")
		case strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/"):
			_, rest, _ = strings.Cut(rest[2:], "*/")
		default:
			return rest
		}
	}
}

const (
	digits  = "0123456789"
	letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_$"
)

var pairs = []string{"<<", ">>", "<>", "<=", ">=", "!="}

// firstToken takes some text, and returns the end if that begins with no token.
func firstToken(rest string) (kind tokenKind, length int) {
	switch {
	case strings.Contains(letters, rest[:1]):
		return word, runOf(letters+digits, rest)
	case rest[0] == '"' && quotedLength(rest) > len(`""`):
		return quotedName, quotedLength(rest)
	case rest[0] == '\'' && quotedLength(rest) > 0:
		return text, quotedLength(rest)
	case runOf(digits, strings.TrimPrefix(rest, ".")) > 0:
		return number, numberLength(rest)
	case slices.Contains(pairs, rest[:min(2, len(rest))]):
		return symbol, 2
	case strings.Contains("-+*=<>()[]{},.:;?", rest[:1]):
		return symbol, 1
	default:
		return end, 0
	}
}

// runOf counts the characters of a set that some text begins with.
func runOf(set, rest string) int { return len(rest) - len(strings.TrimLeft(rest, set)) }

// quotedLength is 0 unless the quote that the text begins with is closed. Within, two stand for one.
func quotedLength(rest string) int {
	for i := 1; i < len(rest); i++ {
		if rest[i] != rest[0] {
			continue
		}
		if i++; i == len(rest) || rest[i] != rest[0] {
			return i
		}
	}
	return 0
}

func numberLength(rest string) int {
	length := runOf(digits, rest)
	if strings.HasPrefix(rest[length:], ".") {
		length += 1 + runOf(digits, rest[length+1:])
	}
	if runOf("eE", rest[length:]) == 1 {
		exponent := length + 1 + min(runOf("+-", rest[length+1:]), 1)
		if count := runOf(digits, rest[exponent:]); count > 0 {
			return exponent + count
		}
	}
	return length
}
