package terminal

import (
	"io"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

// maxPadding keeps one long cell from stretching its whole column. The cell is still shown in full.
const maxPadding = 60

// WriteGrid prints rows of cells, escaped, in aligned columns. Unlike text/tabwriter, it allows for
// characters that are two columns wide, or none.
func WriteGrid(out io.Writer, rows [][]string) error {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], width(Escape(cell)))
		}
	}

	var text strings.Builder
	for _, row := range rows {
		padding := 0
		for i, cell := range row {
			if cell = Escape(cell); cell != "" {
				text.WriteString(strings.Repeat(" ", padding))
				text.WriteString(cell)
				padding = 0
			}
			padding += widths[i] - width(cell) + 2
		}
		text.WriteByte('\n')
	}
	_, err := io.WriteString(out, text.String())
	return err
}

func width(cell string) int {
	total, state := 0, -1
	for cell != "" && total < maxPadding {
		var columns int
		_, cell, columns, state = uniseg.FirstGraphemeClusterInString(cell, state)
		total += columns
	}
	return min(total, maxPadding)
}

// WithoutEmptyColumns drops those that have only a heading.
func WithoutEmptyColumns(grid [][]string) [][]string {
	for column := len(grid[0]) - 1; column >= 0; column-- {
		if slices.ContainsFunc(grid[1:], func(row []string) bool { return row[column] != "" }) {
			continue
		}
		for i, row := range grid {
			grid[i] = slices.Delete(row, column, column+1)
		}
	}
	return grid
}
