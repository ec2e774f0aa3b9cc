package importer

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
)

// The output of "aws dynamodb scan" or "query" is one page or several: {"Items": [...], "Count": 2, ...}.

var (
	cursorFields = []string{"LastEvaluatedKey", "NextToken"}
	pageFields   = append([]string{"Count", "ScannedCount", "ConsumedCapacity", "ResponseMetadata", "$metadata"}, cursorFields...)
)

func checkPageField(name string) error {
	if !slices.Contains(pageFields, name) {
		return fmt.Errorf("the file starts like the output of a DynamoDB scan, but that has no field %.80q; pass --format json if it is plain JSON", name)
	}
	return nil
}

// isScanOutput reads no further than the first item.
func isScanOutput(file *input) bool {
	counted := false
	for first, err := range rowfile.Enveloped(file.peek(), "Items", func(name string, _ []byte) error {
		counted = counted || name == "ScannedCount"
		return checkPageField(name)
	}) {
		return err == nil && rowjson.ShapeOf(first.JSON) == rowjson.BareItem
	}
	return counted
}

var errUnfinishedScan = errors.New("the scan stopped before the table's end, since its output has a LastEvaluatedKey or NextToken; " +
	"scan again without --max-items or --no-paginate, or remove that field to import only these items")

func scannedItems(file *input) documents {
	return func(stage Stage) iter.Seq2[rowfile.Document, error] {
		return func(yield func(rowfile.Document, error) bool) {
			// Each page has a count, and all but a scan's last have a cursor.
			pages, cursors := 0, 0
			for item, err := range rowfile.Enveloped(file.read(stage), "Items", func(name string, json []byte) error {
				if name == "Count" {
					pages++
				} else if slices.Contains(cursorFields, name) && string(bytes.TrimSpace(json)) != "null" {
					cursors++
				}
				return checkPageField(name)
			}) {
				if !yield(item, err) || err != nil {
					return
				}
			}
			if cursors >= max(pages, 1) {
				yield(rowfile.Document{}, errUnfinishedScan)
			}
		}
	}
}
