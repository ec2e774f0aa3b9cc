package record

import (
	"encoding/binary"

	"github.com/hengedb/henge/pkg/fault"
)

var errMalformed = fault.New(fault.Corrupt, "a stored row is malformed")

// Decode reads a stored record. The result shares stored's memory.
func Decode(stored []byte) (Record, error) {
	return decode(stored, true)
}

// Check reports whether Decode would succeed, without allocating cells.
func Check(stored []byte) error {
	_, err := decode(stored, false)
	return err
}

func decode(stored []byte, keepCells bool) (Record, error) {
	var record Record
	r := reader{rest: stored}
	flags := r.flags(recordFlags)
	if flags&hasDeleted != 0 {
		record.Deleted = r.time()
	}
	if flags&hasRangesDeleted != 0 {
		record.RangesDeleted = r.time()
	}
	if flags&hasRanges != 0 {
		record.Ranges = make(Ranges, r.length())
		for i := range record.Ranges {
			record.Ranges[i] = Range{Start: r.bytes(), End: r.bytes(), Time: r.time()}
		}
	}
	if flags&hasExactKey != 0 {
		record.ExactKey = r.bytes()
	}
	if flags&hasCells != 0 {
		count, latest := r.length(), r.time()
		if keepCells {
			record.Cells = make([]Cell, 0, count)
		}
		for range count {
			if cell := r.cell(latest); keepCells {
				record.Cells = append(record.Cells, cell)
			}
		}
	}
	if r.malformed || len(r.rest) > 0 {
		return Record{}, errMalformed
	}
	return record, nil
}

// reader returns zeros once the input has proved malformed.
type reader struct {
	rest      []byte
	malformed bool
}

func (r *reader) cell(latest Timestamp) Cell {
	flags := r.flags(cellFlags)
	cell := Cell{Column: r.bytes(), Time: latest}
	if flags&cellHasPath != 0 {
		cell.Path = r.bytes()
	}
	if flags&cellIsOlder != 0 {
		cell.Time -= Timestamp(r.uvarint())
	}
	if flags&cellHasExpiry != 0 {
		cell.Expiry = int64(r.uvarint())
	}
	if flags&cellHasValue != 0 {
		cell.Value = r.bytes()
	}
	if flags&cellHasExactKey != 0 {
		cell.ExactKey = r.bytes()
	}
	return cell
}

func (r *reader) require(wellFormed bool) bool {
	if !wellFormed {
		r.rest, r.malformed = nil, true
	}
	return wellFormed
}

func (r *reader) flags(known byte) (flags byte) {
	if r.require(len(r.rest) > 0 && r.rest[0]&^known == 0) {
		flags, r.rest = r.rest[0], r.rest[1:]
	}
	return flags
}

func (r *reader) time() (t Timestamp) {
	if r.require(len(r.rest) >= 8) {
		t, r.rest = Timestamp(binary.BigEndian.Uint64(r.rest)), r.rest[8:]
	}
	return t
}

func (r *reader) uvarint() uint64 {
	n, size := binary.Uvarint(r.rest)
	if r.require(size > 0) {
		r.rest = r.rest[size:]
	}
	return n
}

// length reads a count of things that each take at least a byte.
func (r *reader) length() int {
	if n := r.uvarint(); r.require(n <= uint64(len(r.rest))) {
		return int(n)
	}
	return 0
}

func (r *reader) bytes() (content []byte) {
	size := r.length()
	content, r.rest = r.rest[:size:size], r.rest[size:]
	return content
}
