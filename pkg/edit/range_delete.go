package edit

import (
	"bytes"
	"slices"

	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
)

// maxCutDepth bounds the pieces of a range delete whose bounds are long.
const maxCutDepth = 24

// deleteRange returns a range's tombstones, each under the longest prefix of all the keys that it
// covers. The range is first cut wherever a prefix of either bound ends, so that a piece differs from
// its key in one byte: however many ranges are deleted, a key then holds at most 256 tombstones.
func (p *Plan) deleteRange(time record.Timestamp) []Record {
	head, start, end := p.Place.Head, p.Span.Start, p.Span.End
	if bytes.Equal(start, end) {
		return nil
	}
	cuts, shared := [][]byte{start, end}, len(keys.SharedPrefix(start, end))
	for n := shared + 1; n <= shared+maxCutDepth; n++ {
		if n < len(start) {
			cuts = append(cuts, keys.PrefixEnd(start[:n]))
		}
		if n < len(end) {
			cuts = append(cuts, end[:n])
		}
	}
	slices.SortFunc(cuts, bytes.Compare)
	cuts = slices.CompactFunc(cuts, bytes.Equal)

	records := []Record{{head, record.Record{RangesDeleted: time}}}
	for i, from := range cuts[:len(cuts)-1] {
		to, at := cuts[i+1], from
		for bytes.Compare(keys.PrefixEnd(at), to) < 0 {
			at = at[:len(at)-1]
		}
		records = append(records, Record{at, record.Record{Ranges: record.Ranges{{Start: from[len(head):], End: to[len(head):], Time: time}}}})
	}
	return records
}
