// Package keys is the layout of the keys under which tables are stored. Their byte order is the
// order of a scan.
//
//	'd' table(8) token(8) length(2) partition key   a partition's head: its tombstone and statics
//	              ... the same ...  0x01 clustering key   a row
//
// Integers are big-endian, and the token's sign is flipped. The partition key is a tuple in the
// format of pkg/value; the clustering key is its columns' sort keys, inverted where descending.
package keys

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/hengedb/henge/pkg/value"
)

// DataTag begins every key of this package. A storage node keeps its own state under other bytes.
const DataTag = 'd'

const (
	tokenAt     = 1 + 8
	lengthAt    = tokenAt + 8
	partitionAt = lengthAt + 2

	rowsStart = 0x01
	rowsEnd   = 0x02
)

// Table returns the prefix of a table's keys.
func Table(table uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte{DataTag}, table)
}

// TokenStart returns the bound before every partition with that token.
func TokenStart(table uint64, token int64) []byte {
	return appendToken(nil, table, token)
}

// TokenEnd returns the bound after every partition with that token.
func TokenEnd(table uint64, token int64) []byte {
	if token == math.MaxInt64 {
		return Table(table + 1)
	}
	return TokenStart(table, token+1)
}

func appendToken(key []byte, table uint64, token int64) []byte {
	key = binary.BigEndian.AppendUint64(append(key, DataTag), table)
	return binary.BigEndian.AppendUint64(key, uint64(token)^1<<63)
}

// Partition returns the key of a partition's head, which is the prefix of all its keys. The values
// must be within limits.KeyBytes.
func Partition(table uint64, partitionKey []value.Value) []byte {
	tuple := value.NewTuple(partitionKey...)
	key := appendToken(make([]byte, 0, partitionAt+len(tuple)), table, Token(partitionKey))
	return append(binary.BigEndian.AppendUint16(key, uint16(len(tuple))), tuple...)
}

// Rows returns the prefix of a partition's rows, to which clustering columns are appended.
func Rows(partition []byte) []byte {
	return append(slices.Clip(partition), rowsStart)
}

// PartitionEnd returns the bound after every key of a partition.
func PartitionEnd(partition []byte) []byte {
	return append(slices.Clip(partition), rowsEnd)
}

// AppendClustering appends one clustering column to a key that Rows began.
func AppendClustering(key []byte, v value.Value, descending bool) []byte {
	return orient(value.AppendSortKey(slices.Clip(key), v), len(key), descending)
}

// AppendClusteringPrefix appends what begins every text or blob column that begins with v.
func AppendClusteringPrefix(key []byte, v value.Value, descending bool) []byte {
	return orient(value.AppendSortKeyPrefix(slices.Clip(key), v), len(key), descending)
}

func orient(key []byte, from int, descending bool) []byte {
	if descending {
		value.Invert(key[from:])
	}
	return key
}

// Next returns the least key after key.
func Next(key []byte) []byte {
	return append(slices.Clip(key), 0)
}

// IsNext reports whether end is Next(key), so that the two bound one key.
func IsNext(key, end []byte) bool {
	return len(end) == len(key)+1 && end[len(key)] == 0 && bytes.HasPrefix(end, key)
}

// PrefixEnd returns the least key after all that begin with prefix, which is not all 0xff.
func PrefixEnd(prefix []byte) []byte {
	last := len(prefix) - 1
	for prefix[last] == 0xff {
		last--
	}
	end := bytes.Clone(prefix[:last+1])
	end[last]++
	return end
}

// SharedPrefix returns the longest prefix of both keys.
func SharedPrefix(a, b []byte) []byte {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return a[:n:n]
}

// FromToken returns a key without its table.
func FromToken(key []byte) []byte { return key[tokenAt:] }
