package record

import (
	"bytes"
	"slices"
	"sort"
)

// Range deletes the rows of a partition whose keys, without the partition's prefix, are from Start
// up to but not including End.
type Range struct {
	Start, End []byte
	Time       Timestamp
}

// Ranges are sorted, do not overlap, and differ in time where they touch.
type Ranges []Range

// Deleted returns when the row with that key was deleted, or zero.
func (ranges Ranges) Deleted(key []byte) Timestamp {
	i := sort.Search(len(ranges), func(i int) bool { return bytes.Compare(ranges[i].End, key) > 0 })
	if i < len(ranges) && bytes.Compare(ranges[i].Start, key) <= 0 {
		return ranges[i].Time
	}
	return 0
}

// mergeRanges gives each key the later of its times in a and b.
func mergeRanges(a, b Ranges) Ranges {
	if len(a) == 0 {
		return b
	}
	if len(b) == 0 {
		return a
	}
	return combineRanges(a, b, func(a, b Timestamp) Timestamp { return max(a, b) })
}

// combineRanges gives each key a time made from those that it has in a and b, which are not both empty.
func combineRanges(a, b Ranges, combine func(a, b Timestamp) Timestamp) Ranges {
	bounds := make([][]byte, 0, 2*(len(a)+len(b)))
	for _, r := range slices.Concat(a, b) {
		bounds = append(bounds, r.Start, r.End)
	}
	slices.SortFunc(bounds, bytes.Compare)
	bounds = slices.CompactFunc(bounds, bytes.Equal)

	var merged Ranges
	var previous Timestamp
	for i, start := range bounds[:len(bounds)-1] {
		time := combine(a.Deleted(start), b.Deleted(start))
		switch time {
		case 0:
		case previous:
			merged[len(merged)-1].End = bounds[i+1]
		default:
			merged = append(merged, Range{start, bounds[i+1], time})
		}
		previous = time
	}
	return merged
}
