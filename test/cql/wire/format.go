package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/big"
	"net/netip"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
)

// Format prints a cell much as a CQL literal. Different bytes never print alike: a cell that is not in its
// type's usual form is printed in hexadecimal.
func (t Type) Format(cell []byte) string {
	if cell == nil {
		return "null"
	}
	if len(t.Parts) > 0 {
		r := &reader{rest: cell}
		if text := t.formatParts(r); r.done() {
			return text
		}
	} else if size, fixed := sizes[t.Name]; !fixed || size == len(cell) {
		text := formatNative(t.Name, cell)
		if back, err := parseNative(t.Name, text); err == nil && bytes.Equal(back, cell) {
			return text
		}
	}
	return "0x" + hex.EncodeToString(cell)
}

func (t Type) formatParts(r *reader) string {
	var parts []string
	switch t.Name {
	case "list", "set", "map":
		for range r.count() {
			part := t.Parts[0].Format(r.bytes())
			if t.Name == "map" {
				part += ": " + t.Parts[1].Format(r.bytes())
			}
			parts = append(parts, part)
		}
	case "vector":
		for range t.Dimensions {
			parts = append(parts, t.Parts[0].Format(r.take(sizes[t.Parts[0].Name])))
		}
	default:
		for i := 0; i < len(t.Parts) && len(r.rest) > 0; i++ {
			part := t.Parts[i].Format(r.bytes())
			if t.Name == "user" {
				part = t.Fields[i] + ": " + part
			}
			parts = append(parts, part)
		}
	}
	return brackets[t.Name][:1] + strings.Join(parts, ", ") + brackets[t.Name][1:]
}

var brackets = map[string]string{"list": "[]", "vector": "[]", "set": "{}", "map": "{}", "user": "{}", "tuple": "()"}

var sizes = map[string]int{
	"boolean": 1, "tinyint": 1, "smallint": 2, "int": 4, "bigint": 8, "counter": 8, "float": 4, "double": 8,
	"date": 4, "time": 8, "timestamp": 8, "uuid": 16, "timeuuid": 16,
}

const (
	timestampLayout = "'2006-01-02T15:04:05.000Z'"
	dateLayout      = "'2006-01-02'"
	timeLayout      = "'15:04:05.000000000'"
	epochDay        = 1 << 31
	secondsPerDay   = 24 * 60 * 60
)

func formatNative(name string, cell []byte) string {
	switch name {
	case "text", "ascii":
		if printable(string(cell)) {
			return "'" + strings.ReplaceAll(string(cell), "'", "''") + "'"
		}
		return strconv.Quote(string(cell))
	case "boolean":
		return strconv.FormatBool(cell[0] != 0)
	case "tinyint", "smallint", "int", "bigint", "counter", "varint":
		return signed(cell).String()
	case "float":
		return strconv.FormatFloat(float64(math.Float32frombits(binary.BigEndian.Uint32(cell))), 'g', -1, 32)
	case "double":
		return strconv.FormatFloat(math.Float64frombits(binary.BigEndian.Uint64(cell)), 'g', -1, 64)
	case "decimal":
		if len(cell) > 4 {
			return formatDecimal(signed(cell[4:]), int(signed(cell[:4]).Int64()))
		}
	case "uuid", "timeuuid":
		return uuid.UUID(cell).String()
	case "inet":
		address, _ := netip.AddrFromSlice(cell)
		return "'" + address.String() + "'"
	case "timestamp":
		millis := signed(cell).Int64()
		return formatTime(time.UnixMilli(millis), timestampLayout, millis)
	case "date":
		day := int64(binary.BigEndian.Uint32(cell))
		return formatTime(time.Unix((day-epochDay)*secondsPerDay, 0), dateLayout, day)
	case "time":
		return time.Unix(0, signed(cell).Int64()).UTC().Format(timeLayout)
	case "duration":
		return formatDuration(cell)
	}
	return ""
}

func printable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) })
}

func formatTime(at time.Time, layout string, number int64) string {
	if at = at.UTC(); at.Year() < 1 || at.Year() > 9999 {
		return strconv.FormatInt(number, 10)
	}
	return at.Format(layout)
}

func formatDecimal(unscaled *big.Int, scale int) string {
	switch {
	case scale == 0:
		return unscaled.String()
	case scale < 0 || scale > 60:
		return unscaled.String() + "e" + strconv.Itoa(-scale)
	}
	return new(big.Rat).SetFrac(unscaled, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale)
}

// signed reads two's complement.
func signed(cell []byte) *big.Int {
	n := new(big.Int).SetBytes(cell)
	if len(cell) > 0 && cell[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(cell))))
	}
	return n
}
