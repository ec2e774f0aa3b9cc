package workload

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
)

// A row is its key, a version, and random bytes that follow from the two. So it does not compress,
// and any reply can be checked with no record of what was written.
const headerBytes = 16

func fillRow(row []byte, key, version uint64) {
	binary.BigEndian.PutUint64(row, key)
	binary.BigEndian.PutUint64(row[8:], version)
	var random rand.PCG
	random.Seed(key, version)
	rest := row[headerBytes:]
	for ; len(rest) >= 8; rest = rest[8:] {
		binary.LittleEndian.PutUint64(rest, random.Uint64())
	}
	for i := range rest {
		rest[i] = byte(random.Uint64())
	}
}

// rowKey returns the key of a row, if fillRow wrote it. It overwrites spare, which is a row's size.
func rowKey(row, spare []byte) (key uint64, intact bool) {
	if len(row) != len(spare) {
		return 0, false
	}
	key = binary.BigEndian.Uint64(row)
	fillRow(spare, key, binary.BigEndian.Uint64(row[8:]))
	return key, bytes.Equal(row, spare)
}
