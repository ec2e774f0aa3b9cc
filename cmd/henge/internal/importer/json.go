package importer

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/value"
)

// jsonSource reads JSON objects. They carry their own types, so a new table declares only its key.
type jsonSource struct {
	file      *input
	form      rowjson.Form
	hasHeader bool
}

func (s *jsonSource) documents(stage Stage) iter.Seq2[rowfile.Document, error] {
	return func(yield func(rowfile.Document, error) bool) {
		skip := s.hasHeader
		for document, err := range rowfile.Documents(s.file.read(stage)) {
			if (err != nil || !skip) && !yield(document, err) {
				return
			}
			skip = false
		}
	}
}

func (s *jsonSource) rows(table *tabledef.Table) iter.Seq2[entry, error] {
	return s.entries(Writing, table)
}

func (s *jsonSource) entries(stage Stage, table *tabledef.Table) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		for document, err := range s.documents(stage) {
			next := entry{Position: document.Position, err: document.Err}
			if err == nil && next.err == nil {
				next.row, next.err = s.form.DecodeRow(document.JSON, table)
			}
			if !yield(next, err) {
				return
			}
		}
	}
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
	for next, err := range s.entries(Checking, table) {
		switch {
		case err != nil:
			return nil, err
		case next.err != nil:
			if firstFault.err == nil {
				firstFault = next
			}
			continue
		case len(table.GetPartitionKey()) == 0:
			return nil, errNoKey(table.Names(next.row))
		case firstRow.row == nil:
			firstRow = next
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

// typeVotes counts values by the name of their type.
type typeVotes map[string]int64

// maxCandidates bounds the memory for a column whose nested values all differ in type.
const maxCandidates = 100

func (votes *typeVotes) add(v value.Value) {
	t := typeOf(v)
	if t.Holds(value.Any) || t.Holds(value.Null) {
		return
	}
	if *votes == nil {
		*votes = typeVotes{}
	}
	if name := t.String(); len(*votes) < maxCandidates || (*votes)[name] > 0 {
		(*votes)[name]++
	}
}

func (votes typeVotes) winner(form rowjson.Form) string {
	// One JSON number that is too long for a number makes them all decimals.
	if number, decimal := value.Number.String(), value.Decimal.String(); form == rowjson.Plain && votes[decimal] > 0 {
		votes[decimal] += votes[number]
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(votes)), func(a, b string) int { return cmp.Compare(votes[a], votes[b]) })
}

// typeOf judges a collection by its first element. An empty one holds any.
func typeOf(v value.Value) value.Type {
	t := value.Type{Kind: v.Kind()}
	switch t.Kind {
	case value.List, value.Set:
		t.Elements = make([]value.Type, 1)
	case value.Map:
		t.Elements = make([]value.Type, 2)
	case value.Tuple:
		t.Elements = make([]value.Type, max(v.Len(), 1))
	default:
		return t
	}
	i := 0
	for element := range v.Elements() {
		t.Elements[i] = typeOf(element)
		if i++; i == len(t.Elements) {
			break
		}
	}
	return t
}
