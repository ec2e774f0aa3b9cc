package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hengedb/henge/cmd/henge/internal/cell"
	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
)

// The header is looked for among the file's first records, within its first bytes.
const (
	headerRecords = 50
	headerBytes   = 1 << 20
)

// header is a record that may name the columns, under one guess at the separator.
type header struct {
	rowfile.Record
	dialect rowfile.Dialect
	// names has an empty string for a column with no name.
	names []string
	// above counts the records before it.
	above int
}

// findHeader returns the record that names every key column. That settles both the separator and
// how much of a title comes first, with nothing guessed from the data.
func findHeader(file *input, separators string, noQuotes bool, key []string) (header, error) {
	var naming, others []header
	var firstFault error
	for _, separator := range []byte(separators) {
		records, err := leadingRecords(file, rowfile.Dialect{Separator: separator, NoQuotes: noQuotes})
		firstFault = cmp.Or(firstFault, err)
		for _, record := range records {
			record.respell(key)
		}
		others = append(others, records...)
		records = slices.DeleteFunc(records, func(h header) bool { return len(key) == 0 || len(h.lacks(key)) > 0 })
		if len(records) > 0 {
			// Details above the table may mention a key column, but they are narrower.
			naming = append(naming, slices.MaxFunc(records, byWidth))
		}
	}
	if len(naming) > 0 {
		found := slices.MinFunc(naming, func(a, b header) int { return cmp.Or(cmp.Compare(a.Line, b.Line), byWidth(b, a)) })
		return found, found.checkNames()
	}
	if len(others) == 0 {
		return header{}, cmp.Or(firstFault, errEmpty)
	}

	nearest := slices.MaxFunc(others, func(a, b header) int {
		return cmp.Or(cmp.Compare(len(b.lacks(key)), len(a.lacks(key))), byWidth(a, b))
	})
	switch {
	case firstFault != nil && len(nearest.lacks(key)) == len(key):
		return header{}, firstFault
	case len(key) == 0:
		return header{}, errNoKey(nearest.names)
	default:
		return header{}, fmt.Errorf("the file has no header that names the key column %s; %s has %s",
			tabledef.List(nearest.lacks(key)), nearest.Position, tabledef.List(nearest.names))
	}
}

// leadingRecords also returns any fault in the first record, which is usually the header.
func leadingRecords(file *input, dialect rowfile.Dialect) (records []header, firstFault error) {
	count := 0
	for record, err := range rowfile.Records(io.LimitReader(file.peek(), headerBytes), dialect) {
		holdsNUL := slices.ContainsFunc(record.Cells, func(c rowfile.Cell) bool { return strings.Contains(c.Text, "\x00") })
		switch {
		case err == nil && record.Err == nil && !holdsNUL:
			records = append(records, header{Record: record, dialect: dialect, names: columnNames(record), above: count})
		case count > 0:
		case err != nil:
			firstFault = err
		case holdsNUL || errors.Is(record.Err, rowfile.ErrNotUTF8):
			firstFault = fmt.Errorf("%s is not UTF-8 text; unpack the file if it is compressed, and save it as CSV in UTF-8", record.Position)
		default:
			firstFault = fmt.Errorf("%s: %w", record.Position, record.Err)
		}
		if count++; count == headerRecords {
			break
		}
	}
	return records, firstFault
}

func columnNames(record rowfile.Record) []string {
	names := make([]string, len(record.Cells))
	for i, c := range record.Cells {
		if !c.Quoted {
			c.Text = trim(c.Text)
		}
		names[i] = cell.Unguard(c.Text)
	}
	return names
}

// width leaves out the nameless columns at the end, which spreadsheets add.
func (h header) width() int {
	width := len(h.names)
	for width > 0 && h.names[width-1] == "" {
		width--
	}
	return width
}

func byWidth(a, b header) int { return cmp.Compare(a.width(), b.width()) }

func (h header) lacks(key []string) []string {
	return slices.DeleteFunc(slices.Clone(key), func(name string) bool { return slices.Contains(h.names, name) })
}

// respell gives a column the letter case of a known name, if the header has that name in no other way.
func (h header) respell(known []string) {
	for _, wanted := range h.lacks(known) {
		i := slices.IndexFunc(h.names, func(name string) bool { return strings.EqualFold(name, wanted) && !slices.Contains(known, name) })
		if i >= 0 {
			h.names[i] = wanted
		}
	}
}

// spaced reports whether a space follows every separator, which is then the file's style.
func (h header) spaced() bool {
	width := h.width()
	return width > 1 && !slices.ContainsFunc(h.Cells[1:width], func(c rowfile.Cell) bool { return !c.Indented })
}

func (h header) checkNames() error {
	seen := map[string]bool{}
	for _, name := range h.names {
		if name != "" && seen[name] {
			return fmt.Errorf("%s: the header names the column %.80q twice; rename one", h.Position, name)
		}
		seen[name] = true
	}
	return nil
}
