package value

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"

	"github.com/cockroachdb/apd/v3"
)

// AppendSerialized appends v as Cassandra serializes it, which decides tokens and breaks ties
// between writes. A number serializes as the decimal with no trailing zeros.
func AppendSerialized(out []byte, v Value) []byte {
	switch v.Kind() {
	case Number, Decimal:
		d := v.Decimal()
		if v.Kind() == Number {
			d.Reduce(d)
		}
		return appendTwosComplement(binary.BigEndian.AppendUint32(out, uint32(-d.Exponent)), d)
	case Varint:
		return appendTwosComplement(out, v.Decimal())
	case Date:
		return binary.BigEndian.AppendUint32(out, uint32(v.Integer()-math.MinInt32))
	case Duration:
		months, days, nanos := v.Duration()
		return appendVint(appendVint(appendVint(out, int64(months)), int64(days)), nanos)
	case List, Set, Map:
		return appendElements(binary.BigEndian.AppendUint32(out, uint32(v.Len())), v)
	case Tuple:
		return appendElements(out, v)
	default:
		return append(out, v.Bytes()...)
	}
}

func appendElements(out []byte, v Value) []byte {
	for element := range v.Elements() {
		out = binary.BigEndian.AppendUint32(out, math.MaxUint32) // A length of -1 means null.
		if element.Kind() != Null {
			start := len(out)
			out = AppendSerialized(out, element)
			binary.BigEndian.PutUint32(out[start-4:], uint32(len(out)-start))
		}
	}
	return out
}

// appendTwosComplement appends d's signed coefficient in the fewest bytes, as Java's BigInteger does.
func appendTwosComplement(out []byte, d *apd.Decimal) []byte {
	n := d.Coeff.MathBigInt()
	negative := d.Sign() < 0
	if negative {
		n.Sub(n, big.NewInt(1))
	}
	encoded := n.FillBytes(make([]byte, n.BitLen()/8+1))
	if negative {
		Invert(encoded)
	}
	return append(out, encoded...)
}

// appendVint appends Cassandra's signed variable-length integer, which is zig-zag encoded.
func appendVint(out []byte, n int64) []byte { return AppendUnsignedVint(out, uint64(n<<1^n>>63)) }

// AppendUnsignedVint appends Cassandra's variable-length integer: big-endian, with a leading 1 bit for each byte after the first.
func AppendUnsignedVint(out []byte, n uint64) []byte {
	extra := min((bits.Len64(n|1)-1)/7, 8)
	var all [9]byte
	binary.BigEndian.PutUint64(all[1:], n)
	all[8-extra] |= ^(byte(0xff) >> extra)
	return append(out, all[8-extra:]...)
}
