package page

import (
	"bytes"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
)

// Partition is what is alive in the part of a partition that a view holds.
type Partition struct {
	Head    []byte
	Statics record.Record
	// staticBytes is the size of the static cells, which every row repeats.
	staticBytes int
	Rows        []Row
}

// Row is a key and its live cells.
type Row struct {
	Key  []byte
	Live record.Record
}

// rangesAt is the range tombstones stored under a key, which cover only keys that begin with it.
type rangesAt struct {
	key    []byte
	ranges record.Ranges
}

// CutPartition applies tombstones and expiry to the first partition among the entries, and returns
// the entries after it. Those before start contribute only their tombstones and statics.
func CutPartition(table *schema.Table, entries []*clusterv1.Entry, start []byte, now int64) (Partition, []*clusterv1.Entry, error) {
	p := Partition{Head: entries[0].Key[:keys.Split(entries[0].Key)]}
	var partitionDeleted record.Timestamp
	// A key's prefixes sort before it, so those that hold range tombstones form a stack.
	var enclosing []rangesAt
	for ; len(entries) > 0 && bytes.HasPrefix(entries[0].Key, p.Head); entries = entries[1:] {
		key := entries[0].Key
		stored, err := record.Decode(entries[0].Record)
		if err != nil {
			return p, nil, err
		}
		enclosing = slices.DeleteFunc(enclosing, func(at rangesAt) bool { return !bytes.HasPrefix(key, at.key) })
		if len(stored.Ranges) > 0 {
			enclosing = append(enclosing, rangesAt{key, stored.Ranges})
		}

		if len(key) == len(p.Head) {
			partitionDeleted = stored.Deleted
			p.Statics.Cells = LiveCells(table, stored, 0, now)
			for _, cell := range p.Statics.Cells {
				p.staticBytes += len(cell.Column) + len(cell.Path) + len(cell.Value)
			}
			continue
		}
		deleted := partitionDeleted
		for _, at := range enclosing {
			deleted = max(deleted, at.ranges.Deleted(key[len(p.Head):]))
		}
		if cells := LiveCells(table, stored, deleted, now); len(cells) > 0 && bytes.Compare(key, start) >= 0 {
			p.Rows = append(p.Rows, Row{key, record.Record{ExactKey: stored.ExactKey, Cells: cells}})
		}
	}
	return p, entries, nil
}

// LiveCells is record.Live, less the cells of dropped columns.
func LiveCells(table *schema.Table, stored record.Record, deleted record.Timestamp, now int64) []record.Cell {
	return slices.DeleteFunc(stored.Live(deleted, now), func(cell record.Cell) bool { return !table.Shows(cell.Column) })
}
