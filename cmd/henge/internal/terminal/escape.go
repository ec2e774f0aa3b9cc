// Package terminal prints stored data for people.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// Is reports whether a stream is a terminal.
func Is(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Escape spells out every character that a terminal would act on, line ends included. It writes them
// as JSON does, so JSON text keeps its meaning.
func Escape(text string) string { return escape(text, false) }

func escape(text string, keepLines bool) string {
	if !strings.ContainsFunc(text, acts) {
		return strings.ToValidUTF8(text, "\ufffd")
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case !acts(r), r == '\n' && keepLines:
			out.WriteRune(r)
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\r':
			out.WriteString(`\r`)
		case r == '\t':
			out.WriteString(`\t`)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}

// acts includes the controls that reorder the text after them.
func acts(r rune) bool {
	return unicode.IsControl(r) || r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
}

// Escaping returns a writer that escapes all but line feeds. No write may end within a character.
func Escaping(out io.Writer) io.Writer { return escaping{out} }

type escaping struct{ out io.Writer }

func (e escaping) Write(text []byte) (int, error) {
	if _, err := io.WriteString(e.out, escape(string(text), true)); err != nil {
		return 0, err
	}
	return len(text), nil
}
