package cqltype

import (
	"encoding/binary"
	"math"
	"math/big"
	"net/netip"
	"slices"

	"github.com/cockroachdb/apd/v3"
	"github.com/google/uuid"

	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
)

// Decode checks a value as the protocol has it. The result shares no memory with it.
func Decode(t value.Type, data []byte) (value.Value, error) {
	switch t.Kind {
	case value.Text:
		v, err := value.TextOf(data)
		if err != nil || !t.ASCII {
			return v, err
		}
		return t.Conform(v)
	case value.Blob:
		return value.NewBlob(data), nil
	case value.List, value.Set, value.Map, value.Tuple:
		return decodeNested(t, data)
	}
	if v, fits, err := decodeScalar(t.Kind, data); fits {
		return v, err
	}
	if len(data) == 0 {
		return nil, refusal.Invalid("Henge has no empty %s; use null", Name(t))
	}
	return nil, malformed(t, data)
}

func malformed(t value.Type, data []byte) error {
	return refusal.Invalid("these %d bytes are not a value of type %s", len(data), Name(t))
}

var integerWidths = map[value.Kind]int{value.Tinyint: 1, value.Smallint: 2, value.Int: 4, value.Bigint: 8, value.Timestamp: 8, value.Time: 8}

func decodeScalar(kind value.Kind, data []byte) (v value.Value, fits bool, err error) {
	switch size := len(data); {
	case size == 0:
		return nil, false, nil
	case size == integerWidths[kind]:
		n := int64(int8(data[0]))
		for _, b := range data[1:] {
			n = n<<8 | int64(b)
		}
		v, err = value.NewInteger(kind, n)
	case kind == value.Date && size == 4:
		v, err = value.NewInteger(kind, int64(binary.BigEndian.Uint32(data))+math.MinInt32)
	case kind == value.Boolean && size == 1:
		v = value.NewBoolean(data[0] != 0)
	case kind == value.Float && size == 4:
		v = value.NewFloat(math.Float32frombits(binary.BigEndian.Uint32(data)))
	case kind == value.Double && size == 8:
		v = value.NewDouble(math.Float64frombits(binary.BigEndian.Uint64(data)))
	case (kind == value.UUID || kind == value.TimeUUID) && size == 16:
		v, err = value.NewUUID(kind, uuid.UUID(data))
	case kind == value.Inet && (size == 4 || size == 16):
		address, _ := netip.AddrFromSlice(data)
		v = value.NewInet(address)
	case kind == value.Varint:
		v, err = decodeExact(kind, data, 0)
	case kind == value.Decimal && size > 4:
		v, err = decodeExact(kind, data[4:], int32(binary.BigEndian.Uint32(data)))
	case kind == value.Duration:
		return decodeDuration(data)
	default:
		return nil, false, nil
	}
	return v, true, err
}

func decodeExact(kind value.Kind, twosComplement []byte, scale int32) (value.Value, error) {
	if len(twosComplement) > limits.BigDigits || scale < -limits.DecimalScale || scale > limits.DecimalScale {
		return nil, refusal.Invalid("a %s has at most %d digits, and a scale within ±%d", kind, limits.BigDigits, limits.DecimalScale)
	}
	n := new(big.Int).SetBytes(twosComplement)
	if twosComplement[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(twosComplement))))
	}
	return value.FromDecimal(kind, apd.NewWithBigInt(new(apd.BigInt).SetMathBigInt(n), -scale))
}

func decodeDuration(data []byte) (v value.Value, fits bool, err error) {
	var parts [3]int64
	for i := range parts {
		var zigzag uint64
		if zigzag, data = cutUnsignedVint(data); data == nil {
			return nil, false, nil
		}
		parts[i] = int64(zigzag>>1) ^ -int64(zigzag&1)
	}
	months, days := int32(parts[0]), int32(parts[1])
	v, err = value.NewDuration(months, days, parts[2])
	return v, int64(months) == parts[0] && int64(days) == parts[1], err
}

func decodeNested(t value.Type, whole []byte) (value.Value, error) {
	data, count := whole, max(t.Dimension, len(t.Elements))
	if t.Collection() {
		if len(data) < 4 {
			return nil, malformed(t, whole)
		}
		data, count = data[4:], int(binary.BigEndian.Uint32(data))*len(t.Elements)
	}
	elements := make([]value.Value, 0, min(count, len(data)/4+1))
	for len(elements) < count && (t.Kind != value.Tuple || len(data) > 0) {
		of := Element(t, len(elements))
		size, rest := cutSize(t, of, data)
		if rest == nil || size > len(rest) || size < 0 && t.Kind != value.Tuple {
			return nil, malformed(t, whole)
		}
		element, err := value.NewNull(), error(nil)
		if data = rest[max(size, 0):]; size >= 0 {
			element, err = Decode(of, rest[:size])
		}
		if err != nil {
			return nil, err
		}
		elements = append(elements, element)
	}
	if len(data) > 0 {
		return nil, malformed(t, whole)
	}
	return Collect(t.Kind, elements)
}

// cutSize returns the length of the element that data begins with, which is negative for null. The rest is nil if it has none.
func cutSize(t, element value.Type, data []byte) (int, []byte) {
	switch {
	case t.Dimension > 0 && fixedWidth(element) > 0:
		return fixedWidth(element), data
	case t.Dimension > 0:
		size, rest := cutUnsignedVint(data)
		return int(min(size, math.MaxInt32)), rest
	case len(data) < 4:
		return 0, nil
	default:
		return int(int32(binary.BigEndian.Uint32(data))), data[4:]
	}
}

// Collect returns a nested value from what its Elements would yield, in any order. Of a map's equal keys, the last wins.
func Collect(kind value.Kind, elements []value.Value) (value.Value, error) {
	if kind != value.Map {
		return value.NewNested(kind, elements)
	}
	entries := make([]value.Entry, 0, len(elements)/2)
	for i := len(elements) - 2; i >= 0; i -= 2 {
		entries = append(entries, value.Entry{Key: elements[i], Value: elements[i+1]})
	}
	slices.SortStableFunc(entries, func(a, b value.Entry) int { return value.Compare(a.Key, b.Key) })
	return value.NewMap(slices.CompactFunc(entries, func(a, b value.Entry) bool { return value.Equal(a.Key, b.Key) })...)
}

// Reinterpret returns the value of one type that has the bytes of a value of another.
func Reinterpret(to, from value.Type, v value.Value) (value.Value, error) {
	if IsNull(v) {
		return nil, nil
	}
	return Decode(to, Append(nil, from, v))
}
