package keys

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/hengedb/henge/pkg/value"
)

// Token returns the token that Cassandra's Murmur3Partitioner gives a partition key.
func Token(partitionKey []value.Value) int64 {
	serialized := make([]byte, 0, 128)
	if len(partitionKey) == 1 {
		serialized = value.AppendSerialized(serialized, partitionKey[0])
	} else {
		// Each part of a compound key has a two-byte length before it, and a zero after.
		for _, v := range partitionKey {
			start := len(serialized) + 2
			serialized = value.AppendSerialized(append(serialized, 0, 0), v)
			binary.BigEndian.PutUint16(serialized[start-2:], uint16(len(serialized)-start))
			serialized = append(serialized, 0)
		}
	}
	// The least token is the ring's start, which no key has.
	if token := murmur3(serialized); token != math.MinInt64 {
		return token
	}
	return math.MaxInt64
}

// murmur3 is the first half of MurmurHash3 x64 128 with seed 0, as Cassandra computes it: the bytes
// of the last partial block are sign-extended, so libraries give other answers.
func murmur3(data []byte) int64 {
	var h1, h2 uint64
	rest := data
	for ; len(rest) >= 16; rest = rest[16:] {
		h1 ^= scrambleLow(binary.LittleEndian.Uint64(rest))
		h1 = (bits.RotateLeft64(h1, 27)+h2)*5 + 0x52dce729
		h2 ^= scrambleHigh(binary.LittleEndian.Uint64(rest[8:]))
		h2 = (bits.RotateLeft64(h2, 31)+h1)*5 + 0x38495ab5
	}

	var tail [2]uint64
	for i, b := range rest {
		tail[i/8] ^= uint64(int8(b)) << (i % 8 * 8)
	}
	h1 ^= scrambleLow(tail[0]) ^ uint64(len(data))
	h2 ^= scrambleHigh(tail[1]) ^ uint64(len(data))

	h1 += h2
	h2 += h1
	return int64(avalanche(h1) + avalanche(h2))
}

const murmurC1, murmurC2 = 0x87c37b91114253d5, 0x4cf5ad432745937f

func scrambleLow(k uint64) uint64  { return bits.RotateLeft64(k*murmurC1, 31) * murmurC2 }
func scrambleHigh(k uint64) uint64 { return bits.RotateLeft64(k*murmurC2, 33) * murmurC1 }

func avalanche(h uint64) uint64 {
	h = (h ^ h>>33) * 0xff51afd7ed558ccd
	h = (h ^ h>>33) * 0xc4ceb9fe1a85ec53
	return h ^ h>>33
}

// Segment returns the first and last token of one of total equal parts of the ring.
func Segment(index, total int) (first, last int64) {
	start := func(i int) int64 {
		offset, _ := bits.Div64(uint64(i%total), 0, uint64(total))
		return int64(offset ^ 1<<63)
	}
	// The part after the last would start at the least token, and one less wraps to the greatest.
	return start(index), start(index+1) - 1
}
