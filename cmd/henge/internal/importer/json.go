package importer

import (
	"fmt"
	"iter"

	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// jsonSource reads JSON objects. They carry their own types, so a new table declares only its key.
type jsonSource struct {
	documents documents
	form      rowjson.Form
}

// documents reads the text of each row, from the start every time.
type documents func(Stage) iter.Seq2[rowfile.Document, error]

func documentsOf(file *input, hasHeader bool) documents {
	return func(stage Stage) iter.Seq2[rowfile.Document, error] {
		return func(yield func(rowfile.Document, error) bool) {
			skip := hasHeader
			for document, err := range rowfile.Documents(file.read(stage)) {
				if (err != nil || !skip) && !yield(document, err) {
					return
				}
				skip = false
			}
		}
	}
}

func (s *jsonSource) rows(table *tabledef.Table, stage Stage) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		for document, err := range s.documents(stage) {
			if err != nil {
				yield(entry{}, err)
				return
			}
			if !yield(decodeEntry(document, table, s.form.DecodeRow), nil) {
				return
			}
		}
	}
}

func decodeEntry(document rowfile.Document, table *tabledef.Table, decode func([]byte, *tabledef.Table) (tabledef.Row, error)) entry {
	decoded := entry{Position: document.Position, err: document.Err}
	if decoded.err == nil {
		decoded.row, decoded.err = decode(document.JSON, table)
	}
	return decoded
}

func (s *jsonSource) survey(table *tabledef.Table) ([]*hengev1.Column, error) {
	if len(table.GetColumns()) == 0 {
		return s.inferKey(table)
	}
	outcome := errEmpty
	for _, err := range s.documents(Checking) {
		if outcome = err; err != nil {
			break
		}
	}
	return nil, outcome
}

// inferKey gives each key column the type that most rows have for it. The other rows are rejected
// later, since converting them would change their values.
func (s *jsonSource) inferKey(table *tabledef.Table) ([]*hengev1.Column, error) {
	votes := make([]typeVotes, len(table.Key))
	var firstRow, firstFault entry
	decode := s.form.DecodeRow
	for document, err := range s.documents(Checking) {
		if err != nil {
			return nil, err
		}
		next := decodeEntry(document, table, decode)
		switch {
		case next.err != nil:
			if firstFault.err == nil {
				firstFault = next
			}
			continue
		case len(table.GetPartitionKey()) == 0:
			return nil, errNoKey(table.Names(next.row))
		case firstRow.row == nil:
			firstRow, decode = next, s.form.DecodeKey
		}
		for i, name := range table.Key {
			votes[i].add(next.row[name])
		}
	}
	if firstRow.row == nil && firstFault.err != nil {
		return nil, fmt.Errorf("no row of the file can be read; %s: %w", firstFault.Position, firstFault.err)
	}
	if firstRow.row == nil {
		return nil, errEmpty
	}

	columns := make([]*hengev1.Column, len(table.Key))
	for i, name := range table.Key {
		if len(votes[i]) == 0 {
			return nil, fmt.Errorf("no row has a value for the key column %.80q; %s has %s", name, firstRow.Position, tabledef.List(table.Names(firstRow.row)))
		}
		columns[i] = &hengev1.Column{Name: name, Type: votes[i].winner(s.form)}
	}
	return columns, nil
}
