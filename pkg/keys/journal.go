package keys

import "encoding/binary"

// A range files its journals under its first token, so that they can be in the order of time. They stay
// with the lower part of a split.
//
//	'd' journal(8) first token(8) length(2) section(1) number(8)   and, in a timer, the row's key

// Section is a part of a journal.
type Section byte

// The sections.
const (
	// Changes is a table's change log, by time.
	Changes Section = 'c'
	// LogState is one record, with the number 0.
	LogState Section = 'l'
	// Largest is one record too: how large the table's rows have ever been.
	Largest Section = 'm'
	// Positions is how far a global index has got in each log, by the log's first token.
	Positions Section = 'p'
	// Timers are the rows to look at, by the time at which something of them expires.
	Timers Section = 't'
)

const numberAt, timedAt = partitionAt + 1, partitionAt + 1 + 8

// JournalOf returns the id of the journal of an ordered table or index.
func JournalOf(table uint64) uint64 {
	keyspace, _, number := SplitTableID(table)
	return TableID(keyspace, Journal, number)
}

// Journaled undoes JournalOf.
func Journaled(journal uint64) uint64 {
	keyspace, _, number := SplitTableID(journal)
	return TableID(keyspace, OrderedRows, number)
}

// Key returns the key of a number in the section of a table's journal, in the range with that first token.
func (s Section) Key(table uint64, first, number int64) []byte {
	return named(JournalOf(table), first, binary.BigEndian.AppendUint64([]byte{byte(s)}, uint64(number)^1<<63))
}

// End returns the bound after all of the section.
func (s Section) End(table uint64, first int64) []byte {
	return PrefixEnd(s.Key(table, first, 0)[:numberAt])
}

// CutNumber undoes Section.Key. What follows is a timer's row.
func CutNumber(key []byte) (number int64, rest []byte) {
	return int64(binary.BigEndian.Uint64(key[numberAt:]) ^ 1<<63), key[timedAt:]
}
