package schema

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/value"
)

// IndexKey is one column by which an index finds rows.
type IndexKey struct {
	Source *Column
	// Columns are what the index calls it, with their types: two for a map's entries, and otherwise one.
	Columns []*Column

	index      *Index
	part       hengev1.Part
	descending bool
	// of is the type that Source's values must have.
	of value.Type
}

// Whole reports whether the key is its column's whole value, and so has one term at most.
func (k *IndexKey) Whole() bool { return k.part == hengev1.Part_PART_UNSPECIFIED }

func (ix *Index) compileKey(d *hengev1.IndexKey) (_ *IndexKey, err error) {
	k := &IndexKey{index: ix, part: d.Part, descending: d.Descending}
	if k.Source, err = ix.Base.Column(d.Column); err != nil {
		return nil, err
	}
	if k.of = k.Source.Type; d.Type != "" {
		if k.of, err = value.ParseType(d.Type); err != nil {
			return nil, k.Source.Blame(err)
		}
	}
	k.of = k.of.Whole()
	if err := k.check(); err != nil {
		return nil, k.Source.Blame(err)
	}

	part := func(name string, of value.Type) {
		k.Columns = append(k.Columns, &Column{Name: fmt.Sprintf("%s(%s)", name, d.Column), Type: of.Whole()})
	}
	if k.Whole() {
		k.Columns = []*Column{{Name: d.Column, Type: k.of}}
	}
	if k.part == hengev1.Part_PART_KEYS || k.part == hengev1.Part_PART_ENTRIES {
		part("keys", k.of.Elements[0])
	}
	if k.part == hengev1.Part_PART_VALUES || k.part == hengev1.Part_PART_ENTRIES {
		part("values", k.of.Elements[len(k.of.Elements)-1])
	}
	return k, nil
}

func (k *IndexKey) check() error {
	declared := k.Source.Type.Whole()
	invalid := func(format string, args ...any) error { return fault.New(fault.InvalidRequest, format, args...) }
	switch {
	case k.of.Kind == value.Any:
		return invalid("it has no declared type, so the index must give one")
	case declared.Kind != value.Any && declared.String() != k.of.String():
		return invalid("it is declared as %s, but the index takes it as %s", k.Source.Type, k.of)
	case k.Source.Role == Static:
		return invalid("a static column cannot be indexed")
	case k.Whole() && k.Source.Elementwise():
		return invalid("it is a collection, so say whether to index its keys, values or entries")
	case k.Whole():
		return nil
	case hengev1.Part_name[int32(k.part)] == "" || !k.of.Collection() || k.of.Kind != value.Map && k.part != hengev1.Part_PART_VALUES:
		return invalid("it is %s; a list or set has values to index, and a map has keys and entries too", k.of)
	case k.Source.Role == Key:
		return invalid("it is in the table's key, and can only be indexed whole")
	case slices.ContainsFunc(k.index.Keys, func(other *IndexKey) bool { return !other.Whole() }):
		return invalid("an index takes the parts of one collection at most")
	default:
		return nil
	}
}

// Term is one value of an IndexKey.
type Term struct {
	// Values has one for each of the key's Columns.
	Values []value.Value
	// Expiry is that of the cell that it came from.
	Expiry int64
}

// Terms returns those that a record's cells give a key whose Source is not in the table's key. They may
// repeat. It fails if a value cannot be in the index.
func (k *IndexKey) Terms(cells []record.Cell) (terms []Term, err error) {
	for _, cell := range k.Source.cellsIn(cells) {
		whole := cell.Value
		switch {
		case whole == nil:
		case k.Source.Elementwise():
			terms = append(terms, k.termOfCell(&cell))
		default:
			if whole, err = k.of.Conform(whole); err != nil {
				return nil, k.blame(err)
			}
			terms = k.termsOfValue(whole, cell.Expiry)
		}
	}
	for _, term := range terms {
		for _, v := range term.Values {
			if len(v.Bytes()) > limits.IndexKeyBytes {
				return nil, k.blame(fault.New(fault.LimitExceeded, "it may take at most %d bytes", limits.IndexKeyBytes))
			}
			if v.Empty() && k.Whole() && k.index.Base.Ordered() && !k.index.Definition.KeepsEmpty {
				return nil, k.blame(fault.New(fault.WrongType, "it cannot be empty; leave it out to leave the row out of the index"))
			}
		}
	}
	return terms, nil
}

func (k *IndexKey) blame(err error) error {
	return fmt.Errorf("column %q is a key of index %s: %w", k.Source.Name, k.index.Name(), err)
}

func (k *IndexKey) termOfCell(cell *record.Cell) Term {
	switch k.of.Kind {
	case value.Map:
		return k.termOfEntry(elementKey(cell), cell.Value, cell.Expiry)
	case value.Set:
		return Term{[]value.Value{elementKey(cell)}, cell.Expiry}
	default:
		return Term{[]value.Value{cell.Value}, cell.Expiry}
	}
}

func (k *IndexKey) termOfEntry(key, v value.Value, expiry int64) Term {
	switch k.part {
	case hengev1.Part_PART_KEYS:
		return Term{[]value.Value{key}, expiry}
	case hengev1.Part_PART_VALUES:
		return Term{[]value.Value{v}, expiry}
	default:
		return Term{[]value.Value{key, v}, expiry}
	}
}

func (k *IndexKey) termsOfValue(whole value.Value, expiry int64) (terms []Term) {
	switch {
	case k.Whole():
		return []Term{{[]value.Value{whole}, expiry}}
	case k.of.Kind == value.Map:
		for key, v := range whole.Entries() {
			terms = append(terms, k.termOfEntry(key, v, expiry))
		}
	default:
		for element := range whole.Elements() {
			terms = append(terms, Term{[]value.Value{element}, expiry})
		}
	}
	return terms
}

// cellsIn returns the column's among a record's.
func (c *Column) cellsIn(cells []record.Cell) []record.Cell {
	first, found := slices.BinarySearchFunc(cells, c.Cell, func(cell record.Cell, name []byte) int { return bytes.Compare(cell.Column, name) })
	if !found {
		return nil
	}
	return cells[first : first+sameColumn(cells[first:])]
}
