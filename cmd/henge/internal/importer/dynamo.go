package importer

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-faster/jx"

	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/s3export"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/value"
)

// dynamoSource reads DynamoDB's items. A new table for them has a key that DynamoDB's API can express.
type dynamoSource struct {
	jsonSource
	options *Options
}

func newDynamoSource(items documents, options *Options) *dynamoSource {
	return &dynamoSource{jsonSource{documents: items, form: rowjson.DynamoDB}, options}
}

func (s *dynamoSource) survey(table *tabledef.Table) ([]*hengev1.Column, error) {
	if len(table.GetColumns()) > 0 {
		return s.jsonSource.survey(table)
	}
	if len(table.GetPartitionKey()) > 1 || len(table.Sort()) > 1 {
		return nil, errors.New("a DynamoDB table has one --key and at most one --sort; for a longer key, create the table first")
	}
	columns, err := s.inferKey(table)
	if err != nil {
		return nil, err
	}
	for _, column := range columns {
		if t := column.GetType(); t != value.Text.String() && t != value.Number.String() && t != value.Blob.String() {
			return nil, fmt.Errorf("the key column %.80q holds %s, but a DynamoDB key is of type S, N or B", column.GetName(), t)
		}
	}
	if s.options.Mode == hengev1.Mode_MODE_TUNABLE {
		s.options.note("the DynamoDB API does not serve a tunable table")
	}
	return columns, nil
}

// dynamoItems returns nil for a JSON file that is not to be read as DynamoDB's.
func dynamoItems(file *input, options *Options) (documents, error) {
	items, shape := scannedItems(file), rowjson.WrappedItem
	if !isScanOutput(file) {
		items, shape = documentsOf(file, false), usualShape(file)
	}
	switch {
	case options.Format != DynamoDB && shape == rowjson.OtherShape:
		return nil, nil
	case options.Format != DynamoDB && options.Format != "":
		options.note("the file looks like DynamoDB's typed JSON, but --format %s reads it as plain JSON; --format dynamodb reads its types", options.Format)
		return nil, nil
	case shape == rowjson.ItemChange:
		return nil, s3export.ErrIncremental
	case shape == rowjson.BareItem && options.Format == "":
		return nil, errors.New(`every value is like {"S": "a"}; pass --format dynamodb if those are DynamoDB's types, or --format json if they are maps`)
	default:
		return items, nil
	}
}

// shapeRows is how many of a file's first rows decide its shape, so that a few bad ones do not.
const shapeRows = 50

func usualShape(file *input) (usual rowjson.Shape) {
	votes := map[rowjson.Shape]int{}
	rows := 0
	for document, err := range rowfile.Documents(file.peek()) {
		// A fault shows again when the file is surveyed.
		if rows++; err != nil || rows > shapeRows {
			break
		}
		if !jx.Valid(document.JSON) {
			continue
		}
		shape := rowjson.ShapeOf(document.JSON)
		if votes[shape]++; votes[shape] > votes[usual] || votes[shape] == votes[usual] && shape > usual {
			usual = shape
		}
	}
	return usual
}

func isIon(file *input) bool {
	const marker = "$ion_1_0"
	start, _ := io.ReadAll(io.LimitReader(file.peek(), int64(len(marker)))) // A failure shows again when the file is read.
	return string(start) == marker
}
