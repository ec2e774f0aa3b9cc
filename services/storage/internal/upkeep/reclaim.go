package upkeep

import "github.com/hengedb/henge/pkg/api/clusterv1"

// A table's files are compacted if they take this many times what its rows do, and slack besides. While
// it is being written, Pebble compacts it anyway, and some excess is normal.
const (
	idleExcess, busyExcess = 2, 8
	slack                  = 128 << 10
)

// reclaim returns the space of a table's deleted rows, given what a pass has found to be left.
func (r replica) reclaim(found *clusterv1.TableStanding) error {
	span, excess := r.bounds(found.Table), uint64(idleExcess)
	if found.Version != r.group.Activity.Version(found.Table) {
		excess = busyExcess
	}
	size, err := r.Engine.SpanBytes(span.Start, span.End)
	if size > excess*(found.Bytes+slack) {
		r.Engine.Reclaim(span)
	}
	return err
}
