package value

import (
	"encoding/base64"
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/hengedb/henge/pkg/fault"
)

const (
	secondsPerDay   = 24 * 60 * 60
	timestampLayout = "2006-01-02T15:04:05.999Z07:00"
	timeLayout      = "15:04:05.999999999"
)

// String formats the value. For every scalar, Parse undoes it: a blob is base64; a timestamp is
// RFC 3339 and a date is 2006-01-02, or either is its integer outside the years 0 to 9999; a
// duration is like 1mo2d3ns. The form of nested values is only for messages.
func (v Value) String() string {
	switch kind := v.Kind(); kind {
	case Any:
		return "absent"
	case Null:
		return "null"
	case Boolean:
		return strconv.FormatBool(v.True())
	case Text, Number, Varint, Decimal:
		return string(v.Bytes())
	case Blob:
		return base64.StdEncoding.EncodeToString(v.Bytes())
	case Bigint, Int, Smallint, Tinyint:
		return strconv.FormatInt(v.Integer(), 10)
	case Float, Double:
		return strconv.FormatFloat(v.Float64(), 'g', -1, 8*kind.width())
	case Timestamp:
		return formatInstant(time.UnixMilli(v.Integer()), timestampLayout, v.Integer())
	case Date:
		return formatInstant(time.Unix(v.Integer()*secondsPerDay, 0), time.DateOnly, v.Integer())
	case Time:
		return time.Unix(0, v.Integer()).UTC().Format(timeLayout)
	case Duration:
		months, days, nanos := v.Duration()
		return fmt.Sprintf("%dmo%dd%dns", months, days, nanos)
	case UUID, TimeUUID:
		return uuid.UUID(v.Bytes()).String()
	case Inet:
		address, _ := netip.AddrFromSlice(v.Bytes())
		return address.String()
	default:
		var parts []string
		for element := range v.Elements() {
			parts = append(parts, element.String())
		}
		return kind.String() + "(" + strings.Join(parts, ", ") + ")"
	}
}

func formatInstant(instant time.Time, layout string, integer int64) string {
	if year := instant.UTC().Year(); year < 0 || year > 9999 {
		return strconv.FormatInt(integer, 10)
	}
	return instant.UTC().Format(layout)
}

// Parse reads a scalar of the given kind from text, in the form that String gives. It never rounds,
// except to a float or double.
func Parse(kind Kind, text string) (Value, error) {
	switch kind {
	case Text:
		return NewText(text)
	case Boolean:
		if text == "true" || text == "false" {
			return NewBoolean(text == "true"), nil
		}
	case Blob:
		if content, err := base64.StdEncoding.DecodeString(text); err == nil {
			return NewBlob(content), nil
		}
	case Number, Varint, Decimal, Bigint, Int, Smallint, Tinyint:
		return parseExact(kind, text)
	case Float, Double:
		return parseFloat(kind, text)
	case Timestamp, Date, Time:
		return parseInstant(kind, text)
	case Duration:
		return parseDuration(text)
	case UUID, TimeUUID:
		if id, err := uuid.Parse(text); err == nil {
			return NewUUID(kind, id)
		}
	case Inet:
		if address, err := netip.ParseAddr(text); err == nil && address.Zone() == "" {
			return NewInet(address), nil
		}
	}
	return nil, notA(kind, text)
}

func parseInstant(kind Kind, text string) (Value, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return NewInteger(kind, n)
	}
	switch kind {
	case Timestamp:
		if t, err := time.Parse(time.RFC3339, text); err == nil && t.Nanosecond()%1e6 == 0 {
			return NewInteger(kind, t.UnixMilli())
		}
	case Date:
		if t, err := time.Parse(time.DateOnly, text); err == nil {
			return NewInteger(kind, t.Unix()/secondsPerDay)
		}
	default:
		if t, err := time.Parse(timeLayout, text); err == nil {
			return NewInteger(kind, int64(t.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC))))
		}
	}
	return nil, notA(kind, text)
}

var durationForm = regexp.MustCompile(`^(-?\d+)mo(-?\d+)d(-?\d+)ns$`)

func parseDuration(text string) (Value, error) {
	if parts := durationForm.FindStringSubmatch(text); parts != nil {
		months, errMonths := strconv.ParseInt(parts[1], 10, 32)
		days, errDays := strconv.ParseInt(parts[2], 10, 32)
		nanos, errNanos := strconv.ParseInt(parts[3], 10, 64)
		if errMonths == nil && errDays == nil && errNanos == nil {
			return NewDuration(int32(months), int32(days), nanos)
		}
	}
	return nil, notA(Duration, text)
}

var examples = map[Kind]string{
	Boolean:   "true or false",
	Blob:      "base64",
	Timestamp: "2006-01-02T15:04:05.999Z",
	Date:      "2006-01-02",
	Time:      "15:04:05.999999999",
	Duration:  "1mo2d3ns",
	TimeUUID:  "a version 1 UUID",
}

func notA(kind Kind, text string) error {
	if example, ok := examples[kind]; ok {
		return fault.New(fault.WrongType, "%.40q is not a valid %s; write it as %s", text, kind, example)
	}
	return fault.New(fault.WrongType, "%.40q is not a valid %s", text, kind)
}
