package core

import (
	"bytes"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
)

// mutation is a Write in the storage format.
type mutation struct {
	*clusterv1.Write
	// row is the key of the one row, or the statics, that it changes; nil for a wider delete.
	row []byte
}

// encoder gathers the records of one write.
type encoder struct {
	table   *table
	place   schema.Place
	stamp   schema.Stamp
	entries []*clusterv1.Entry
	// cells are by the role of their column.
	cells [schema.Static + 1][]record.Cell
}

func encode(t *table, write *Write, now int64) (mutation, error) {
	level, err := levelOf(write.Consistency)
	if err != nil {
		return mutation{}, err
	}
	if err := checkSize(write); err != nil {
		return mutation{}, err
	}
	e := encoder{table: t}
	if e.stamp, err = stampOf(t, write, now); err != nil {
		return mutation{}, err
	}
	if write.Operation == Put {
		e.place, err = t.Locate(write.Row)
	} else {
		e.place, err = t.LocateKey(write.Row)
	}
	if err != nil {
		return mutation{}, err
	}

	row := e.place.Key
	switch write.Operation {
	case Put:
		err = e.put(write.Row)
	case Update:
		err = e.update(write.Changes)
	case DeleteRow:
		err = e.deleteRow()
	case DeleteRange:
		row, err = nil, e.deleteRange(write.Range)
	case DeletePartition:
		row, err = nil, e.deletePartition()
	}
	if err != nil {
		return mutation{}, err
	}
	return mutation{&clusterv1.Write{Target: t.target, Consistency: level, Entries: e.entries}, row}, nil
}

func checkSize(write *Write) error {
	size := 0
	for _, field := range write.Row {
		size += len(field.Name) + len(field.Value.Bytes())
	}
	for _, change := range write.Changes {
		size += len(change.Column) + max(len(change.Value)-1, 0)
	}
	if size > limits.RowBytes {
		return fault.New(fault.LimitExceeded, "the row's names and values take %d bytes, and the limit is %d; split it over several rows", size, limits.RowBytes)
	}
	return nil
}

func (e *encoder) put(row schema.Row) error {
	e.cells[schema.Regular] = make([]record.Cell, 0, len(row))
	for _, field := range row {
		column, err := e.table.Column(field.Name)
		if err != nil {
			return err
		}
		if column.Role != schema.Key {
			if e.cells[column.Role], err = column.Set(e.cells[column.Role], field.Value, e.stamp); err != nil {
				return err
			}
		}
	}
	if e.place.Whole() {
		e.cells[schema.Regular] = append(e.cells[schema.Regular], e.stamp.Marker())
	}
	// The old row goes just before the new one comes.
	return e.addCells(e.stamp.Time - 1)
}

func (e *encoder) update(changes []Change) error {
	if len(changes) == 0 {
		return fault.New(fault.InvalidRequest, "an update needs at least one change")
	}
	if err := checkDistinct(changes); err != nil {
		return err
	}
	for _, change := range changes {
		column, err := e.table.Column(change.Column)
		if err != nil {
			return err
		}
		if column.Role == schema.Key {
			return fault.New(fault.InvalidRequest, "column %q is part of the key, so it cannot change; put a new row and delete the old", column.Name)
		}
		if e.cells[column.Role], err = change.appendCells(e.cells[column.Role], column, e.stamp); err != nil {
			return err
		}
	}
	return e.addCells(0)
}

// addCells makes records of the gathered cells. Statics alone need only the partition key.
func (e *encoder) addCells(rowDeleted record.Timestamp) error {
	regular, statics := e.cells[schema.Regular], e.cells[schema.Static]
	if len(statics) > 0 {
		e.add(e.place.Head, record.New(0, statics))
		if len(regular) == 0 && (len(e.place.Clustering) == 0 || e.place.Whole()) {
			return nil
		}
	}
	if len(regular) > 0 {
		row := record.New(rowDeleted, regular)
		row.ExactKey = e.place.ExactKey()
		e.add(e.place.Key, row)
	}
	return e.place.RequireWhole()
}

func (e *encoder) deleteRow() error {
	e.add(e.place.Key, record.Record{Deleted: e.stamp.Time})
	return e.place.RequireWhole()
}

func (e *encoder) deleteRange(r schema.KeyRange) error {
	if r.Open() && len(e.place.Clustering) == 0 {
		return fault.New(fault.InvalidRequest, "a range delete needs a bound or a clustering column; to delete a whole partition, say so")
	}
	start, end, err := e.place.Span(r)
	if err != nil || bytes.Equal(start, end) {
		return err
	}
	head, at := e.place.Head, keys.SharedPrefix(start, end)
	tombstone := record.Record{Ranges: record.Ranges{{Start: start[len(head):], End: end[len(head):], Time: e.stamp.Time}}}
	e.add(head, record.Record{RangesDeleted: e.stamp.Time})
	e.add(at, tombstone)
	return nil
}

func (e *encoder) deletePartition() error {
	switch {
	case len(e.place.Clustering) > 0:
		return fault.New(fault.InvalidRequest, "a partition delete takes the partition key alone; leave out the clustering columns, or delete a range")
	case e.place.Whole():
		return e.deleteRow() // The row is the partition.
	default:
		e.add(e.place.Head, record.Record{Deleted: e.stamp.Time})
		return nil
	}
}

func (e *encoder) add(key []byte, r record.Record) {
	e.entries = append(e.entries, &clusterv1.Entry{Key: key, Record: r.Encode()})
}
