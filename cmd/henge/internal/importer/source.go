package importer

import (
	"cmp"
	"fmt"
	"iter"
	"path/filepath"
	"strings"

	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/s3export"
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
	DynamoDB  Format = "dynamodb"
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
	if isIon(file) {
		return nil, nil, s3export.ErrIon
	}
	switch format := formatOf(file, options); format {
	case CSV:
		return &csvSource{file: file, options: options, separators: ",;\t|"}, nil, nil
	case TSV:
		return &csvSource{file: file, options: options, separators: "\t"}, nil, nil
	case Typed:
		return openJSON(file, rowjson.Typed)
	case JSON, JSONLines, DynamoDB:
		items, err := dynamoItems(file, options)
		if items != nil || err != nil {
			return newDynamoSource(items, options), nil, err
		}
		return openJSON(file, rowjson.Plain)
	default:
		return nil, nil, fmt.Errorf("%.40q is not a format; use csv, tsv, json, jsonl, typed or dynamodb", format)
	}
}

func formatOf(file *input, options *Options) Format {
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(options.FileName), ".gz"))
	if format := cmp.Or(options.Format, formatsByExtension[extension]); format != "" {
		return format
	}
	if rowfile.StartsLikeJSON(file.peek()) {
		return JSON
	}
	return CSV
}

// openJSON reads a file in the given form, unless it has a typed file's first line.
func openJSON(file *input, form rowjson.Form) (source, *hengev1.Table, error) {
	saved, err := savedTable(file)
	if saved != nil {
		form = rowjson.Typed
	}
	return &jsonSource{documents: documentsOf(file, saved != nil), form: form}, saved, err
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
