package keys

import "encoding/binary"

// A table's id is its keyspace's id (30 bits), its Kind (2) and a number (32). So a key alone says
// which range holds it, and all that a keyspace's Raft groups replicate lies in one run of ids.

// Kind is what a table holds.
type Kind uint64

// The kinds. The number of a table of rows is the catalog revision that created it.
const (
	TunableRows Kind = iota
	OrderedRows
	// RangeState is what ranges keep for themselves. It is filed by token, as rows are, so it moves
	// and splits with them.
	RangeState
	// Journal is what ranges keep for the ordered table, or index, of the same number: see journal.go.
	Journal
)

// StateTable is the number of a RangeState table.
type StateTable uint64

// The state tables.
const (
	// Requests, and the table after it, hold outcomes by request id, for even and odd generations.
	Requests StateTable = iota
	_
	Locks
	// Decisions are the commits that some prepared range has yet to hear of.
	Decisions
	// Unsettled are the writes to tunable tables that are in the log, but not yet on a quorum.
	Unsettled
	// Closed says that a range's keyspace is being dropped. It is under the range's first token.
	Closed
	// Lineage says where a range came from, and which have split from it. It is under its first token too.
	Lineage
)

// TableID returns the id of a table.
func TableID(keyspace uint64, kind Kind, number uint64) uint64 {
	return keyspace<<34 | uint64(kind)<<32 | number
}

// SplitTableID undoes TableID.
func SplitTableID(id uint64) (keyspace uint64, kind Kind, number uint64) {
	return id >> 34, Kind(id >> 32 & 3), id & (1<<32 - 1)
}

// QuotaID returns the id of a keyspace's quota. It is below those of its tables.
func QuotaID(keyspace uint64) uint64 { return TableID(keyspace, TunableRows, 0) }

// Keyspace returns the id of a key's keyspace.
func Keyspace(key []byte) uint64 {
	table, _, _ := Locate(key)
	keyspace, _, _ := SplitTableID(table)
	return keyspace
}

// KindOf returns the kind of a key's table.
func KindOf(key []byte) Kind {
	table, _, _ := Locate(key)
	_, kind, _ := SplitTableID(table)
	return kind
}

// Replicated returns the ids of a keyspace's tables that only Raft changes: from first up to end.
func Replicated(keyspace uint64) (first, end uint64) {
	return TableID(keyspace, OrderedRows, 0), TableID(keyspace+1, TunableRows, 0)
}

// ID returns the table's id in a keyspace.
func (t StateTable) ID(keyspace uint64) uint64 { return TableID(keyspace, RangeState, uint64(t)) }

// RequestsOf returns the table for a generation's request ids.
func RequestsOf(generation uint64) StateTable { return Requests + StateTable(generation%2) }

// Key returns the key of a name in the table, in the same range as the key near.
func (t StateTable) Key(near, name []byte) []byte {
	_, token, _ := Locate(near)
	return named(t.ID(Keyspace(near)), token, name)
}

func named(table uint64, token int64, name []byte) []byte {
	key := appendToken(make([]byte, 0, partitionAt+len(name)), table, token)
	return append(binary.BigEndian.AppendUint16(key, uint16(len(name))), name...)
}
