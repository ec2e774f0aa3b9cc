package edit

import (
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
)

// Record is what to merge into one key.
type Record struct {
	Key []byte
	record.Record
}

// Current is a row as it is, with its partition's statics.
type Current struct {
	// Row is what expressions see, and Cells are the live ones that it is made of.
	Row   schema.Row
	Cells []record.Cell
}

// Records returns the records that make the edit, given its row as it is. It ignores the condition.
// A Blind edit needs neither the row nor a budget.
func (p *Plan) Records(stamp schema.Stamp, current Current, budget *expr.Budget) ([]Record, error) {
	if p.First {
		stamp.Time--
	}
	deleted := record.Record{Deleted: stamp.Time}
	switch p.Operation {
	case clusterv1.Operation_OPERATION_PUT:
		return p.put(stamp)
	case clusterv1.Operation_OPERATION_UPDATE:
		if current.Row == nil && p.KeepRow {
			current.Row = p.row
		}
		return p.update(stamp, current, budget, p.columns)
	case clusterv1.Operation_OPERATION_DELETE_ROW:
		return []Record{{p.Place.Key, deleted}}, nil
	case clusterv1.Operation_OPERATION_DELETE_RANGE:
		return p.deleteRange(stamp.Time), nil
	case clusterv1.Operation_OPERATION_DELETE_PARTITION:
		if p.Place.Whole() {
			return []Record{{p.Place.Key, deleted}}, nil // The row is the partition.
		}
		return []Record{{p.Place.Head, deleted}}, nil
	default:
		return nil, nil
	}
}

// CheckValues returns the error that Records would give whatever the row held.
func (p *Plan) CheckValues() (err error) {
	stamp := schema.Stamp{Time: record.At(0)}
	if p.Operation == clusterv1.Operation_OPERATION_PUT {
		_, err = p.put(stamp)
	}
	if len(p.columns) > 0 && err == nil {
		_, err = p.update(stamp, Current{}, nil, slices.DeleteFunc(slices.Clone(p.columns), func(c columnChanges) bool { return c.computed || c.positional }))
	}
	return err
}

// cellsByRole has the cells of regular columns, and those of static ones.
type cellsByRole [schema.Static + 1][]record.Cell

// tally measures a write's cells as each column adds to them.
type tally struct {
	cells, bytes int
}

func (t *tally) add(cells []record.Cell) error {
	for i := range cells {
		// What clears a column is not counted, so a collection may have WriteCells elements.
		if cells[i].Value != nil || cells[i].Path != nil {
			t.cells++
		}
		t.bytes += len(cells[i].Value) + len(cells[i].Path)
	}
	switch {
	case t.cells > limits.WriteCells:
		return schema.ErrTooManyCells
	case t.bytes > limits.ValueBytes:
		return fault.New(fault.LimitExceeded, "the row's values take more than %d bytes as its columns' types; split it over several rows", limits.ValueBytes)
	default:
		return nil
	}
}

func (p *Plan) put(stamp schema.Stamp) ([]Record, error) {
	cells := cellsByRole{schema.Regular: make([]record.Cell, 0, len(p.row))}
	var written tally
	for _, field := range p.row {
		column, err := p.Table.Column(field.Name)
		if err != nil {
			return nil, err
		}
		if column.Role == schema.Key {
			continue
		}
		before := len(cells[column.Role])
		if cells[column.Role], err = column.Set(cells[column.Role], field.Value, stamp); err != nil {
			return nil, err
		}
		if err := written.add(cells[column.Role][before:]); err != nil {
			return nil, err
		}
	}
	if p.Place.Whole() {
		cells[schema.Regular] = append(cells[schema.Regular], stamp.Marker())
	}
	// The old row goes just before the new one comes.
	return p.gather(cells, stamp.Time-1)
}

func (p *Plan) update(stamp schema.Stamp, current Current, budget *expr.Budget, columns []columnChanges) (_ []Record, err error) {
	var cells cellsByRole
	var written tally
	for _, changes := range columns {
		role := changes.column.Role
		before := len(cells[role])
		if cells[role], err = changes.appendCells(cells[role], stamp, current, budget); err != nil {
			return nil, err
		}
		if err := written.add(cells[role][before:]); err != nil {
			return nil, err
		}
	}
	if p.KeepRow && p.Place.Whole() {
		cells[schema.Regular] = append(cells[schema.Regular], stamp.Marker())
	}
	return p.gather(cells, 0)
}

func (p *Plan) gather(cells cellsByRole, rowDeleted record.Timestamp) (records []Record, err error) {
	if statics := cells[schema.Static]; len(statics) > 0 {
		records = append(records, Record{p.Place.Head, record.New(0, statics)})
	}
	if regular := cells[schema.Regular]; len(regular) > 0 {
		row := record.New(rowDeleted, regular)
		row.ExactKey = p.Place.ExactKey()
		records = append(records, Record{p.Place.Key, row})
		err = p.checkIndexKeys(row.Cells)
	}
	return records, err
}

// checkIndexKeys looks only at what is written, so a row that an index has left out can still be updated.
func (p *Plan) checkIndexKeys(cells []record.Cell) error {
	for _, ix := range p.Table.Indexes {
		for _, key := range ix.Keys {
			terms, err := key.Terms(cells)
			if err != nil {
				return err
			}
			if !p.Table.Ordered() && (len(terms) > limits.IndexEntries || len(terms)*len(p.Place.Key) > limits.IndexEntryBytes) {
				return fault.New(fault.LimitExceeded, "one write adds at most %d entries to index %s, of %d bytes together; add the rest of column %q with updates",
					limits.IndexEntries, ix.Name(), limits.IndexEntryBytes, key.Source.Name)
			}
		}
	}
	return nil
}

// Entries returns records in their stored form.
func Entries(records []Record) []*clusterv1.Entry {
	entries := make([]*clusterv1.Entry, len(records))
	for i, r := range records {
		entries[i] = &clusterv1.Entry{Key: r.Key, Record: r.Encode()}
	}
	return entries
}
