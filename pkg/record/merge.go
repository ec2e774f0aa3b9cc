package record

import (
	"bytes"
	"cmp"

	"github.com/hengedb/henge/pkg/value"
)

// Merge returns all that a and b know, last write winning. It is commutative, associative and
// idempotent. It drops cells that a tombstone hides, but never a tombstone or an expired cell, and
// it reads no clock. It changes neither argument.
func Merge(a, b Record) Record {
	merged := Record{
		Deleted:       max(a.Deleted, b.Deleted),
		Ranges:        mergeRanges(a.Ranges, b.Ranges),
		RangesDeleted: max(a.RangesDeleted, b.RangesDeleted),
		ExactKey:      a.ExactKey,
	}
	if bytes.Compare(b.ExactKey, a.ExactKey) > 0 {
		merged.ExactKey = b.ExactKey
	}
	merged.Cells = dropHidden(mergeCells(a.Cells, b.Cells), merged.Deleted)
	return merged
}

// MergeStored is Merge on stored forms.
func MergeStored(a, b []byte) ([]byte, error) {
	if bytes.Equal(a, b) {
		return a, nil
	}
	left, err := Decode(a)
	if err != nil {
		return nil, err
	}
	right, err := Decode(b)
	if err != nil {
		return nil, err
	}
	return Merge(left, right).Encode(), nil
}

func mergeCells(a, b []Cell) []Cell {
	merged := make([]Cell, 0, max(len(a), len(b)))
	for len(a) > 0 && len(b) > 0 {
		switch order := comparePlace(&a[0], &b[0]); {
		case order < 0:
			merged, a = append(merged, a[0]), a[1:]
		case order > 0:
			merged, b = append(merged, b[0]), b[1:]
		case compareVersion(&a[0], &b[0]) > 0:
			merged, a, b = append(merged, a[0]), a[1:], b[1:]
		default:
			merged, a, b = append(merged, b[0]), a[1:], b[1:]
		}
	}
	return append(append(merged, a...), b...)
}

// compareVersion orders two writes to one cell; the greater wins. At equal timestamps, as in
// Cassandra, a tombstone wins, then an expiring cell, then the later expiry, then the larger value.
func compareVersion(a, b *Cell) int {
	switch {
	case a.Time != b.Time:
		return cmp.Compare(a.Time, b.Time)
	case a.Value == nil || b.Value == nil:
		return cmp.Compare(len(b.Value), len(a.Value))
	case a.Expiry != b.Expiry:
		return cmp.Compare(a.Expiry, b.Expiry)
	case bytes.Equal(a.Value, b.Value):
		return bytes.Compare(a.ExactKey, b.ExactKey)
	}
	// Values of different kinds can serialize alike; their stored forms then decide.
	serialized := bytes.Compare(value.AppendSerialized(nil, a.Value), value.AppendSerialized(nil, b.Value))
	return cmp.Or(serialized, bytes.Compare(a.Value, b.Value))
}

// dropHidden removes, in place, the sorted cells that the row's tombstone or their column's hides.
func dropHidden(cells []Cell, deleted Timestamp) []Cell {
	var column []byte
	var columnTime Timestamp
	kept := cells[:0]
	for _, cell := range cells {
		if len(cell.Path) == 0 {
			column, columnTime = cell.Column, cell.Time
		} else if cell.Time <= columnTime && bytes.Equal(cell.Column, column) {
			continue
		}
		if cell.Time > deleted {
			kept = append(kept, cell)
		}
	}
	return kept
}
