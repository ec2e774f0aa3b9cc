package syntax

import "strings"

// Redact returns about so many bytes of a statement, with a question mark for each literal, and without its comments.
// It must have parsed: otherwise a word of it may be a value that lacks its quotes.
func Redact(source string, most int) string {
	var out strings.Builder
	for passed := 0; out.Len() < most; {
		t := scan(source, passed)
		if t.kind == end || t.kind == unreadable {
			break
		}
		if passed > 0 && t.start > passed {
			out.WriteByte(' ')
		}
		if passed = t.stop; t.kind == literal {
			out.WriteByte('?')
		} else {
			out.WriteString(source[t.start:min(t.stop, t.start+most)])
		}
	}
	return out.String()
}
