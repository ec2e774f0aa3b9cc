package value

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/cockroachdb/apd/v3"
)

// CutSortKey decodes the sort key at the start of key, which AppendSortKey wrote, and returns what
// follows it.
func CutSortKey(key []byte) (v Value, rest []byte) {
	kind, rest := Kind(key[0]), key[1:]
	switch kind {
	case Text, Blob, Inet:
		return cutEscaped(kind, rest)
	case Number, Varint, Decimal:
		return cutExact(kind, rest)
	case List, Set, Map, Tuple:
		var elements []Value
		for rest[0] != endOfElements {
			v, rest = CutSortKey(rest)
			elements = append(elements, v)
		}
		return Pack(kind, elements), rest[1:]
	}

	v = tagged(kind, rest[:kind.width()])
	payload := v.Bytes()
	switch kind {
	case Float, Double:
		if payload[0] ^= 0x80; payload[0]&0x80 != 0 {
			Invert(payload)
			payload[0] ^= 0x80
		}
	case UUID, TimeUUID:
		restoreUUID(kind, payload)
	case Bigint, Int, Smallint, Tinyint, Timestamp, Date, Time:
		payload[0] ^= 0x80
	}
	return v, rest[kind.width():]
}

func cutEscaped(kind Kind, key []byte) (Value, []byte) {
	v := Value{byte(kind)}
	for {
		before, after, _ := bytes.Cut(key, []byte{0})
		v, key = append(v, before...), after[1:]
		if after[0] == endOfBytes {
			return v, key
		}
		v = append(v, 0)
	}
}

func cutExact(kind Kind, key []byte) (Value, []byte) {
	if key[0] == signZero {
		return tagged(kind, "0"), key[1:]
	}
	const magnitudeWidth = 4
	d := apd.Decimal{Negative: key[0] == signNegative}
	terminator := byte(0)
	if d.Negative {
		terminator = ^terminator
	}
	digits := bytes.IndexByte(key[1+magnitudeWidth:], terminator)
	body := slices.Clone(key[1 : 1+magnitudeWidth+digits])
	if d.Negative {
		Invert(body)
	}
	d.Coeff.SetString(string(body[magnitudeWidth:]), 10)
	d.Exponent = int32(int64(binary.BigEndian.Uint32(body)) + math.MinInt32 - int64(digits))
	format := byte('f')
	if kind == Decimal {
		format = 'G'
	}
	return d.Append(Value{byte(kind)}, format), key[1+len(body)+1:]
}

func restoreUUID(kind Kind, payload []byte) {
	high := binary.BigEndian.Uint64(payload)
	if version := high >> 60; version == 1 {
		high = high<<32 | high>>32&0xffff<<16 | high>>48
	} else {
		high = high>>12<<16 | version<<12 | high&0xfff
	}
	binary.BigEndian.PutUint64(payload, high)
	signTail(kind, payload)
}
