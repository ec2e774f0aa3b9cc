package index

import (
	"bytes"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
)

// Write sets or deletes one entry.
type Write struct {
	Key []byte
	// Before and After have no cells where there is no entry.
	Before, After record.Record
}

// Stored returns the record to store, or nil to delete the entry.
func (w Write) Stored() []byte {
	if len(w.After.Cells) == 0 {
		return nil
	}
	return w.After.Encode()
}

// Size returns that of the larger of the entries, as an item.
func (w Write) Size(ix *schema.Index) int {
	return max(ix.Entries.ItemSize(w.Key, w.Before), ix.Entries.ItemSize(w.Key, w.After))
}

// Diff returns what a change to a row does to an index. Its error says that the change takes the row past a
// limit, and so out of the index: that is a reason to refuse a change that has not been made yet.
func Diff(ix *schema.Index, key []byte, before, after record.Record) (writes []Write, err error) {
	old, wasOut := Entries(ix, key, before)
	next, isOut := Entries(ix, key, after)
	if wasOut == nil && fault.Is(isOut, fault.LimitExceeded) {
		err = isOut
	}
	for len(old)+len(next) > 0 {
		switch {
		case len(next) == 0 || len(old) > 0 && bytes.Compare(old[0].Key, next[0].Key) < 0:
			writes, old = append(writes, Write{Key: old[0].Key, Before: old[0].Record}), old[1:]
		case len(old) == 0 || !bytes.Equal(old[0].Key, next[0].Key):
			writes, next = append(writes, Write{Key: next[0].Key, After: next[0].Record}), next[1:]
		default:
			if !old[0].Equal(next[0].Record) {
				writes = append(writes, Write{next[0].Key, old[0].Record, next[0].Record})
			}
			old, next = old[1:], next[1:]
		}
	}
	return writes, err
}
