package keys

import (
	"encoding/binary"
	"slices"

	"github.com/hengedb/henge/pkg/value"
)

// PartitionOf returns the prefix that names key's partition. It reports false if key is not in one,
// as a bound between tokens is not.
func PartitionOf(key []byte) ([]byte, bool) {
	if len(key) < partitionAt || key[0] != DataTag {
		return nil, false
	}
	end := partitionAt + int(binary.BigEndian.Uint16(key[lengthAt:]))
	if end > len(key) {
		return nil, false
	}
	return key[:end:end], true
}

// Split returns the length of the part of any key that bloom filters hold: its partition, or all of
// it. Ordering by that part and then the rest is the same as ordering by bytes.
func Split(key []byte) int {
	if partition, ok := PartitionOf(key); ok {
		return len(partition)
	}
	return len(key)
}

// Locate returns the table and token of a key, or of a bound from TokenStart.
func Locate(key []byte) (table uint64, token int64, ok bool) {
	if len(key) < lengthAt || key[0] != DataTag {
		return 0, 0, false
	}
	return binary.BigEndian.Uint64(key[1:]), int64(binary.BigEndian.Uint64(key[tokenAt:]) ^ 1<<63), true
}

// UpToToken returns the nearest bound, at or before a key, that holds nothing of a row but its token. It is
// what may be kept of a position where nothing is encrypted.
func UpToToken(key []byte) []byte { return slices.Clip(key[:min(len(key), lengthAt)]) }

// PartitionKey returns the tuple of partition key values in a head's or row's key.
func PartitionKey(key []byte) value.Value {
	return key[partitionAt:Split(key)]
}

// ClusteringKey returns the clustering values in a row's key, or none for a head's. descending
// gives each column's direction.
func ClusteringKey(key []byte, descending []bool) []value.Value {
	rest := key[Split(key):]
	if len(rest) == 0 {
		return nil
	}
	rest = rest[1:]
	if slices.Contains(descending, true) {
		rest = slices.Clone(rest)
	}
	values := make([]value.Value, len(descending))
	inverted := false
	for i := range descending {
		if descending[i] != inverted {
			value.Invert(rest)
			inverted = !inverted
		}
		values[i], rest = value.CutSortKey(rest)
	}
	return values
}
