package commands

import (
	"fmt"
	"iter"
	"maps"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/cmd/henge/internal/terminal"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// rowFlags says how to show rows.
type rowFlags struct {
	columns []string
	typed   bool
}

func (v *rowFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&v.columns, "columns", nil, "the `columns` to show (default all)")
	cmd.Flags().BoolVar(&v.typed, "typed", false, "print JSON that names the kind of every value")
}

func jsonForm(typed bool) rowjson.Form {
	if typed {
		return rowjson.Typed
	}
	return rowjson.Plain
}

func (v *rowFlags) names(table *tabledef.Table, row tabledef.Row) []string {
	if len(v.columns) > 0 {
		return v.columns
	}
	return table.Names(row)
}

// printRow shows one column on each line.
func (v *rowFlags) printRow(c *call, table *tabledef.Table, row tabledef.Row) error {
	if c.JSON || v.typed {
		return v.printPage(c, table, []tabledef.Row{row})
	}
	var grid [][]string
	for _, name := range v.names(table, row) {
		grid = append(grid, []string{name, show(row, name)})
	}
	return terminal.WriteGrid(c.out, grid)
}

// printPage shows one row on each line.
func (v *rowFlags) printPage(c *call, table *tabledef.Table, page []tabledef.Row) error {
	if len(page) == 0 {
		return nil
	}
	if c.JSON || v.typed {
		var lines []byte
		for _, row := range page {
			lines = jsonForm(v.typed).AppendRow(lines, row, v.names(table, row))
		}
		_, err := terminal.Escaping(c.out).Write(lines)
		return err
	}

	union := tabledef.Row{}
	for _, row := range page {
		maps.Copy(union, row)
	}
	grid := [][]string{v.names(table, union)}
	for _, row := range page {
		cells := make([]string, len(grid[0]))
		for i, name := range grid[0] {
			cells[i] = show(row, name)
		}
		grid = append(grid, cells)
	}
	return terminal.WriteGrid(c.out, grid)
}

func show(row tabledef.Row, name string) string {
	if v, present := row[name]; present {
		return rowjson.Text(v)
	}
	return ""
}

// listFlags adds what query and scan share.
type listFlags struct {
	rowFlags
	indexFlags
	filter optionalFlag
	limit  uint32
	// seen is the table as the read sees it, once resolve has been called.
	seen *tabledef.Table
}

func (l *listFlags) register(cmd *cobra.Command) {
	l.rowFlags.register(cmd)
	l.indexFlags.register(cmd)
	cmd.Flags().Var(&l.filter, "filter", "keep the rows that meet a `condition`, such as \"rating >= 8 AND genre = 'Drama'\"")
	cmd.Flags().Uint32Var(&l.limit, "limit", 0, "the most rows to show (default all)")
}

// resolve asks for every column, since a filter may name one that the index does not hold.
func (l *listFlags) resolve(c *call, table *tabledef.Table) (err error) {
	l.seen, err = table.Seen(c.ctx, c.client.Schema(), l.index, true)
	return err
}

// Rows are held back until they fill a page, whose columns are then aligned under one heading.
const (
	pageRows  = 1000
	pageBytes = 1 << 20
)

func (l *listFlags) printRows(c *call, rows iter.Seq2[*hengev1.Row, error]) error {
	var page []tabledef.Row
	var count int64
	size := 0
	for row, err := range tabledef.Rows(rows) {
		if err != nil {
			return err
		}
		page = append(page, row)
		for name, v := range row {
			size += len(name) + len(v)
		}
		if count++; count == int64(l.limit) {
			break
		}
		if len(page) == pageRows || size >= pageBytes {
			if err := l.printPage(c, l.seen, page); err != nil {
				return err
			}
			page, size = page[:0], 0
		}
	}
	if err := l.printPage(c, l.seen, page); err != nil {
		return err
	}
	if !c.JSON && !l.typed {
		fmt.Fprintf(c.errOut, "(%s)\n", countRows(count))
	}
	return nil
}
