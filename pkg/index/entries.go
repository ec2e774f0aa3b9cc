// Package index says what entries the rows of a table have in its indexes. That depends only on
// a row's stored record, and never on the time, so whoever asks gets the same answer.
//
// Entries do not expire by themselves, but follow their row's logged expiry: the range that holds one may
// have a later time than its row's, and would hide it early.
package index

import (
	"bytes"
	"slices"

	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

// Entry is a row of an index's table.
type Entry struct {
	Key []byte
	record.Record
}

// Entries returns a row's, in the order of their keys. With an error, the row is left out of the index.
func Entries(ix *schema.Index, key []byte, row record.Record) ([]Entry, error) {
	if len(row.Cells) == 0 || keys.Split(key) == len(key) {
		return nil, nil
	}
	fields := ix.Base.Row(key, record.Record{ExactKey: row.ExactKey})
	if ix.Definition.InScanOrder {
		_, token, _ := keys.Locate(key)
		v, _ := value.NewInteger(value.Bigint, token) // It is in range.
		fields = append(fields, schema.Field{Name: schema.TokenColumn, Value: v})
	}
	// parts are the terms of the one key that may have several.
	var collection *schema.IndexKey
	parts := []schema.Term{{}}
	for _, k := range ix.Keys {
		if k.Source.Role == schema.Key {
			continue
		}
		terms, err := k.Terms(row.Cells)
		switch {
		case err != nil || len(terms) == 0:
			return nil, err
		case k.Whole():
			fields = append(fields, schema.Field{Name: k.Source.Name, Value: terms[0].Values[0]})
		default:
			collection, parts = k, terms
		}
	}
	if in, err := passes(ix, key, row); !in {
		return nil, err
	}

	held := heldBy(ix, row)
	if len(parts) > limits.IndexEntries {
		return nil, tooMany(ix, collection)
	}
	entries, size := make([]Entry, len(parts)), len(parts)*ix.Base.CellsSize(held)
	for i, part := range parts {
		named := fields
		for j, v := range part.Values {
			named = append(slices.Clip(named), schema.Field{Name: collection.Columns[j].Name, Value: v})
		}
		place := placeIn(ix.Entries, named)
		entries[i] = Entry{place.Key, record.Record{ExactKey: place.ExactKey(), Cells: held}}
		if size += len(place.Key); collection != nil && size > limits.IndexEntryBytes {
			return nil, tooMany(ix, collection)
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return bytes.Compare(a.Key, b.Key) })
	return slices.CompactFunc(entries, func(a, b Entry) bool { return bytes.Equal(a.Key, b.Key) }), nil
}

func tooMany(ix *schema.Index, collection *schema.IndexKey) error {
	return fault.New(fault.LimitExceeded, "a row has at most %d entries in index %s, of %d bytes together; make column %q smaller, or have the index hold less",
		limits.IndexEntries, ix.Name(), limits.IndexEntryBytes, collection.Source.Name)
}

func passes(ix *schema.Index, key []byte, row record.Record) (bool, error) {
	if ix.Filter == nil {
		return true, nil
	}
	row.Cells = slices.DeleteFunc(slices.Clone(row.Cells), func(cell record.Cell) bool { return !ix.Base.Shows(cell.Column) })
	var budget expr.Budget
	holds, err := budget.Holds(ix.Filter, ix.Base.Row(key, row))
	return holds && err == nil, err
}

// heldBy returns the cells that each of a row's entries has.
func heldBy(ix *schema.Index, row record.Record) []record.Cell {
	cells := schema.Timeless(row.Cells, ix.Projects)
	for i := range cells {
		cells[i].Expiry = 0
	}
	return slices.Insert(cells, 0, schema.Stamp{Time: record.At(0)}.Marker())
}

func placeIn(table *schema.Table, fields schema.Row) schema.Place {
	values := make([]value.Value, 0, len(table.Partition)+len(table.Clustering))
	for _, columns := range [][]*schema.Column{table.Partition, table.Clustering} {
		for _, column := range columns {
			values = append(values, fields.Get(column.Name))
		}
	}
	return table.PlaceOf(values[:len(table.Partition)], values[len(table.Partition):])
}

// RowKey returns the key of the row that an entry is of.
func RowKey(ix *schema.Index, entry Entry) []byte {
	return placeIn(ix.Base, ix.Entries.Row(entry.Key, record.Record{ExactKey: entry.ExactKey})).Key
}

// Has reports whether a row has an entry with that key.
func Has(ix *schema.Index, key []byte, row record.Record, entryKey []byte) bool {
	entries, _ := Entries(ix, key, row)
	return slices.ContainsFunc(entries, func(e Entry) bool { return bytes.Equal(e.Key, entryKey) })
}
