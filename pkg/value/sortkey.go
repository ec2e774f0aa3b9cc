package value

import (
	"bytes"
	"cmp"
	"encoding/binary"
)

// A sort key is a value's kind, then its payload in a form whose byte order is Cassandra's order
// for that kind. No sort key is a prefix of another, so they can be joined, and inverting the bytes
// reverses the order. Sort keys are stored.

// Compare orders values: by kind, then as Cassandra does. Decimals that differ only in scale are
// equal, and so are all NaNs, and tuples that differ only in nulls at their end.
func Compare(a, b Value) int {
	switch kind := a.Kind(); {
	case kind != b.Kind():
		return cmp.Compare(kind, b.Kind())
	case kind == Text || kind == Blob:
		return bytes.Compare(a, b)
	case kind == Number || kind == Varint || kind == Decimal:
		return compareByValue(a, b)
	}
	var left, right [64]byte
	return bytes.Compare(AppendSortKey(left[:0], a), AppendSortKey(right[:0], b))
}

// Variable-length bytes escape each zero, and end with a zero that sorts below an escaped one.
const (
	escapedZero = 0xff
	endOfBytes  = 0x01
	// endOfElements sorts below every kind, so a shorter collection comes first.
	endOfElements = 0x00
)

// AppendSortKey appends v's sort key.
func AppendSortKey(key []byte, v Value) []byte {
	kind := v.Kind()
	if kind == Text || kind == Blob || kind == Inet {
		return append(AppendSortKeyPrefix(key, v), 0, endOfBytes)
	}
	key = append(key, byte(kind))
	switch kind {
	case Null:
		return key
	case Number, Varint, Decimal:
		return appendExact(key, v.Bytes())
	case Tuple:
		for _, element := range v.Significant() {
			key = AppendSortKey(key, element)
		}
		return append(key, endOfElements)
	case List, Set, Map:
		for element := range v.Elements() {
			key = AppendSortKey(key, element)
		}
		return append(key, endOfElements)
	}

	start := len(key)
	key = append(key, v.Bytes()...)
	payload := key[start:]
	switch kind {
	case Float, Double:
		orderFloat(payload, v.isNaN())
	case UUID, TimeUUID:
		orderUUID(kind, payload)
	case Bigint, Int, Smallint, Tinyint, Timestamp, Date, Time:
		payload[0] ^= 0x80
	}
	return key
}

// AppendSortKeyPrefix appends the bytes that begin the sort key of all text, or all blobs, that
// begin with v, and of nothing else.
func AppendSortKeyPrefix(key []byte, v Value) []byte {
	key = append(key, v[0])
	for rest := v.Bytes(); ; {
		before, after, found := bytes.Cut(rest, []byte{0})
		key = append(key, before...)
		if !found {
			return key
		}
		key, rest = append(key, 0, escapedZero), after
	}
}

func orderFloat(payload []byte, nan bool) {
	switch {
	case nan:
		clear(payload)
		Invert(payload)
	case payload[0]&0x80 != 0:
		Invert(payload)
	default:
		payload[0] ^= 0x80
	}
}

// orderUUID puts the version first. A version 1 UUID then sorts by its time, whose parts it holds
// in reverse; the rest of a timeuuid sorts as signed bytes.
func orderUUID(kind Kind, payload []byte) {
	high := binary.BigEndian.Uint64(payload)
	if version := high >> 12 & 0xf; version == 1 {
		high = high<<48 | high>>16&0xffff<<32 | high>>32
	} else {
		high = version<<60 | high>>16<<12 | high&0xfff
	}
	binary.BigEndian.PutUint64(payload, high)
	signTail(kind, payload)
}

func signTail(kind Kind, payload []byte) {
	if kind == TimeUUID {
		binary.BigEndian.PutUint64(payload[8:], binary.BigEndian.Uint64(payload[8:])^0x8080808080808080)
	}
}

// Invert flips every bit of a sort key in place, which reverses its order.
func Invert(key []byte) {
	for i := range key {
		key[i] = ^key[i]
	}
}

// SurvivesSortKey reports whether CutSortKey gives back v itself, rather than only an equal value.
func (v Value) SurvivesSortKey() bool {
	switch kind := v.Kind(); {
	case kind.Nested():
		for element := range v.Elements() {
			if !element.SurvivesSortKey() {
				return false
			}
		}
		return kind != Tuple || len(v.Significant()) == v.Len()
	default:
		return kind != Decimal && !v.isNaN()
	}
}
