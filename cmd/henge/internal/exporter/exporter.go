// Package exporter writes a table's rows as a file that the importer reads back.
package exporter

import (
	"context"
	"fmt"
	"io"
	"iter"

	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// Database is the part of a client that an export needs.
type Database interface {
	Schema() hengev1.SchemaServiceClient
	Scan(context.Context, *hengev1.ScanRequest) iter.Seq2[*hengev1.Row, error]
}

// Format is a kind of file.
type Format string

// The formats.
const (
	JSONLines Format = "jsonl"
	CSV       Format = "csv"
	Typed     Format = "typed"
)

// Options says what to export and how.
type Options struct {
	Keyspace, Table string
	// Index and WholeRows are as in a scan.
	Index       string
	WholeRows   bool
	Format      Format
	Consistency hengev1.Consistency
}

// Run writes every row of a table, a view or an index, in token order. Each write to out ends with a whole line. After
// an error, what has been written is incomplete.
func Run(ctx context.Context, db Database, out io.Writer, options Options) error {
	if options.Format != JSONLines && options.Format != CSV && options.Format != Typed {
		return fmt.Errorf("%.40q is not a format; use jsonl, csv or typed", options.Format)
	}
	table, err := tabledef.Describe(ctx, db.Schema(), options.Keyspace, options.Table)
	if err == nil {
		table, err = table.Seen(ctx, db.Schema(), options.Index, options.WholeRows)
	}
	if err != nil {
		return err
	}
	rows := db.Scan(ctx, &hengev1.ScanRequest{
		Keyspace: options.Keyspace, Table: options.Table, Index: options.Index, WholeRows: options.WholeRows, Consistency: options.Consistency,
	})

	file := &lines{out: out}
	switch options.Format {
	case CSV:
		err = writeCSV(ctx, file, table, rows)
	case Typed:
		if file.pending, err = rowjson.AppendHeader(nil, table.Table); err == nil {
			err = writeJSON(file, rowjson.Typed, table, rows)
		}
	default:
		err = writeJSON(file, rowjson.Plain, table, rows)
	}
	if err != nil {
		return err
	}
	return file.flush()
}

func writeJSON(file *lines, form rowjson.Form, table *tabledef.Table, rows iter.Seq2[*hengev1.Row, error]) error {
	for row, err := range tabledef.Rows(rows) {
		if err != nil {
			return err
		}
		file.pending = form.AppendRow(file.pending, row, table.Names(row))
		if err := file.flushIfFull(); err != nil {
			return err
		}
	}
	return nil
}

// lines gathers whole lines into large writes.
type lines struct {
	out     io.Writer
	pending []byte
}

func (l *lines) flushIfFull() error {
	if len(l.pending) < 64<<10 {
		return nil
	}
	return l.flush()
}

func (l *lines) flush() error {
	_, err := l.out.Write(l.pending)
	l.pending = l.pending[:0]
	return err
}
