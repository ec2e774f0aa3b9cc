package record

import "math"

// Covers reports whether a stored record may have a tombstone over other keys than its own. It does
// not decode it.
func Covers(stored []byte, isHead bool) bool {
	return len(stored) > 0 && (stored[0]&hasRanges != 0 || isHead && stored[0]&hasDeleted != 0)
}

// Earliest returns a time that is no later than any in the stored form of one write, whose cells differ
// by at most one. It reads only the record's beginning.
func Earliest(stored []byte) Timestamp {
	r, earliest := reader{rest: stored}, Timestamp(math.MaxUint64)
	flags := r.flags(recordFlags)
	for _, flag := range [...]byte{hasDeleted, hasRangesDeleted} {
		if flags&flag != 0 {
			earliest = min(earliest, r.time())
		}
	}
	if flags&hasRanges != 0 {
		for range r.length() {
			r.bytes()
			r.bytes()
			earliest = min(earliest, r.time())
		}
	}
	if flags&hasExactKey != 0 {
		r.bytes()
	}
	if flags&hasCells != 0 {
		r.length()
		earliest = min(earliest, max(r.time(), 1)-1)
	}
	return earliest
}

// Above returns the record without the cells and row tombstone that a tombstone from outside it hides.
// It reuses the record's memory.
func (r Record) Above(deleted Timestamp) Record {
	if r.Cells = dropHidden(r.Cells, deleted); r.Deleted <= deleted {
		r.Deleted = 0
	}
	return r
}

// Empty reports whether the record says nothing, and so need not be stored.
func (r Record) Empty() bool {
	return r.Deleted == 0 && r.RangesDeleted == 0 && len(r.Ranges) == 0 && len(r.Cells) == 0
}
