package edit

import (
	"bytes"
	"slices"

	"github.com/hengedb/henge/pkg/record"
)

// Together merges the records that have the same key, and sorts them by it. It takes over the slice.
func Together(records []Record) []Record {
	slices.SortStableFunc(records, func(a, b Record) int { return bytes.Compare(a.Key, b.Key) })
	merged := records[:0]
	for first, end := 0, 0; first < len(records); first = end {
		for end < len(records) && bytes.Equal(records[end].Key, records[first].Key) {
			end++
		}
		merged = append(merged, Record{records[first].Key, mergeAll(records[first:end])})
	}
	return merged
}

// mergeAll goes by halves, so that many writes to one collection do not take quadratic time.
func mergeAll(records []Record) record.Record {
	if len(records) == 1 {
		return records[0].Record
	}
	return record.Merge(mergeAll(records[:len(records)/2]), mergeAll(records[len(records)/2:]))
}
