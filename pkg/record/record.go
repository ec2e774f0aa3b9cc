// Package record is the row format: what is stored under one key, and how two versions of it merge.
//
// One format serves rows and partition heads. Records are canonical: two that mean the same encode
// to the same bytes, so replicas compare them without decoding.
package record

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/hengedb/henge/pkg/value"
)

// Timestamp orders writes. The zero Timestamp is before all of them, and means "never written".
type Timestamp uint64

// At returns the Timestamp of a time in microseconds since 1970.
func At(micros int64) Timestamp { return Timestamp(micros) ^ 1<<63 }

// Micros undoes At.
func (t Timestamp) Micros() int64 { return int64(t ^ 1<<63) }

// Record holds a row, or the static cells and tombstone of a partition.
type Record struct {
	// Deleted is when the row, or for a head the partition, was last deleted. It hides every write
	// at or before that time.
	Deleted Timestamp
	// Ranges are the range tombstones that cover only keys which begin with this record's.
	Ranges Ranges
	// RangesDeleted, in a head, is the time of the partition's latest range tombstone. While it is
	// zero, a read need not look for any.
	RangesDeleted Timestamp
	// ExactKey is the tuple of clustering values, kept only if their sort keys lose something.
	ExactKey value.Value
	// Cells are sorted by Column, then Path. None is hidden by Deleted or by another of them.
	Cells []Cell
}

// Cell is one value and when it was written.
type Cell struct {
	// Column is the name under which pkg/schema stores a column. It is empty for the row marker,
	// which keeps a row alive when no column has a value.
	Column []byte
	// Path identifies an element of a collection. A cell without one hides every element of its
	// column written at or before its time.
	Path []byte
	Time Timestamp
	// Expiry is when the value dies, in microseconds since 1970; 0 for never, and in a tombstone.
	Expiry int64
	// Value is absent in a tombstone.
	Value value.Value
	// ExactKey is the element's key, kept only if Path loses something of it.
	ExactKey value.Value
}

// New returns the record that holds cells, which it takes over. They may come in any order.
func New(deleted Timestamp, cells []Cell) Record {
	slices.SortFunc(cells, func(a, b Cell) int {
		if order := comparePlace(&a, &b); order != 0 {
			return order
		}
		return compareVersion(&b, &a)
	})
	cells = slices.CompactFunc(cells, func(a, b Cell) bool { return comparePlace(&a, &b) == 0 })
	return Record{Deleted: deleted, Cells: dropHidden(cells, deleted)}
}

// Live returns the cells that have a value at the time now, given the latest tombstone over the
// record from outside it. It reuses the record's memory.
func (r Record) Live(deleted Timestamp, now int64) []Cell {
	return slices.DeleteFunc(r.Cells, func(cell Cell) bool {
		return cell.Value == nil || cell.Time <= deleted || cell.Expiry != 0 && cell.Expiry <= now
	})
}

// Latest returns the time of the record's last write or delete.
func (r Record) Latest() Timestamp {
	latest := max(r.Deleted, r.RangesDeleted)
	for i := range r.Cells {
		latest = max(latest, r.Cells[i].Time)
	}
	return latest
}

func comparePlace(a, b *Cell) int {
	return cmp.Or(bytes.Compare(a.Column, b.Column), bytes.Compare(a.Path, b.Path))
}

// Equal reports whether two records without tombstones have the same key and cells.
func (r Record) Equal(other Record) bool {
	return bytes.Equal(r.ExactKey, other.ExactKey) && slices.EqualFunc(r.Cells, other.Cells, func(a, b Cell) bool {
		return comparePlace(&a, &b) == 0 && a.Time == b.Time && a.Expiry == b.Expiry && bytes.Equal(a.Value, b.Value) && bytes.Equal(a.ExactKey, b.ExactKey)
	})
}

// Sooner returns the earlier of two times, of which 0 means never.
func Sooner[T ~int64 | ~uint64](a, b T) T {
	if a == 0 || b != 0 && b < a {
		return b
	}
	return a
}
