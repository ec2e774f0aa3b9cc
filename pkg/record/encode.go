package record

import "encoding/binary"

// A record is a flag byte, the parts that the flags name in the order below, then its cells to the
// end. Times are 8 bytes, big-endian. Byte strings have a uvarint length.
const (
	hasDeleted       = 1 << iota // a time
	hasRangesDeleted             // a time
	hasRanges                    // a uvarint count, then the start, end and time of each
	hasExactKey                  // a byte string
	hasCells                     // a uvarint count, then the latest of their times
	recordFlags      = 1<<iota - 1
)

// A cell is a flag byte, its column as a byte string, then the parts that the flags name.
const (
	cellHasPath     = 1 << iota // a byte string
	cellIsOlder                 // a uvarint: by how much it precedes the latest cell
	cellHasExpiry               // a uvarint
	cellHasValue                // a byte string
	cellHasExactKey             // a byte string
	cellFlags       = 1<<iota - 1
)

// Encode returns the record's stored form.
func (r Record) Encode() []byte {
	var latest Timestamp
	size := 32 + len(r.ExactKey)
	for i := range r.Cells {
		cell := &r.Cells[i]
		latest = max(latest, cell.Time)
		size += 6 + len(cell.Column) + len(cell.Path) + len(cell.Value)
	}

	w := writer{out: make([]byte, 1, size)}
	if w.flag(hasDeleted, r.Deleted != 0) {
		w.time(r.Deleted)
	}
	if w.flag(hasRangesDeleted, r.RangesDeleted != 0) {
		w.time(r.RangesDeleted)
	}
	if w.flag(hasRanges, len(r.Ranges) > 0) {
		w.uvarint(uint64(len(r.Ranges)))
		for _, deleted := range r.Ranges {
			w.bytes(deleted.Start)
			w.bytes(deleted.End)
			w.time(deleted.Time)
		}
	}
	if w.flag(hasExactKey, len(r.ExactKey) > 0) {
		w.bytes(r.ExactKey)
	}
	if w.flag(hasCells, len(r.Cells) > 0) {
		w.uvarint(uint64(len(r.Cells)))
		w.time(latest)
		for i := range r.Cells {
			w.cell(&r.Cells[i], latest)
		}
	}
	return w.out
}

type writer struct {
	out []byte
	// flagsAt is the position of the flag byte being filled.
	flagsAt int
}

func (w *writer) cell(cell *Cell, latest Timestamp) {
	w.flagsAt = len(w.out)
	w.out = append(w.out, 0)
	w.bytes(cell.Column)
	if w.flag(cellHasPath, len(cell.Path) > 0) {
		w.bytes(cell.Path)
	}
	if w.flag(cellIsOlder, cell.Time != latest) {
		w.uvarint(uint64(latest - cell.Time))
	}
	if w.flag(cellHasExpiry, cell.Expiry != 0) {
		w.uvarint(uint64(cell.Expiry))
	}
	if w.flag(cellHasValue, len(cell.Value) > 0) {
		w.bytes(cell.Value)
	}
	if w.flag(cellHasExactKey, len(cell.ExactKey) > 0) {
		w.bytes(cell.ExactKey)
	}
}

func (w *writer) flag(flag byte, present bool) bool {
	if present {
		w.out[w.flagsAt] |= flag
	}
	return present
}

func (w *writer) uvarint(n uint64) { w.out = binary.AppendUvarint(w.out, n) }
func (w *writer) time(t Timestamp) { w.out = binary.BigEndian.AppendUint64(w.out, uint64(t)) }

func (w *writer) bytes(content []byte) {
	w.uvarint(uint64(len(content)))
	w.out = append(w.out, content...)
}
