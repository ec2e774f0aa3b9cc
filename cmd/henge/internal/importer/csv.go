package importer

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/hengedb/henge/cmd/henge/internal/cell"
	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/value"
)

// csvSource reads delimited text: CSV, TSV and their like.
type csvSource struct {
	file       *input
	options    *Options
	separators string

	// The rest is what the survey learns.
	header  header
	trim    bool
	columns []csvColumn
	// quotesMarkText is false for a file that quotes everything, where "5" is a number and "" is
	// no value.
	quotesMarkText bool
}

func (s *csvSource) typeOf(table *tabledef.Table, column csvColumn) (t value.Type, inferred bool) {
	if declared, _ := table.TypeOf(column.name); declared.Kind != value.Any {
		return declared, false
	}
	return value.Type{Kind: column.kind(s.quotesMarkText)}, true
}

// records yields the records below the header.
func (s *csvSource) records(stage Stage) iter.Seq2[rowfile.Record, error] {
	return func(yield func(rowfile.Record, error) bool) {
		width := s.header.width()
		for record, err := range rowfile.Records(s.file.read(stage), s.header.dialect) {
			if err == nil && record.Line <= s.header.Line {
				continue
			}
			if count := len(record.Cells); count < width || count > len(s.columns) {
				record.Err = cmp.Or(record.Err, s.wrongWidth(count, width))
			}
			for i, content := range record.Cells {
				if s.trim && !content.Quoted {
					record.Cells[i].Text = trim(content.Text)
				}
			}
			if !yield(record, err) {
				return
			}
		}
	}
}

func (s *csvSource) wrongWidth(count, width int) error {
	if count > width {
		return fmt.Errorf("the row has %d cells and the header has %d; put quotes around a value that contains %q", count, width, s.header.dialect.Separator)
	}
	return fmt.Errorf("the row has only %d of the header's %d cells", count, width)
}

func (s *csvSource) rows(table *tabledef.Table, stage Stage) iter.Seq2[entry, error] {
	types := make([]value.Type, len(s.columns))
	for i, column := range s.columns {
		types[i], _ = s.typeOf(table, column)
	}
	return func(yield func(entry, error) bool) {
		for record, err := range s.records(stage) {
			next := entry{Position: record.Position, err: record.Err}
			if err == nil && next.err == nil {
				next.row, next.err = s.row(record.Cells, types)
			}
			if !yield(next, err) {
				return
			}
		}
	}
}

func (s *csvSource) row(cells []rowfile.Cell, types []value.Type) (tabledef.Row, error) {
	row := make(tabledef.Row, len(cells))
	for i, content := range cells {
		name, t := s.columns[i].name, types[i]
		text := cell.Unguard(content.Text)
		if t.Kind != value.Text {
			text = trim(text)
		}
		holdsEmpty := content.Quoted && s.quotesMarkText && (t.Kind == value.Text || t.Kind == value.Blob)
		// A column of no type had values only in rows that lack a key.
		if t.Kind == value.Any || (text == "" || content.Blank()) && !holdsEmpty {
			continue
		}
		var err error
		if row[name], err = cell.Parse(t, text); err != nil {
			return nil, tabledef.InColumn(name, err)
		}
	}
	return row, nil
}
