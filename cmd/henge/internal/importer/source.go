package importer

import (
	"fmt"
	"iter"
	"path/filepath"
	"strings"

	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// Format is a kind of file.
type Format string

// The formats. JSON and JSONLines are read alike, so either takes both.
const (
	CSV       Format = "csv"
	TSV       Format = "tsv"
	JSON      Format = "json"
	JSONLines Format = "jsonl"
	Typed     Format = "typed"
)

var formatsByExtension = map[string]Format{
	".csv": CSV, ".tsv": TSV, ".tab": TSV, ".json": JSON, ".jsonl": JSONLines, ".ndjson": JSONLines,
}

// source is a file of some format.
type source interface {
	// survey reads the whole file for a table. If that has a key but no columns yet, it returns the
	// columns to declare. A column that had no values is of type any.
	survey(table *tabledef.Table) ([]*hengev1.Column, error)
	// rows reads the file again. An error is the last thing that it yields.
	rows(table *tabledef.Table, stage Stage) iter.Seq2[entry, error]
}

// entry is a row of the file, or why it is rejected.
type entry struct {
	rowfile.Position
	row tabledef.Row
	err error
}

// openSource also returns the definition of the table that a typed file came from.
func openSource(file *input, options *Options) (source, *hengev1.Table, error) {
	format := options.Format
	if format == "" {
		format = formatsByExtension[strings.ToLower(filepath.Ext(options.FileName))]
	}
	if format == "" {
		if format = CSV; rowfile.StartsLikeJSON(file.peek()) {
			format = JSON
		}
	}

	switch format {
	case CSV:
		return &csvSource{file: file, options: options, separators: ",;\t|"}, nil, nil
	case TSV:
		return &csvSource{file: file, options: options, separators: "\t"}, nil, nil
	case JSON, JSONLines, Typed:
		saved, err := savedTable(file)
		documents := &jsonSource{file: file, hasHeader: saved != nil}
		if format == Typed || saved != nil {
			documents.form = rowjson.Typed
		}
		return documents, saved, err
	default:
		return nil, nil, fmt.Errorf("%.40q is not a format; use csv, tsv, json, jsonl or typed", format)
	}
}

func savedTable(file *input) (*hengev1.Table, error) {
	for first, err := range rowfile.Documents(file.peek()) {
		if err != nil {
			return nil, err
		}
		return rowjson.ParseHeader(first.JSON)
	}
	return nil, nil
}
