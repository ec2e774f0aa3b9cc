package importer

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/hengedb/henge/cmd/henge/internal/cell"
	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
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

func (s *csvSource) survey(table *tabledef.Table) (columns []*hengev1.Column, err error) {
	if s.header, err = findHeader(s.file, s.separators, s.options.NoQuotes, table.Key); err != nil {
		return nil, err
	}
	if s.header.above > 0 {
		s.options.note("the header is on %s; what is above it was skipped", s.header.Position)
	}
	s.trim = s.options.Trim || s.header.spaced()
	s.columns = make([]csvColumn, len(s.header.names))
	for i, name := range s.header.names {
		s.columns[i].name = name
		if _, err := table.TypeOf(name); name != "" && err != nil {
			return nil, fmt.Errorf("%s: %w", s.header.Position, err)
		}
	}
	if err := s.observe(table); err != nil {
		return nil, err
	}

	for _, column := range s.columns {
		if column.name != "" {
			s.explain(table, column)
			columns = append(columns, &hengev1.Column{Name: column.name, Type: column.kind(s.quotesMarkText).String()})
		}
	}
	return columns, nil
}

// observe reads the rows for evidence. One that will be rejected for its shape has no say.
func (s *csvSource) observe(table *tabledef.Table) error {
	needlessQuotes := func(c rowfile.Cell) bool { return c.Quoted && !cell.NeedsQuotes(c.Text) }
	someBare, someNeedless := false, slices.ContainsFunc(s.header.Cells, needlessQuotes)
	var partitionKey []int
	for _, name := range table.GetPartitionKey() {
		partitionKey = append(partitionKey, slices.Index(s.header.names, name))
	}

	for record, err := range s.records(Checking) {
		if err != nil {
			return err
		}
		if record.Err != nil || slices.ContainsFunc(partitionKey, func(i int) bool { return record.Cells[i].Blank() }) {
			continue
		}
		for i, content := range record.Cells {
			if s.columns[i].name == "" && !content.Blank() {
				return fmt.Errorf("%s has a value in column %d, which has no name; name it in the header on %s", record.Position, i+1, s.header.Position)
			}
			s.columns[i].observe(record.Position, content)
			someBare = someBare || !content.Quoted && !content.Blank()
			someNeedless = someNeedless || needlessQuotes(content)
		}
	}
	s.quotesMarkText = someBare || !someNeedless
	return nil
}

// explain notes what the user may not expect of a column.
func (s *csvSource) explain(table *tabledef.Table, column csvColumn) {
	if len(table.GetColumns()) > 0 && !table.Declares(column.name) {
		s.options.note("table %s does not declare the column %.80q, so it is stored as an undeclared attribute", table.GetName(), column.name)
	}
	t, inferred := s.typeOf(table, column)
	if t.Kind != value.Text {
		return
	}
	if why := column.whyText(); inferred && why != "" {
		s.options.note("%s", why)
	}
	if padded := column.firstPadded; padded.Line > 0 {
		s.options.note("column %.80q keeps the spaces around its values, such as %s on %s; --trim removes them", column.name, padded.text, padded.Position)
	}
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

func (s *csvSource) rows(table *tabledef.Table) iter.Seq2[entry, error] {
	types := make([]value.Type, len(s.columns))
	for i, column := range s.columns {
		types[i], _ = s.typeOf(table, column)
	}
	return func(yield func(entry, error) bool) {
		for record, err := range s.records(Writing) {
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
		if t.Kind == value.Any || text == "" && !holdsEmpty {
			continue
		}
		var err error
		if row[name], err = cell.Parse(t, text); err != nil {
			return nil, tabledef.InColumn(name, err)
		}
	}
	return row, nil
}
