package importer

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/hengedb/henge/cmd/henge/internal/cell"
	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
	"github.com/hengedb/henge/pkg/value"
)

// sample is a cell to show as evidence. Its line is 0 until there is one.
type sample struct {
	rowfile.Position
	text string
}

func (s *sample) offer(at rowfile.Position, text string) {
	if s.Line == 0 {
		*s = sample{at, strings.Clone(text[:min(len(text), 200)])}
	}
}

// csvColumn gathers what a whole file says about one column, so that all its cells get one type.
type csvColumn struct {
	name string
	// Cells by what they could be. A lookalike is text that a reader would take for a number.
	numbers, booleans, texts, lookalikes int64
	quotedEmpty                          bool

	firstText, firstQuotedLiteral, firstPadded sample
	// firstGrouped is a number like 1.737, whose point may mark thousands unless another of the column's cannot.
	firstGrouped, firstDecimalComma sample
	decimalPoint                    bool
}

var (
	numberLookalike = regexp.MustCompile(`^[-+$€£]?[.,]?\d[\d,.' ]*([%$€£]|[ °][\pL°/]{1,4})?$`)
	grouped         = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}$`)
	// decimalComma finds the lookalikes that only a writer of decimal commas would write.
	decimalComma = regexp.MustCompile(`^\D*(\d[\d.]*,(\d{1,2}|\d{4,})|0,\d{3}|\d{1,3}\.\d{3}[.,]\d{3})[^\d.,]*$`)
	yearLastDate = regexp.MustCompile(`^\d\d?[-./ ]\w+[-./ ]\d{2,4}\b`)
)

func (c *csvColumn) observe(at rowfile.Position, content rowfile.Cell) {
	if content.Blank() {
		c.quotedEmpty = c.quotedEmpty || content.Quoted
		return
	}
	text := content.Text
	if !content.Quoted {
		if text = trim(text); text != content.Text {
			c.firstPadded.offer(at, content.Text)
		}
	}
	switch cell.Infer(text) {
	case value.Text:
		c.texts++
		c.firstText.offer(at, text)
		if strings.ContainsAny(text[:min(len(text), 5)], "0123456789") && numberLookalike.MatchString(text) {
			if c.lookalikes++; c.firstDecimalComma.Line == 0 && decimalComma.MatchString(text) {
				c.firstDecimalComma.offer(at, text)
			}
		}
		return
	case value.Number:
		if c.numbers++; !c.decimalPoint && strings.Contains(text, ".") {
			c.firstGrouped.offer(at, text)
			c.decimalPoint = !grouped.MatchString(text)
		}
	default:
		c.booleans++
		c.firstText.offer(at, text)
	}
	if content.Quoted {
		c.firstQuotedLiteral.offer(at, text)
	}
}

// kind is the one kind that holds every cell unchanged. It is Any for a column with no values.
func (c *csvColumn) kind(quotesMarkText bool) value.Kind {
	switch {
	case c.texts > 0, c.numbers > 0 && c.booleans > 0, quotesMarkText && c.firstQuotedLiteral.Line > 0:
		return value.Text
	case c.numbers > 0:
		return value.Number
	case c.booleans > 0:
		return value.Boolean
	case quotesMarkText && c.quotedEmpty:
		return value.Text
	default:
		return value.Any
	}
}

// whyText explains a text column that looks like numbers. It is empty for any other.
func (c *csvColumn) whyText() string {
	switch {
	case 2*(c.numbers+c.lookalikes) < c.numbers+c.booleans+c.texts, c.numbers+c.lookalikes == 0:
		return ""
	case c.firstText.Line > 0:
		return fmt.Sprintf("column %.80q is text, not number, because %s has %.40q", c.name, c.firstText.Position, c.firstText.text)
	default:
		return fmt.Sprintf("column %.80q is text, not number, because %s has %.40q in quotes", c.name, c.firstQuotedLiteral.Position, c.firstQuotedLiteral.text)
	}
}

func trim(text string) string { return strings.Trim(text, " \t") }
