package wire

import (
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"
	"github.com/google/uuid"
)

// parseNative is the reverse of formatNative.
func parseNative(name, text string) ([]byte, error) {
	quoted := strings.HasPrefix(text, "'")
	switch {
	case (name == "text" || name == "ascii") && quoted:
		return []byte(strings.ReplaceAll(text[1:len(text)-1], "''", "'")), nil
	case name == "text" || name == "ascii":
		unquoted, err := strconv.Unquote(text)
		return []byte(unquoted), err
	case name == "boolean" && text == "true":
		return []byte{1}, nil
	case name == "boolean" && text == "false":
		return []byte{0}, nil
	case name == "float":
		f, err := parseFloat(text, 32)
		return buffer{}.int(int(math.Float32bits(float32(f)))), err
	case name == "double":
		f, err := parseFloat(text, 64)
		return buffer{}.long(int64(math.Float64bits(f))), err
	case name == "decimal":
		return parseDecimal(text)
	case name == "uuid" || name == "timeuuid":
		id, err := uuid.Parse(text)
		return id[:], err
	case name == "inet":
		address, err := netip.ParseAddr(strings.Trim(text, "'"))
		return address.AsSlice(), err
	case name == "duration":
		return parseDuration(text)
	case name == "timestamp" && quoted:
		at, err := time.Parse(timestampLayout, text)
		return buffer{}.long(at.UnixMilli()), err
	case name == "date" && quoted:
		at, err := time.Parse(dateLayout, text)
		return buffer{}.int(int(at.Unix()/secondsPerDay + epochDay)), err
	case name == "time" && quoted:
		at, err := time.Parse(timeLayout, text)
		return buffer{}.long(int64(at.Sub(at.Truncate(24 * time.Hour)))), err
	}
	n, isInteger := new(big.Int).SetString(text, 10)
	switch {
	case isInteger && name == "varint":
		return shortest(n), nil
	case isInteger && sizes[name] > 0 && n.IsInt64():
		return buffer{}.long(n.Int64())[8-sizes[name]:], nil
	}
	return nil, fmt.Errorf("%s is not of type %s", text, name)
}

func parseFloat(text string, size int) (float64, error) {
	if text == "NaN" {
		// Java's NaN, which is not Go's.
		return math.Float64frombits(0x7FF8 << 48), nil
	}
	return strconv.ParseFloat(text, size)
}

func parseDecimal(text string) ([]byte, error) {
	d, _, err := apd.NewFromString(text)
	if err != nil {
		return nil, err
	}
	unscaled := d.Coeff.MathBigInt()
	if d.Negative {
		unscaled.Neg(unscaled)
	}
	return append(buffer{}.int(int(-d.Exponent)), shortest(unscaled)...), nil
}

// shortest writes two's complement in as few bytes as hold it.
func shortest(n *big.Int) []byte {
	if n.Sign() >= 0 {
		return n.FillBytes(make([]byte, n.BitLen()/8+1))
	}
	cell := shortest(new(big.Int).Not(n))
	for i := range cell {
		cell[i] = ^cell[i]
	}
	return cell
}
