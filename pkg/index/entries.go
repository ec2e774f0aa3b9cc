// Package index says what entries the rows of an ordered table have in its indexes. That depends only on
// a row's stored record, and never on the time, so whoever asks gets the same answer.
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
	fields, expiry := ix.Base.Row(key, record.Record{ExactKey: row.ExactKey}), lastExpiry(row.Cells)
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
			fields, expiry = append(fields, schema.Field{Name: k.Source.Name, Value: terms[0].Values[0]}), record.Sooner(expiry, terms[0].Expiry)
		default:
			collection, parts = k, terms
		}
	}
	if in, err := passes(ix, key, row); !in {
		return nil, err
	}

	held := schema.Timeless(row.Cells, ix.Projects)
	if size := ix.Base.CellsSize(held) + len(key); collection != nil && (len(parts) > limits.IndexEntries || len(parts)*size > limits.IndexEntryBytes) {
		return nil, fault.New(fault.LimitExceeded, "a row has at most %d entries in index %s, of %d bytes together; make column %q smaller, or have the index hold less",
			limits.IndexEntries, ix.Name(), limits.IndexEntryBytes, collection.Source.Name)
	}
	entries := make([]Entry, len(parts))
	for i, part := range parts {
		named := fields
		for j, v := range part.Values {
			named = append(slices.Clip(named), schema.Field{Name: collection.Columns[j].Name, Value: v})
		}
		entries[i] = entryOf(ix.Entries, named, held, record.Sooner(expiry, part.Expiry))
	}
	// Of a list's equal elements, the one that lasts longest counts.
	slices.SortStableFunc(entries, func(a, b Entry) int {
		if order := bytes.Compare(a.Key, b.Key); order != 0 || a.Cells[0].Expiry == b.Cells[0].Expiry {
			return order
		}
		if record.Sooner(a.Cells[0].Expiry, b.Cells[0].Expiry) == a.Cells[0].Expiry {
			return 1
		}
		return -1
	})
	return slices.CompactFunc(entries, func(a, b Entry) bool { return bytes.Equal(a.Key, b.Key) }), nil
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

// lastExpiry returns when a row will have no cell left, or 0.
func lastExpiry(cells []record.Cell) (last int64) {
	for i := range cells {
		if cells[i].Expiry == 0 {
			return 0
		}
		last = max(last, cells[i].Expiry)
	}
	return last
}

// entryOf gives the entry's cells an expiry, so that it goes from reads at the moment that its key does.
func entryOf(table *schema.Table, fields schema.Row, held []record.Cell, expiry int64) Entry {
	place := placeIn(table, fields)
	cells := append(make([]record.Cell, 0, 1+len(held)), schema.Stamp{Time: record.At(0), Expiry: expiry}.Marker())
	for _, cell := range held {
		cell.Expiry = record.Sooner(cell.Expiry, expiry)
		cells = append(cells, cell)
	}
	return Entry{place.Key, record.Record{ExactKey: place.ExactKey(), Cells: cells}}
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
