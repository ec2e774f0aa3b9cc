package cell

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. Text that
// already has apostrophes before such a start gets one more, so that taking one off is exact, and
// other text that starts with an apostrophe, such as '71, is left alone in both directions.

// formulaStarts includes the full-width forms, which spreadsheets in some locales accept.
const formulaStarts = "=+-@＝＋－＠"

func guard(text string) string {
	if startsFormula(text) {
		return "'" + text
	}
	return text
}

// Unguard removes the apostrophe that kept a cell from being a formula, if there is one.
func Unguard(text string) string {
	if strings.HasPrefix(text, "'") && startsFormula(text) {
		return text[1:]
	}
	return text
}

func startsFormula(text string) bool {
	text = strings.TrimLeft(text, "'")
	if text != "" && strings.IndexByte("\t\r\n", text[0]) >= 0 {
		return true
	}
	// Spreadsheets may drop leading blanks and control characters before they look.
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	}))
	return strings.ContainsRune(formulaStarts, first)
}
