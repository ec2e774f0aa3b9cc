package value

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
)

// The first byte of an exact number's sort key.
const (
	signNegative = 1 + iota
	signZero
	signPositive
)

// appendExact appends the sort key of well-formed decimal text: the sign, the magnitude, then the
// significant digits and a zero. It does no arithmetic on the digits, so comparing stays cheap.
func appendExact(key, text []byte) []byte {
	text, negative := bytes.CutPrefix(text, []byte("-"))
	text, exponent, scaled := bytes.Cut(text, []byte("E"))
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	whole, fraction = bytes.TrimLeft(whole, "0"), bytes.TrimRight(fraction, "0")
	magnitude := len(whole)
	switch {
	case len(whole) == 0 && len(fraction) == 0:
		return append(key, signZero)
	case len(whole) == 0:
		significant := bytes.TrimLeft(fraction, "0")
		magnitude, fraction = len(significant)-len(fraction), significant
	case len(fraction) == 0:
		whole = bytes.TrimRight(whole, "0")
	}
	if scaled {
		shift, _ := strconv.Atoi(string(exponent))
		magnitude += shift
	}

	key = append(key, signPositive)
	start := len(key)
	key = binary.BigEndian.AppendUint32(key, uint32(int64(magnitude)-math.MinInt32))
	key = append(append(append(key, whole...), fraction...), 0)
	if negative {
		key[start-1] = signNegative
		Invert(key[start:])
	}
	return key
}

// appendNumericKey appends a key that orders numeric values of all kinds together.
func appendNumericKey(key []byte, v Value) []byte {
	var text [32]byte
	switch kind := v.Kind(); kind {
	case Number, Varint, Decimal:
		return appendExact(key, v.Bytes())
	case Float, Double:
		switch f := v.Float64(); {
		case math.IsInf(f, -1):
			return append(key, signNegative-1)
		case math.IsInf(f, 1):
			return append(key, signPositive+1)
		case math.IsNaN(f):
			return append(key, signPositive+2)
		default:
			return appendExact(key, strconv.AppendFloat(text[:0], f, 'E', -1, 8*kind.width()))
		}
	default:
		return appendExact(key, strconv.AppendInt(text[:0], v.Integer(), 10))
	}
}
