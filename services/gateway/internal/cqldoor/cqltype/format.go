package cqltype

import (
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/hengedb/henge/pkg/value"
)

// Format returns a value of a native type as Cassandra casts it to text, which is mostly as Java prints it.
func Format(v value.Value) string {
	switch v.Kind() {
	case value.Blob:
		return "0x" + hex.EncodeToString(v.Bytes())
	case value.Float:
		return formatFloating(v.Float64(), 32)
	case value.Double:
		return formatFloating(v.Float64(), 64)
	case value.Decimal:
		return formatDecimal(v)
	case value.Timestamp:
		t := time.UnixMilli(v.Integer()).UTC()
		return formatDay(t) + t.Format("T15:04:05.000Z")
	case value.Date:
		return formatDay(time.UnixMilli(v.Integer() * MillisPerDay).UTC())
	case value.Time:
		return time.Unix(0, v.Integer()).UTC().Format("15:04:05.000000000")
	case value.Duration:
		return formatDuration(v)
	case value.Inet:
		return formatInet(v)
	default:
		return v.String()
	}
}

func formatDay(t time.Time) string {
	if year := t.Year(); year < 0 || year > 9999 {
		return fmt.Sprintf("%+05d", year) + t.Format("-01-02")
	}
	return t.Format(time.DateOnly)
}

func formatInet(v value.Value) string {
	address := v.Bytes()
	if len(address) == 4 {
		return v.String()
	}
	groups := make([]string, 8)
	for i := range groups {
		groups[i] = strconv.FormatUint(uint64(address[2*i])<<8|uint64(address[2*i+1]), 16)
	}
	return strings.Join(groups, ":")
}

func formatFloating(f float64, bits int) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 0):
		return strings.TrimPrefix(strconv.FormatFloat(f, 'f', -1, bits), "+") + "inity"
	case size < 1e7 && size == math.Trunc(size):
		return strconv.FormatFloat(f, 'f', 1, bits)
	case size < 1e7 && size >= 1e-3:
		return strconv.FormatFloat(f, 'f', -1, bits)
	default:
		text := strconv.FormatFloat(f, 'e', -1, bits)
		if !strings.Contains(text, ".") {
			text = strconv.FormatFloat(f, 'e', 1, bits) // There are always two digits, and they are the nearest.
		}
		digits, exponent, _ := strings.Cut(text, "e")
		return digits + "E" + strconv.Itoa(number(exponent))
	}
}

func formatDecimal(v value.Value) string {
	d := v.Decimal()
	if d.Exponent <= 0 && d.NumDigits()-1+int64(d.Exponent) >= -6 {
		return d.Text('f')
	}
	return d.Text('E')
}
