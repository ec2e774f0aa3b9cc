package cqltype

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/hengedb/henge/pkg/value"
)

// AppendSized appends a value as the protocol has it, after its length. An absent one is null.
func AppendSized(out []byte, t value.Type, v value.Value) []byte {
	out = binary.BigEndian.AppendUint32(out, math.MaxUint32)
	if IsNull(v) {
		return out
	}
	start := len(out)
	out = Append(out, t, v)
	binary.BigEndian.PutUint32(out[start-4:], uint32(len(out)-start))
	return out
}

// IsNull reports whether a value is null, which only an element of a tuple is, or absent. CQL knows no difference.
func IsNull(v value.Value) bool { return v == nil || v.Kind() == value.Null }

// Append appends a value that is not null, without its length.
func Append(out []byte, t value.Type, v value.Value) []byte {
	if !t.Kind.Nested() {
		return value.AppendSerialized(out, v)
	}
	if t.Collection() {
		out = binary.BigEndian.AppendUint32(out, uint32(v.Len()))
	}
	i := 0
	for element := range v.Elements() {
		switch of := Element(t, i); {
		case t.Kind == value.Tuple && i == len(t.Elements):
			return out // The rest are fields that a later version of its user type has.
		case t.Dimension == 0:
			out = AppendSized(out, of, element)
		case fixedWidth(of) > 0:
			out = Append(out, of, element)
		default:
			start := len(out)
			out = Append(out, of, element)
			out = slices.Insert(out, start, value.AppendUnsignedVint(nil, uint64(len(out)-start))...)
		}
		i++
	}
	return out
}

// fixedWidth is 0 for the types whose values have their length before them in a vector. A few of those have but one.
func fixedWidth(t value.Type) int {
	switch t.Kind {
	case value.Boolean:
		return 1
	case value.Int, value.Float:
		return 4
	case value.Bigint, value.Double, value.Timestamp:
		return 8
	case value.UUID, value.TimeUUID:
		return 16
	}
	if t.Dimension > 0 {
		return min(t.Dimension*fixedWidth(t.Elements[0]), math.MaxInt32)
	}
	return 0
}

// cutUnsignedVint undoes value.AppendUnsignedVint. It returns a nil rest if there is none.
func cutUnsignedVint(data []byte) (n uint64, rest []byte) {
	if len(data) == 0 {
		return 0, nil
	}
	extra := bits.LeadingZeros8(^data[0])
	if len(data) <= extra {
		return 0, nil
	}
	n = uint64(data[0] & (0xff >> extra))
	for _, b := range data[1 : 1+extra] {
		n = n<<8 | uint64(b)
	}
	return n, data[1+extra:]
}
