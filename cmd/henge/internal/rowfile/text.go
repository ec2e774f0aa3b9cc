// Package rowfile cuts a file into records, and knows the line on which each starts. It holds one
// record at a time, and no more of that than MaxRecordBytes, whatever the file contains.
//
// A fault that spoils one record is that record's Err. A fault after which the records can no longer
// be told apart ends the reading.
package rowfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hengedb/henge/pkg/limits"
)

// MaxRecordBytes leaves room for the largest row in its most wordy spelling.
const MaxRecordBytes = 12 * limits.RowBytes

// maxRunBytes is how far the end of a record is looked for, so that an endless one is refused.
const maxRunBytes = 4 * MaxRecordBytes

// ErrTooLarge is the fault of a record past MaxRecordBytes.
var ErrTooLarge = fmt.Errorf("the row is too large: a row holds at most %d bytes", limits.RowBytes)

// Position is where a record starts.
type Position struct {
	// File is empty unless the input has several.
	File string
	// Line counts from 1.
	Line int64
	// Item counts the elements of a JSON array from 1, since they may all share a line. It is 0 in
	// other files.
	Item int64
}

func (p Position) String() string {
	where := fmt.Sprintf("line %d", p.Line)
	if p.Item > 0 {
		where += fmt.Sprintf(" (item %d)", p.Item)
	}
	if p.File != "" {
		where = p.File + ", " + where
	}
	return where
}

// end stands for the byte after the last.
const end = -1

// text reads a file as UTF-8, one byte at a time. A line ends with LF, CRLF or CR.
type text struct {
	in *bufio.Reader
	// current is the byte that is being looked at, and line is its line.
	current int
	line    int64
	// run counts the bytes since the latest record began, on runLine.
	run     int
	runLine int64
	// err is why the file ended early, if it did.
	err error
}

func newText(file io.Reader) *text {
	t := &text{in: bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), 64<<10), line: 1, runLine: 1}
	t.advance()
	return t
}

func (t *text) advance() {
	if t.current == end {
		return
	}
	next, err := t.in.ReadByte()
	if t.run++; t.run > maxRunBytes {
		err = fmt.Errorf("line %d: the row that starts here is still going after %d MiB; look for a quote or a bracket that never closes", t.runLine, maxRunBytes>>20)
	}
	if t.current == '\n' || t.current == '\r' && next != '\n' {
		t.line++
	}
	t.current = int(next)
	if err != nil {
		t.current = end
		if !errors.Is(err, io.EOF) {
			t.err = err
		}
	}
}

func (t *text) atLineEnd() bool { return t.current == '\n' || t.current == '\r' || t.current == end }

func (t *text) skipBlanks() {
	for t.current == ' ' || t.current == '\t' || t.current == '\r' || t.current == '\n' {
		t.advance()
	}
}

// broken describes a fault that ends the reading, unless a failure to read is what caused it.
func (t *text) broken(format string, args ...any) error {
	if t.err != nil {
		return t.err
	}
	return fmt.Errorf(format, args...)
}

// buffer holds a record, and drops whatever is past the limit.
type buffer struct {
	bytes    []byte
	overflow bool
}

// reset begins a record at the current byte.
func (b *buffer) reset(t *text) {
	b.bytes, b.overflow = b.bytes[:0], false
	t.run, t.runLine = 0, t.line
}

// take moves the current byte into the buffer.
func (b *buffer) take(t *text) {
	if len(b.bytes) < MaxRecordBytes {
		b.bytes = append(b.bytes, byte(t.current))
	} else {
		b.overflow = true
	}
	t.advance()
}
