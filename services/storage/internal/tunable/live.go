package tunable

import (
	"bytes"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
)

// partition is what is alive in the part of a partition that a view holds.
type partition struct {
	head    []byte
	statics record.Record
	// staticBytes is the stored size of the head, which every row repeats.
	staticBytes int
	rows        []row
}

type row struct {
	key  []byte
	live record.Record
}

// rangesAt is the range tombstones stored under a key, which cover only keys that begin with it.
type rangesAt struct {
	key    []byte
	ranges record.Ranges
}

// cutPartition applies tombstones and expiry to the first partition among the entries, and returns
// the entries after it. Those before start contribute only their tombstones and statics.
func cutPartition(table *schema.Table, entries []*clusterv1.Entry, start []byte, now int64) (partition, []*clusterv1.Entry, error) {
	p := partition{head: entries[0].Key[:keys.Split(entries[0].Key)]}
	var partitionDeleted record.Timestamp
	// A key's prefixes sort before it, so those that hold range tombstones form a stack.
	var enclosing []rangesAt
	for ; len(entries) > 0 && bytes.HasPrefix(entries[0].Key, p.head); entries = entries[1:] {
		key := entries[0].Key
		stored, err := record.Decode(entries[0].Record)
		if err != nil {
			return p, nil, err
		}
		enclosing = slices.DeleteFunc(enclosing, func(at rangesAt) bool { return !bytes.HasPrefix(key, at.key) })
		if len(stored.Ranges) > 0 {
			enclosing = append(enclosing, rangesAt{key, stored.Ranges})
		}

		if len(key) == len(p.head) {
			partitionDeleted = stored.Deleted
			p.statics.Cells, p.staticBytes = liveCells(table, stored, 0, now), len(entries[0].Record)
			continue
		}
		deleted := partitionDeleted
		for _, at := range enclosing {
			deleted = max(deleted, at.ranges.Deleted(key[len(p.head):]))
		}
		if cells := liveCells(table, stored, deleted, now); len(cells) > 0 && bytes.Compare(key, start) >= 0 {
			p.rows = append(p.rows, row{key, record.Record{ExactKey: stored.ExactKey, Cells: cells}})
		}
	}
	return p, entries, nil
}

func liveCells(table *schema.Table, stored record.Record, deleted record.Timestamp, now int64) []record.Cell {
	return slices.DeleteFunc(stored.Live(deleted, now), func(cell record.Cell) bool { return !table.Shows(cell.Column) })
}
