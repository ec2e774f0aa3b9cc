package importer

import (
	"fmt"
	"slices"

	"github.com/hengedb/henge/cmd/henge/internal/cell"
	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/value"
)

func (s *csvSource) survey(table *tabledef.Table) (columns []*hengev1.Column, err error) {
	if s.header, err = findHeader(s.file, s.separators, s.options.NoQuotes, table.Key); err != nil {
		return nil, err
	}
	if s.header.above > 0 {
		s.options.note("the header is on %s; what is above it was skipped", s.header.Position)
	}
	s.header.respell(table.Declared())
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
	if err := s.checkPoints(table); err != nil {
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
	lacksKey := s.lacksKey(table)

	for record, err := range s.records(Checking) {
		if err != nil {
			return err
		}
		if record.Err != nil || lacksKey(record.Cells) {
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

// checkPoints refuses a file in which 1.737 may mean 1737. Where people write decimal commas, commas do not separate cells.
func (s *csvSource) checkPoints(table *tabledef.Table) error {
	witness := slices.IndexFunc(s.columns, func(c csvColumn) bool { return c.firstDecimalComma.Line > 0 })
	if witness < 0 || s.header.dialect.Separator == ',' {
		return nil
	}
	for _, column := range s.columns {
		if t, _ := s.typeOf(table, column); t.Kind.Numeric() && column.firstGrouped.Line > 0 && !column.decimalPoint {
			doubtful, comma := column.firstGrouped, s.columns[witness].firstDecimalComma
			return fmt.Errorf("%s has %q in column %.80q, whose point may mark thousands, since %s has %.40q; save the file without thousands separators, or with commas between its cells",
				doubtful.Position, doubtful.text, column.name, comma.Position, comma.text)
		}
	}
	return nil
}

// lacksKey returns a test for rows that are certain to be rejected, such as a row of totals.
func (s *csvSource) lacksKey(table *tabledef.Table) func([]rowfile.Cell) bool {
	var places []int
	for _, name := range table.Key {
		places = append(places, slices.Index(s.header.names, name))
	}
	partition, sort := places[:len(table.GetPartitionKey())], places[len(table.GetPartitionKey()):]
	if hasStatic(table) {
		sort = nil
	}
	return func(cells []rowfile.Cell) bool {
		return slices.ContainsFunc(partition, func(i int) bool { return cells[i].Blank() }) ||
			slices.ContainsFunc(sort, func(i int) bool { return cells[i].Blank() && !cells[i].Quoted })
	}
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
	if first := column.firstText; inferred && slices.Contains(table.Sort(), column.name) && yearLastDate.MatchString(first.text) {
		s.options.note("column %.80q is text, so dates like %.40q on %s will not sort by time; write them like 2006-01-02", column.name, first.text, first.Position)
	}
	if padded := column.firstPadded; padded.Line > 0 {
		s.options.note("column %.80q keeps the spaces around its values, such as %.40q on %s; --trim removes them", column.name, padded.text, padded.Position)
	}
}
