package dynamojson

import (
	"math"

	"github.com/hengedb/henge/pkg/value"
)

// Type is one of DynamoDB's, by the name that its JSON gives it.
type Type string

// The types.
const (
	String    Type = "S"
	Number    Type = "N"
	Binary    Type = "B"
	Bool      Type = "BOOL"
	Null      Type = "NULL"
	List      Type = "L"
	Map       Type = "M"
	StringSet Type = "SS"
	NumberSet Type = "NS"
	BinarySet Type = "BS"
)

// Types lists them all.
var Types = []Type{String, Number, Binary, Bool, Null, List, Map, StringSet, NumberSet, BinarySet}

// Scalar reports whether values of the type have an order, and so can be keys.
func (t Type) Scalar() bool { return t == String || t == Number || t == Binary }

// Set reports whether the type is one of the three sets.
func (t Type) Set() bool { return t == StringSet || t == NumberSet || t == BinarySet }

// TypeOfKind returns the type as which a kind of value is shown. What DynamoDB lacks is shown as a string,
// and a set by its members.
func TypeOfKind(kind value.Kind) Type {
	switch {
	case kind.Numeric():
		return Number
	case kind == value.Blob:
		return Binary
	case kind == value.Boolean:
		return Bool
	case kind == value.Null:
		return Null
	case kind == value.Map:
		return Map
	case kind.Nested():
		return List
	default:
		return String
	}
}

// TypeOf returns the type as which a value is shown. A set that DynamoDB could not hold is a list.
func TypeOf(v value.Value) Type {
	switch kind := v.Kind(); kind {
	case value.Float, value.Double:
		if math.IsNaN(v.Float64()) || math.IsInf(v.Float64(), 0) {
			return String
		}
	case value.Set:
		for member := range v.Elements() {
			if of := TypeOfKind(member.Kind()); of.Scalar() && member.Kind() != value.Float && member.Kind() != value.Double {
				return of + "S"
			}
			break
		}
	}
	return TypeOfKind(v.Kind())
}
