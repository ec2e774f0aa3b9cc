package cqltype

import (
	"encoding/hex"
	"errors"
	"math"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

var writtenAs = map[syntax.Kind][]value.Kind{
	syntax.String:   {value.Text, value.Inet, value.Date, value.Time, value.Timestamp},
	syntax.Integer:  {value.Tinyint, value.Smallint, value.Int, value.Bigint, value.Varint, value.Float, value.Double, value.Decimal, value.Date, value.Time, value.Timestamp, value.Duration},
	syntax.Float:    {value.Float, value.Double, value.Decimal},
	syntax.Boolean:  {value.Boolean},
	syntax.Duration: {value.Duration},
	syntax.UUID:     {value.UUID, value.TimeUUID},
	syntax.Hex:      {value.Blob},
}

// WrittenAs reports whether a type's values may be literals of a kind.
func WrittenAs(t value.Type, kind syntax.Kind) bool { return slices.Contains(writtenAs[kind], t.Kind) }

// Parse reads a value of a native type from a literal's text, or from a string of JSON.
func Parse(t value.Type, text string) (v value.Value, err error) {
	switch t.Kind {
	case value.Text:
		return Decode(t, []byte(text))
	case value.Boolean:
		v, err = value.Parse(t.Kind, strings.ToLower(text))
	case value.Blob:
		var content []byte
		if content, err = hex.DecodeString(text[min(len(text), len("0x")):]); !strings.HasPrefix(strings.ToLower(text), "0x") {
			err = errors.New("it must begin with 0x")
		}
		v = value.NewBlob(content)
	case value.Tinyint, value.Smallint, value.Int, value.Bigint:
		var n int64
		if n, err = strconv.ParseInt(text, 10, 64); err == nil {
			v, err = value.NewInteger(t.Kind, n)
		}
	case value.Varint:
		if v, err = value.Parse(t.Kind, text); strings.ContainsAny(text, ".eE") {
			err = errors.New("it must be digits alone")
		}
	case value.Float, value.Double:
		v, err = parseFloat(t.Kind, text)
	case value.Timestamp:
		v, err = parseTimestamp(text)
	case value.Date:
		v, err = parseDate(text)
	case value.Time:
		v, err = parseTime(text)
	case value.Duration:
		v, err = parseDuration(text)
	case value.Inet:
		var address netip.Addr
		if address, err = netip.ParseAddr(text); err == nil {
			v = value.NewInet(address.Unmap())
		}
	default:
		v, err = value.Parse(t.Kind, text)
	}
	if err != nil {
		var number *strconv.NumError
		if errors.As(err, &number) {
			err = number.Err
		}
		return nil, refusal.Invalid("Unable to make %s from '%.80s': %.200s", Name(t), text, err)
	}
	return v, nil
}

// parseFloat rounds what is too large to infinity. Its NaN has the bits of Java's.
func parseFloat(kind value.Kind, text string) (value.Value, error) {
	f, err := strconv.ParseFloat(text, map[value.Kind]int{value.Float: 32, value.Double: 64}[kind])
	if errors.Is(err, strconv.ErrRange) {
		err = nil
	}
	return NewFloating(kind, f), err
}

// NewFloating returns a float or a double.
func NewFloating(kind value.Kind, f float64) value.Value {
	if math.IsNaN(f) {
		f = math.Float64frombits(0x7ff8 << 48)
	}
	if kind == value.Float {
		return value.NewFloat(float32(f))
	}
	return value.NewDouble(f)
}

// Integer returns an integer of any kind that is known to hold n.
func Integer(kind value.Kind, n int64) value.Value {
	v, _ := value.NewInteger(kind, n)
	return v
}

// NewText returns text that is known to be UTF-8.
func NewText(text string) value.Value {
	v, _ := value.NewText(text)
	return v
}
