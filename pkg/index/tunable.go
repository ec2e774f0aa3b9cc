package index

import (
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

// Term is what an index of a tunable table finds rows by: one value or, for a map's entry, two.
type Term []value.Value

// TermOf returns the term that a lookup asks for.
func TermOf(lookup *clusterv1.Lookup) Term {
	term := make(Term, len(lookup.Term))
	for i, v := range lookup.Term {
		term[i] = v
	}
	return term
}

// SortKey is the same for equal terms, and for no others.
func (t Term) SortKey() (key []byte) {
	for _, v := range t {
		key = value.AppendSortKey(key, v)
	}
	return key
}

func (t Term) compare(other Term) int { return slices.CompareFunc(t, other, value.Compare) }

// IsRow reports whether a record under a key gives a row any value. A head's are not a row's.
func IsRow(key []byte, r record.Record) bool {
	return keys.Split(key) < len(key) && slices.ContainsFunc(r.Cells, func(cell record.Cell) bool { return cell.Value != nil })
}

// Terms returns the distinct terms that a tunable row, or a write to it, has in an index, and whether a value
// had to be left out. Each comes from the key or from one cell, so a merge of records has none that they lack.
func Terms(ix *schema.Index, key []byte, r record.Record) (terms []Term, skipped bool) {
	if !IsRow(key, r) {
		return nil, false
	}
	k := ix.Keys[0]
	if k.Source.Role == schema.Key {
		return []Term{{ix.Base.Row(key, record.Record{ExactKey: r.ExactKey}).Get(k.Source.Name)}}, false
	}
	found, err := k.Terms(r.Cells)
	for i := 0; err != nil && i < len(r.Cells); i++ {
		ofCell, _ := k.Terms(r.Cells[i : i+1])
		found = append(found, ofCell...)
	}
	terms = make([]Term, len(found))
	for i, term := range found {
		terms[i] = term.Values
	}
	slices.SortFunc(terms, Term.compare)
	return slices.CompactFunc(terms, func(a, b Term) bool { return a.compare(b) == 0 }), err != nil
}

// HasTerm reports whether a term is among a record's Terms.
func HasTerm(ix *schema.Index, key []byte, r record.Record, term Term) bool {
	terms, _ := Terms(ix, key, r)
	_, found := slices.BinarySearchFunc(terms, term, Term.compare)
	return found
}

// TermSize returns the size of a row's entry under a term, as an item of the term and the row's key.
func TermSize(ix *schema.Index, key []byte, r record.Record, term Term) int {
	size := ix.Base.ItemSize(key, record.Record{ExactKey: r.ExactKey})
	if k := ix.Keys[0]; k.Source.Role != schema.Key {
		for i, column := range k.Columns {
			size += len(column.Name) + term[i].Size()
		}
	}
	return size
}

// Merge is a record that is merged into a key.
type Merge interface {
	GetKey() []byte
	GetRecord() []byte
}

// Written returns the entries that some merges into a tunable table write, to be paid for.
func Written[M Merge](table *schema.Table, merges []M) (written []*clusterv1.IndexWrites) {
	if len(table.Indexes) == 0 {
		return nil
	}
	for _, merge := range merges {
		r, _ := record.Decode(merge.GetRecord()) // The caller has just encoded it.
		for _, ix := range table.Indexes {
			terms, _ := Terms(ix, merge.GetKey(), r)
			if len(terms) == 0 {
				continue
			}
			writes := &clusterv1.IndexWrites{Index: ix.Id}
			for _, term := range terms {
				writes.Bytes = append(writes.Bytes, uint32(TermSize(ix, merge.GetKey(), r, term)))
			}
			written = append(written, writes)
		}
	}
	return written
}
