// Package script splits text into lines of words, quoted as in a POSIX shell. It expands nothing.
package script

import (
	"fmt"
	"strings"
)

// Line is one command. Quotes, or a backslash at the end, can carry it over several lines of text.
type Line struct {
	// Number is where it starts, from 1.
	Number int
	Words  []string
}

const blanks = " \t"

// Split leaves out empty lines, and comments, which start with # where a word would.
func Split(text string) ([]Line, error) {
	var lines []Line
	rest := strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	for number := 1; rest != ""; {
		words, after, closed := cutLine(rest)
		if !closed {
			return nil, fmt.Errorf("line %d: a quote never closes", number)
		}
		if len(words) > 0 {
			lines = append(lines, Line{number, words})
		}
		number += strings.Count(rest[:len(rest)-len(after)], "\n")
		rest = after
	}
	return lines, nil
}

func cutLine(text string) (words []string, rest string, closed bool) {
	for rest = text; ; {
		switch rest = strings.TrimLeft(rest, blanks); {
		case strings.HasPrefix(rest, "\\\n"):
			rest = rest[2:]
		case rest == "", rest[0] == '\n', rest[0] == '#':
			_, rest, _ = strings.Cut(rest, "\n")
			return words, rest, true
		default:
			var word string
			if word, rest, closed = cutWord(rest); !closed {
				return nil, "", false
			}
			words = append(words, word)
		}
	}
}

func cutWord(text string) (word, rest string, closed bool) {
	var content []byte
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote == 0 && strings.IndexByte(blanks+"\n", c) >= 0:
			return string(content), text[i:], true
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		case c == '\\' && i+1 < len(text) && escapes(quote, text[i+1]):
			if i++; text[i] != '\n' {
				content = append(content, text[i])
			}
		default:
			content = append(content, c)
		}
	}
	return string(content), "", quote == 0
}

// escapes reports whether a backslash takes away the meaning of the next byte, within the quote.
func escapes(quote, next byte) bool {
	return quote == 0 || quote == '"' && strings.IndexByte("\"\\`$\n", next) >= 0
}
