// Package importer loads a file of rows into a table, in bounded memory.
//
// It reads the file twice. The first reading writes nothing: it finds any fault that spoils the whole
// file, and gives each column one type. The second writes the rows.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
	"github.com/hengedb/henge/cmd/henge/internal/s3export"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// Database is the part of a client that an import needs.
type Database interface {
	Schema() hengev1.SchemaServiceClient
	Put(context.Context, *hengev1.PutRequest) (*hengev1.Row, error)
	Update(context.Context, *hengev1.UpdateRequest) (*hengev1.Row, error)
}

// Options says what to import and how.
type Options struct {
	Keyspace, Table string
	// Key, Sort and Mode define a missing table. For one that exists, they must match it or be unset.
	Key, Sort []string
	Mode      hengev1.Mode

	// Format may be empty: then FileName's extension decides, or else the content.
	Format   Format
	FileName string
	// Trim and NoQuotes are for delimited text. Trim removes the spaces around unquoted cells.
	Trim, NoQuotes bool

	// LastWins makes a row replace an earlier one with its key, where it would be rejected.
	LastWins    bool
	Consistency hengev1.Consistency

	// The callbacks may be nil. They are called one at a time, and rejections come in file order.
	// The total is negative while it is unknown.
	OnProgress  func(stage Stage, doneBytes, totalBytes int64)
	OnNote      func(note string)
	OnRejection func(at rowfile.Position, cause error)
}

func (o *Options) note(format string, args ...any) {
	if o.OnNote != nil {
		o.OnNote(fmt.Sprintf(format, args...))
	}
}

// Stage is one of the two readings of the file.
type Stage string

// The stages, in order.
const (
	Checking Stage = "checking"
	Writing  Stage = "writing"
)

// Result is what an import did.
type Result struct {
	// Created is the table, if the import made it.
	Created *hengev1.Table
	// Written counts acknowledged rows. Replaced counts those among them that repeated a key.
	Written, Replaced int64
	// Rejected counts the other rows. Duplicates counts those among them that repeated a key.
	Rejected, Duplicates int64
}

// Run imports a file. A rejected row is not an error. The result holds even when there is one.
//
// The file may be gzipped. One that cannot seek is copied to a temporary file as it is first read.
func Run(ctx context.Context, db Database, file io.Reader, options Options) (Result, error) {
	table, err := existingTable(ctx, db, &options)
	if err != nil {
		return Result{}, err
	}
	in, err := openInput(ctx, file, options.OnProgress)
	if err != nil {
		return Result{}, err
	}
	defer in.close()
	rows, saved, err := openSource(in, &options)
	if err != nil {
		return Result{}, err
	}
	return importRows(ctx, db, table, rows, saved, options)
}

// RunExport is Run for a directory that is, or holds, one of DynamoDB's exports to S3.
func RunExport(ctx context.Context, db Database, directory string, options Options) (Result, error) {
	if options.Format != "" && options.Format != DynamoDB {
		return Result{}, fmt.Errorf("%s is a directory; import its files one at a time, or leave out --format if it is a DynamoDB export", directory)
	}
	files, err := s3export.DataFiles(directory)
	if err != nil {
		return Result{}, err
	}
	table, err := existingTable(ctx, db, &options)
	if err != nil {
		return Result{}, err
	}
	export := &exportFiles{ctx: ctx, files: files, onProgress: options.OnProgress}
	return importRows(ctx, db, table, newDynamoSource(export.documents, &options), nil, options)
}

// importRows creates the table if that is nil.
func importRows(ctx context.Context, db Database, table *tabledef.Table, rows source, saved *hengev1.Table, options Options) (result Result, err error) {
	var late []*hengev1.Column
	if table != nil {
		if _, err = rows.survey(table); errors.Is(err, errEmpty) {
			options.note("%v", err)
			return result, nil
		}
	} else {
		var definition *hengev1.Table
		if definition, late, err = defineTable(rows, saved, &options); err == nil {
			table, result.Created, err = createTable(ctx, db, definition, &options)
		}
	}
	if err != nil {
		return result, err
	}
	err = write(ctx, db, table, rows, saved != nil, &options, &result)
	if len(late) > 0 && result.Created != nil {
		err = declareLate(ctx, db, late, &options, &result, err)
	}
	if saved != nil && result.Created != nil {
		err = restore(ctx, db, saved, &options, &result, err)
	}
	noteExpiry(cmp.Or(result.Created, table.Table), &options)
	return result, err
}

var errEmpty = errors.New("the file has no rows")

func errNoKey(columns []string) error {
	return fmt.Errorf("the table does not exist yet, so choose its key with --key, and --sort if you like, among the file's columns: %s", tabledef.List(columns))
}
