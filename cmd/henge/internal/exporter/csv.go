package exporter

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/hengedb/henge/cmd/henge/internal/cell"
	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
	"github.com/hengedb/henge/cmd/henge/internal/scratch"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

func writeCSV(ctx context.Context, file *lines, table *tabledef.Table, rows iter.Seq2[*hengev1.Row, error]) error {
	names := table.Declared()
	// The header must name every attribute, and only the rows know them. A second scan could
	// find new ones, so the rows of the first wait on disk.
	if table.GetOpen() {
		spool, err := scratch.New()
		if err != nil {
			return err
		}
		defer spool.Close()
		attributes, err := saveRows(spool, table, rows)
		if err != nil {
			return err
		}
		names, rows = append(names, attributes...), savedRows(ctx, spool)
	}

	for _, name := range names {
		file.pending = append(cell.AppendText(file.pending, name), ',')
	}
	file.pending[len(file.pending)-1] = '\n'
	for row, err := range tabledef.Rows(rows) {
		if err != nil {
			return err
		}
		for _, name := range names {
			file.pending = append(cell.Append(file.pending, row[name]), ',')
			delete(row, name)
		}
		if len(row) > 0 {
			return errors.New("the table gained a column during the export; run it again")
		}
		file.pending[len(file.pending)-1] = '\n'
		if err := file.flushIfFull(); err != nil {
			return err
		}
	}
	return nil
}

// saveRows returns the undeclared attributes that the rows have, by name.
func saveRows(spool io.Writer, table *tabledef.Table, rows iter.Seq2[*hengev1.Row, error]) ([]string, error) {
	attributes := map[string]bool{}
	buffered := bufio.NewWriterSize(spool, 64<<10)
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		for name := range row.GetColumns() {
			if !table.Declares(name) {
				attributes[name] = true
			}
		}
		if len(table.GetColumns())+len(attributes) > rowfile.MaxCells {
			return nil, fmt.Errorf("the rows have more than %d different columns, too many for CSV; export them as jsonl", rowfile.MaxCells)
		}
		if _, err := protodelim.MarshalTo(buffered, row); err != nil {
			return nil, err
		}
	}
	return slices.Sorted(maps.Keys(attributes)), buffered.Flush()
}

func savedRows(ctx context.Context, spool io.ReaderAt) iter.Seq2[*hengev1.Row, error] {
	return func(yield func(*hengev1.Row, error) bool) {
		buffered := bufio.NewReaderSize(io.NewSectionReader(spool, 0, math.MaxInt64), 64<<10)
		for {
			row := &hengev1.Row{}
			err := protodelim.UnmarshalOptions{MaxSize: -1}.UnmarshalFrom(buffered, row)
			if errors.Is(err, io.EOF) {
				return
			}
			if err = cmp.Or(err, ctx.Err()); !yield(row, err) || err != nil {
				return
			}
		}
	}
}
