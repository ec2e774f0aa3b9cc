// Package value is the one value type of every door. It covers DynamoDB's types and CQL's.
//
// A Value is its own stored form, so reading one out of a row copies nothing: a byte for the kind,
// then a payload.
//
//	boolean, integers, float, double   big-endian, as CQL serializes them
//	timestamp, date, time              signed milliseconds, days and nanoseconds, likewise
//	duration                           months (4 bytes), days (4), nanoseconds (8)
//	text, blob, uuid, timeuuid, inet   the bytes themselves
//	number, varint, decimal            canonical decimal text
//	list, set, map, tuple              each element as a uvarint length and a Value; a map's keys
//	                                   and values alternate; sets and maps are sorted
package value

import (
	"encoding/binary"
	"math"
	"net/netip"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/hengedb/henge/pkg/fault"
)

// Value is immutable, and made only by this package. The nil Value is absent, which is not null.
type Value []byte

// Kind returns what the value is, or Any if it is absent.
func (v Value) Kind() Kind {
	if len(v) == 0 {
		return Any
	}
	return Kind(v[0])
}

// Bytes returns the payload: for text and blobs, their content.
func (v Value) Bytes() []byte { return v[1:] }

func tagged[T string | []byte](kind Kind, payload T) Value {
	v := make(Value, 1, 1+len(payload))
	v[0] = byte(kind)
	return append(v, payload...)
}

// NewNull returns null.
func NewNull() Value { return Value{byte(Null)} }

// NewBoolean returns a boolean.
func NewBoolean(truth bool) Value {
	if truth {
		return Value{byte(Boolean), 1}
	}
	return Value{byte(Boolean), 0}
}

// True reports whether the value is the boolean true.
func (v Value) True() bool { return v.Kind() == Boolean && v[1] == 1 }

// NewText returns text, which must be UTF-8.
func NewText(text string) (Value, error) {
	if !utf8.ValidString(text) {
		return nil, errNotUTF8
	}
	return tagged(Text, text), nil
}

// TextOf is NewText for bytes.
func TextOf(text []byte) (Value, error) {
	if !utf8.Valid(text) {
		return nil, errNotUTF8
	}
	return tagged(Text, text), nil
}

var errNotUTF8 = fault.New(fault.WrongType, "text must be valid UTF-8; store other bytes as a blob")

// NewBlob returns a blob holding a copy of content.
func NewBlob(content []byte) Value { return tagged(Blob, content) }

const nanosPerDay = 24 * 60 * 60 * 1e9

// NewInteger returns a bigint, int, smallint, tinyint, timestamp, date or time.
func NewInteger(kind Kind, n int64) (Value, error) {
	unused := 64 - 8*kind.width()
	if n<<unused>>unused != n || kind == Time && (n < 0 || n >= nanosPerDay) {
		return nil, fault.New(fault.WrongType, "%d is out of range for %s", n, kind)
	}
	return fixed(kind, uint64(n)), nil
}

// Integer undoes NewInteger.
func (v Value) Integer() int64 {
	unused := 64 - 8*len(v.Bytes())
	return int64(v.bits()) << unused >> unused
}

// NewFloat returns a 32-bit floating-point number.
func NewFloat(f float32) Value { return fixed(Float, uint64(math.Float32bits(f))) }

// NewDouble returns a 64-bit floating-point number.
func NewDouble(f float64) Value { return fixed(Double, math.Float64bits(f)) }

// Float64 returns the value of a float or double.
func (v Value) Float64() float64 {
	if v.Kind() == Float {
		return float64(math.Float32frombits(uint32(v.bits())))
	}
	return math.Float64frombits(v.bits())
}

// NewDuration returns a calendar span.
func NewDuration(months, days int32, nanos int64) (Value, error) {
	if (months < 0 || days < 0 || nanos < 0) && (months > 0 || days > 0 || nanos > 0) {
		return nil, fault.New(fault.WrongType, "a duration's months, days and nanoseconds must have one sign")
	}
	v := binary.BigEndian.AppendUint32(Value{byte(Duration)}, uint32(months))
	v = binary.BigEndian.AppendUint32(v, uint32(days))
	return binary.BigEndian.AppendUint64(v, uint64(nanos)), nil
}

// Duration undoes NewDuration.
func (v Value) Duration() (months, days int32, nanos int64) {
	return int32(binary.BigEndian.Uint32(v[1:])), int32(binary.BigEndian.Uint32(v[5:])), int64(binary.BigEndian.Uint64(v[9:]))
}

func fixed(kind Kind, bits uint64) Value {
	var all [8]byte
	binary.BigEndian.PutUint64(all[:], bits)
	return tagged(kind, all[8-kind.width():])
}

func (v Value) bits() (bits uint64) {
	for _, b := range v.Bytes() {
		bits = bits<<8 | uint64(b)
	}
	return bits
}

// NewUUID returns a uuid, or a timeuuid, which must be of version 1.
func NewUUID(kind Kind, id uuid.UUID) (Value, error) {
	if kind == TimeUUID && id.Version() != 1 {
		return nil, notA(kind, id.String())
	}
	return tagged(kind, id[:]), nil
}

// NewInet returns an address, without any zone.
func NewInet(address netip.Addr) Value { return tagged(Inet, address.AsSlice()) }

// Empty reports whether a value that is not nested has no payload, as text or a blob of no bytes.
func (v Value) Empty() bool { return len(v) == 1 && !v.Kind().Nested() }
