// Package exporter writes a table's rows as a file that the importer reads back.
package exporter

import (
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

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
	DynamoDB  Format = "dynamodb"
)

// Options says what to export and how.
type Options struct {
	Keyspace, Table string
	// Index and WholeRows are as in a scan.
	Index       string
	WholeRows   bool
	Format      Format
	Gzip        bool
	Consistency hengev1.Consistency
	// OnNote may be nil. It is told what the format could not hold as it is.
	OnNote func(note string)
}

func (o *Options) note(format string, args ...any) {
	if o.OnNote != nil {
		o.OnNote(fmt.Sprintf(format, args...))
	}
}

// Run writes every row of a table, a view or an index, in token order. Unless it is gzipped, each write to
// out ends with a whole line. After any error but ErrUnfit, what has been written is incomplete.
func Run(ctx context.Context, db Database, out io.Writer, options Options) error {
	if !slices.Contains([]Format{JSONLines, CSV, Typed, DynamoDB}, options.Format) {
		return fmt.Errorf("%.40q is not a format; use jsonl, csv, typed or dynamodb", options.Format)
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
	if options.Gzip {
		file.packed = gzip.NewWriter(out)
		file.out = file.packed
	}
	switch options.Format {
	case DynamoDB:
		err = writeItems(file, table, rows, &options)
	case CSV:
		err = writeCSV(ctx, file, table, rows)
	case Typed:
		if file.pending, err = rowjson.AppendHeader(nil, table.Table); err == nil {
			err = writeJSON(file, rowjson.Typed, table, rows)
		}
	default:
		err = writeJSON(file, rowjson.Plain, table, rows)
	}
	// After a failure gzip's trailer is left off, so that no reader takes the file for whole.
	if err != nil && !errors.Is(err, ErrUnfit) {
		return err
	}
	return cmp.Or(file.finish(), err)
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
	// packed is out, if that compresses.
	packed *gzip.Writer
}

func (l *lines) finish() error {
	if err := l.flush(); err != nil || l.packed == nil {
		return err
	}
	return l.packed.Close()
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
