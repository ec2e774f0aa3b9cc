// Package cqltype is CQL's view of types and values: their names, literals, JSON and form in the protocol.
package cqltype

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// The native types that the door's own code names.
var (
	ASCII     = value.Type{Kind: value.Text, ASCII: true}
	Bigint    = value.Type{Kind: value.Bigint}
	Blob      = value.Type{Kind: value.Blob}
	Boolean   = value.Type{Kind: value.Boolean}
	Counter   = value.Type{Kind: value.Bigint, Counter: true}
	Date      = value.Type{Kind: value.Date}
	Decimal   = value.Type{Kind: value.Decimal}
	Double    = value.Type{Kind: value.Double}
	Duration  = value.Type{Kind: value.Duration}
	Float     = value.Type{Kind: value.Float}
	Inet      = value.Type{Kind: value.Inet}
	Int       = value.Type{Kind: value.Int}
	Smallint  = value.Type{Kind: value.Smallint}
	Text      = value.Type{Kind: value.Text}
	Time      = value.Type{Kind: value.Time}
	Timestamp = value.Type{Kind: value.Timestamp}
	TimeUUID  = value.Type{Kind: value.TimeUUID}
	Tinyint   = value.Type{Kind: value.Tinyint}
	UUID      = value.Type{Kind: value.UUID}
	Varint    = value.Type{Kind: value.Varint}
)

// Natives is all of them.
var Natives = []value.Type{
	ASCII, Bigint, Blob, Boolean, Counter, Date, Decimal, Double, Duration, Float, Inet, Int, Smallint, Text, Time, Timestamp, TimeUUID, Tinyint, UUID, Varint,
}

// Of returns a list, set, map or tuple.
func Of(kind value.Kind, elements ...value.Type) value.Type {
	return value.Type{Kind: kind, Elements: elements}
}

// Name returns a type as CQL writes it.
func Name(t value.Type) string {
	if !t.Kind.Nested() {
		return t.String()
	}
	name := syntax.QuoteName(t.Name)
	if t.Name == "" {
		parts := make([]string, len(t.Elements))
		for i, element := range t.Elements {
			parts[i] = Name(element.Whole())
		}
		if name = t.Kind.String(); t.Dimension > 0 {
			return "vector<" + parts[0] + ", " + strconv.Itoa(t.Dimension) + ">"
		}
		name += "<" + strings.Join(parts, ", ") + ">"
	}
	if t.Frozen || !t.Divisible() {
		return "frozen<" + name + ">"
	}
	return name
}

// Same reports whether two types have the same values, frozen or not.
func Same(a, b value.Type) bool {
	return a.Kind == b.Kind && a.ASCII == b.ASCII && a.Counter == b.Counter && a.Dimension == b.Dimension && a.Name == b.Name &&
		slices.Equal(a.Fields, b.Fields) && slices.EqualFunc(a.Elements, b.Elements, Same)
}

// Takes reports whether every serialized value of another type is also one of t. As in Cassandra, it may then stand for one.
func Takes(t, other value.Type) bool {
	switch t.Kind {
	case value.Blob:
		return true
	case value.Text:
		return other.Kind == value.Text && (other.ASCII || !t.ASCII)
	case value.Varint:
		return other.Kind == value.Varint || other.Kind == value.Int || Takes(Bigint, other)
	case value.Bigint, value.Timestamp:
		return (other.Kind == value.Bigint || other.Kind == value.Timestamp) && t.Counter == other.Counter
	case value.Date:
		return other.Kind == value.Date || other.Kind == value.Int
	case value.Time:
		return other.Kind == value.Time || Same(other, Bigint)
	case value.UUID:
		return other.Kind == value.UUID || other.Kind == value.TimeUUID
	}
	if t.Kind != other.Kind || t.Dimension != other.Dimension || t.Name != other.Name && t.Name != "" || len(other.Elements) > len(t.Elements) {
		return false
	}
	for i, element := range other.Elements {
		// What a collection is sorted by must sort alike.
		if sorts := i == 0 && (t.Kind == value.Set || t.Kind == value.Map); !Takes(t.Elements[i], element) || sorts && t.Elements[i].Kind != element.Kind {
			return false
		}
	}
	return true
}

// Element returns the type of the i-th of what Value.Elements yields.
func Element(t value.Type, i int) value.Type { return t.Elements[i%len(t.Elements)] }
