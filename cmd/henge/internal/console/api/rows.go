package api

import (
	"context"
	"slices"
	"strings"

	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/value"
)

// What a page shows. The item itself has the rest.
const pageRows, pageColumns, cellBytes = 100, 100, 300

// page is some rows for a grid.
type page struct {
	Columns []column `json:"columns"`
	// MoreColumns is set if some were left out.
	MoreColumns bool       `json:"moreColumns"`
	Rows        []shownRow `json:"rows"`
	Next        string     `json:"next"`
	Warnings    []string   `json:"warnings,omitempty"`
	// Keyspace is set by CQL's USE.
	Keyspace string `json:"keyspace,omitempty"`
}

type shownRow struct {
	// Key opens the item. It is typed JSON, or empty if the row is no item.
	Key string `json:"key"`
	// Cells follows the page's columns, with nil for no value.
	Cells []*shownCell `json:"cells"`
}

type shownCell struct {
	Text string `json:"text"`
	// Kind is "text", "number" or "other".
	Kind string `json:"kind"`
}

type rowsQuery struct {
	search
	Columns []string
	Token   string
}

func rows(ctx context.Context, c *Call, in rowsQuery) (*page, error) {
	s, err := in.resolve(ctx, c)
	if err != nil {
		return nil, err
	}
	asked := in.Columns
	if len(asked) > 0 {
		asked = withKey(s.base, asked)
	}
	found, next, err := s.readPage(c.metered(ctx), c.DB, asked, pageRows, in.Token)
	if err != nil {
		return nil, err
	}
	read, err := convertRows(found)

	names := slices.Clone(asked)
	if len(asked) == 0 && s.seen == s.base {
		names = withKey(s.seen, s.seen.Declared())
	}
	p := &page{Next: next}
	for _, name := range names {
		p.addColumn(s.seen, name)
	}
	for _, row := range read {
		for _, name := range s.seen.Names(row) {
			p.addColumn(s.seen, name)
		}
	}
	return p.fill(read, s.base), err
}

// withKey puts the key's columns before the others.
func withKey(table *tabledef.Table, names []string) []string {
	return slices.Concat(table.Key, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(table.Key, name) }))
}

func convertRows(found []*hengev1.Row) (_ []tabledef.Row, err error) {
	converted := make([]tabledef.Row, len(found))
	for i := 0; i < len(found) && err == nil; i++ {
		converted[i], err = tabledef.RowFromProto(found[i])
	}
	return converted, err
}

func (p *page) addColumn(table *tabledef.Table, name string) {
	next := column{Name: name, Key: slices.Contains(table.Key, name)}
	if t, _ := table.TypeOf(name); table.Declares(name) {
		next.Type = t.String()
	}
	p.add(next)
}

func (p *page) add(next column) {
	if slices.Contains(p.Columns, next) {
		return
	}
	if p.MoreColumns = len(p.Columns) == pageColumns; !p.MoreColumns {
		p.Columns = append(p.Columns, next)
	}
}

// fill takes the table whose items the rows are, or nil.
func (p *page) fill(read []tabledef.Row, table *tabledef.Table) *page {
	p.Columns, p.Rows = append([]column{}, p.Columns...), make([]shownRow, len(read))
	for i, row := range read {
		if table != nil && hasKey(table, row) {
			p.Rows[i].Key = string(rowjson.Typed.AppendRow(nil, row, table.Key))
		}
		p.Rows[i].Cells = make([]*shownCell, len(p.Columns))
		for n, column := range p.Columns {
			if v, present := row[column.Name]; present {
				p.Rows[i].Cells[n] = show(v)
			}
		}
	}
	return p
}

// hasKey is false of a partition that has only static columns.
func hasKey(table *tabledef.Table, row tabledef.Row) bool {
	return !slices.ContainsFunc(table.Key, func(name string) bool { return row[name] == nil })
}

func show(v value.Value) *shownCell {
	shown := &shownCell{rowjson.Text(v), "other"}
	if len(shown.Text) > cellBytes {
		shown.Text = strings.ToValidUTF8(shown.Text[:cellBytes], "") + "…"
	}
	switch {
	case v.Kind() == value.Text:
		shown.Kind = "text"
	case v.Kind().Numeric():
		shown.Kind = "number"
	}
	return shown
}
