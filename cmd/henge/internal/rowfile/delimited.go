package rowfile

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxCells bounds a record's width. It is also the widest that spreadsheets go.
const MaxCells = 16384

// Dialect is how a file of delimited text is written.
type Dialect struct {
	Separator byte
	// NoQuotes makes the quotation mark an ordinary character.
	NoQuotes bool
}

// Cell is one field of a record.
type Cell struct {
	Text   string
	Quoted bool
	// Indented means that a space came first. If the cell is quoted, the space is not in Text.
	Indented bool
}

// Blank reports whether the cell has nothing in it but, outside quotes, spaces.
func (c Cell) Blank() bool {
	return c.Text == "" || !c.Quoted && strings.Trim(c.Text, " \t") == ""
}

// Record is one row of delimited text.
type Record struct {
	Position
	Cells []Cell
	Err   error
}

// Records reads delimited text as RFC 4180 has it, and skips records whose cells are all blank.
// encoding/csv will not do: it rewrites CRLF inside a cell, does not say which cells were quoted,
// and holds all that follows an unclosed quote.
func Records(file io.Reader, dialect Dialect) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		r := &recordReader{text: newText(file), Dialect: dialect}
		for r.current != end {
			record, err := r.read()
			if err != nil {
				yield(Record{}, err)
				return
			}
			filled := record.Err != nil || slices.ContainsFunc(record.Cells, func(c Cell) bool { return !c.Blank() })
			if r.err == nil && filled && !yield(record, nil) {
				return
			}
		}
		if r.err != nil {
			yield(Record{}, r.err)
		}
	}
}

type recordReader struct {
	*text
	Dialect
	// content holds the text of all the record's cells, one after another.
	content buffer
	// width is that of the previous record, which the next is likely to share.
	width int
}

func (r *recordReader) read() (Record, error) {
	record := Record{Position: Position{Line: r.line}, Cells: make([]Cell, 0, r.width)}
	r.content.reset(r.text)
	for ; ; r.advance() {
		cell, err := r.readCell(&record)
		switch {
		case err != nil:
			return record, err
		case r.content.overflow:
			record.Err = ErrTooLarge
		case len(record.Cells) == MaxCells:
			record.Err = errTooWide
		case !utf8.ValidString(cell.Text):
			record.Err = ErrNotUTF8
		default:
			record.Cells = append(record.Cells, cell)
		}
		if r.atLineEnd() {
			break
		}
	}
	for r.current == '\r' || r.current == '\n' {
		r.advance()
	}
	r.width = len(record.Cells)
	return record, nil
}

// ErrNotUTF8 is the fault of a record in some other encoding.
var ErrNotUTF8 = errors.New("the text is not UTF-8; save the file as UTF-8")

var errTooWide = fmt.Errorf("the row has more than %d cells", MaxCells)

// readCell stops at the separator or line end that follows the cell.
func (r *recordReader) readCell(record *Record) (Cell, error) {
	cell := Cell{Indented: r.current == ' '}
	start := len(r.content.bytes)
	for r.current == ' ' {
		r.content.take(r.text)
	}
	if cell.Quoted = r.current == '"' && !r.NoQuotes; cell.Quoted {
		r.content.bytes = r.content.bytes[:start]
		opened := r.line
		if !r.takeQuoted() {
			return cell, r.broken("line %d: a quote opens here and never closes; close it, or pass --no-quotes if quotes are ordinary characters", opened)
		}
		for r.current == ' ' {
			r.advance()
		}
		if !r.atCellEnd() {
			if r.line != opened {
				return cell, r.broken("line %d: a quote opens here, and the next quote, on line %d, is in the middle of a cell; close it, or pass --no-quotes if quotes are ordinary characters", opened, r.line)
			}
			record.Err = errTextAfterQuote
		}
	}
	for !r.atCellEnd() {
		r.content.take(r.text)
	}
	cell.Text = string(r.content.bytes[start:])
	return cell, nil
}

var errTextAfterQuote = errors.New("a cell goes on after its closing quote; double each quote inside it, or pass --no-quotes if quotes are ordinary characters")

func (r *recordReader) atCellEnd() bool { return r.current == int(r.Separator) || r.atLineEnd() }

// takeQuoted reports whether it found the closing quote.
func (r *recordReader) takeQuoted() bool {
	for r.advance(); r.current != end; r.content.take(r.text) {
		if r.current == '"' {
			if r.advance(); r.current != '"' {
				return true
			}
		}
	}
	return false
}
