package value

import (
	"math"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

// FromProto checks a value of the public API and converts it.
func FromProto(v *hengev1.Value) (Value, error) {
	return fromProto(v, 0, math.MaxInt)
}

var errTooLarge = fault.New(fault.LimitExceeded, "the value takes too many bytes with its numbers written out, and the limit is %d; split it over several rows", limits.RowBytes)

// FromRequest is FromProto for a value that has to fit a row. A short number can stand for many
// digits, so it gives up on a collection as soon as that is too large.
func FromRequest(v *hengev1.Value) (Value, error) {
	return fromProto(v, 0, limits.RowBytes)
}

// fromProto converts a value that lies inside depth others, and whose elements may take room bytes.
func fromProto(v *hengev1.Value, depth, room int) (Value, error) {
	switch v := v.GetKind().(type) {
	case *hengev1.Value_Null:
		return NewNull(), nil
	case *hengev1.Value_Boolean:
		return NewBoolean(v.Boolean), nil
	case *hengev1.Value_Text:
		return NewText(v.Text)
	case *hengev1.Value_Blob:
		return NewBlob(v.Blob), nil
	case *hengev1.Value_Number:
		return Parse(Number, v.Number)
	case *hengev1.Value_Bigint:
		return NewInteger(Bigint, v.Bigint)
	case *hengev1.Value_Int:
		return NewInteger(Int, int64(v.Int))
	case *hengev1.Value_Smallint:
		return NewInteger(Smallint, int64(v.Smallint))
	case *hengev1.Value_Tinyint:
		return NewInteger(Tinyint, int64(v.Tinyint))
	case *hengev1.Value_Varint:
		return Parse(Varint, v.Varint)
	case *hengev1.Value_Decimal:
		return Parse(Decimal, v.Decimal)
	case *hengev1.Value_Float:
		return NewFloat(v.Float), nil
	case *hengev1.Value_Double:
		return NewDouble(v.Double), nil
	case *hengev1.Value_Timestamp:
		return NewInteger(Timestamp, v.Timestamp)
	case *hengev1.Value_Date:
		return NewInteger(Date, int64(v.Date))
	case *hengev1.Value_Time:
		return NewInteger(Time, v.Time)
	case *hengev1.Value_Duration:
		return NewDuration(v.Duration.GetMonths(), v.Duration.GetDays(), v.Duration.GetNanoseconds())
	case *hengev1.Value_Uuid:
		return Parse(UUID, v.Uuid)
	case *hengev1.Value_Timeuuid:
		return Parse(TimeUUID, v.Timeuuid)
	case *hengev1.Value_Inet:
		return Parse(Inet, v.Inet)
	case *hengev1.Value_List:
		return nestedFromProto(List, v.List.GetValues(), depth, room)
	case *hengev1.Value_Set:
		return nestedFromProto(Set, v.Set.GetValues(), depth, room)
	case *hengev1.Value_Tuple:
		return nestedFromProto(Tuple, v.Tuple.GetValues(), depth, room)
	case *hengev1.Value_Document:
		flat := make([]*hengev1.Value, 0, 2*len(v.Document.GetFields()))
		for name, field := range v.Document.GetFields() {
			flat = append(flat, &hengev1.Value{Kind: &hengev1.Value_Text{Text: name}}, field)
		}
		return nestedFromProto(Map, flat, depth, room)
	case *hengev1.Value_Map:
		flat := make([]*hengev1.Value, 0, 2*len(v.Map.GetEntries()))
		for _, entry := range v.Map.GetEntries() {
			flat = append(flat, entry.GetKey(), entry.GetValue())
		}
		return nestedFromProto(Map, flat, depth, room)
	default:
		return nil, fault.New(fault.WrongType, "a value has none of its fields set; set one, such as text, number or null")
	}
}

func nestedFromProto(kind Kind, values []*hengev1.Value, depth, room int) (Value, error) {
	if depth == limits.Nesting {
		return nil, fault.New(fault.LimitExceeded, "a value nests at most %d levels deep; flatten it, or store it as text", limits.Nesting)
	}
	elements := make([]Value, len(values))
	for i, v := range values {
		var err error
		if elements[i], err = fromProto(v, depth+1, room); err != nil {
			return nil, err
		}
		if room -= len(elements[i]); room < 0 {
			return nil, errTooLarge
		}
	}
	return NewNested(kind, elements)
}

// Proto returns the value as the public API holds it. A blob shares v's memory.
func (v Value) Proto() *hengev1.Value {
	out := &hengev1.Value{}
	switch v.Kind() {
	case Null:
		out.Kind = &hengev1.Value_Null{Null: true}
	case Boolean:
		out.Kind = &hengev1.Value_Boolean{Boolean: v.True()}
	case Text:
		out.Kind = &hengev1.Value_Text{Text: v.String()}
	case Blob:
		out.Kind = &hengev1.Value_Blob{Blob: v.Bytes()}
	case Number:
		out.Kind = &hengev1.Value_Number{Number: v.String()}
	case Bigint:
		out.Kind = &hengev1.Value_Bigint{Bigint: v.Integer()}
	case Int:
		out.Kind = &hengev1.Value_Int{Int: int32(v.Integer())}
	case Smallint:
		out.Kind = &hengev1.Value_Smallint{Smallint: int32(v.Integer())}
	case Tinyint:
		out.Kind = &hengev1.Value_Tinyint{Tinyint: int32(v.Integer())}
	case Varint:
		out.Kind = &hengev1.Value_Varint{Varint: v.String()}
	case Decimal:
		out.Kind = &hengev1.Value_Decimal{Decimal: v.String()}
	case Float:
		out.Kind = &hengev1.Value_Float{Float: float32(v.Float64())}
	case Double:
		out.Kind = &hengev1.Value_Double{Double: v.Float64()}
	case Timestamp:
		out.Kind = &hengev1.Value_Timestamp{Timestamp: v.Integer()}
	case Date:
		out.Kind = &hengev1.Value_Date{Date: int32(v.Integer())}
	case Time:
		out.Kind = &hengev1.Value_Time{Time: v.Integer()}
	case Duration:
		months, days, nanos := v.Duration()
		out.Kind = &hengev1.Value_Duration{Duration: &hengev1.Duration{Months: months, Days: days, Nanoseconds: nanos}}
	case UUID:
		out.Kind = &hengev1.Value_Uuid{Uuid: v.String()}
	case TimeUUID:
		out.Kind = &hengev1.Value_Timeuuid{Timeuuid: v.String()}
	case Inet:
		out.Kind = &hengev1.Value_Inet{Inet: v.String()}
	case List:
		out.Kind = &hengev1.Value_List{List: v.elementsProto()}
	case Set:
		out.Kind = &hengev1.Value_Set{Set: v.elementsProto()}
	case Tuple:
		out.Kind = &hengev1.Value_Tuple{Tuple: v.elementsProto()}
	case Map:
		return v.mapProto()
	}
	return out
}

func (v Value) elementsProto() *hengev1.Values {
	out := &hengev1.Values{}
	for element := range v.Elements() {
		out.Values = append(out.Values, element.Proto())
	}
	return out
}

func (v Value) mapProto() *hengev1.Value {
	fields := map[string]*hengev1.Value{}
	var entries []*hengev1.Entry
	for key, element := range v.Entries() {
		if key.Kind() == Text {
			fields[key.String()] = element.Proto()
		} else {
			entries = append(entries, &hengev1.Entry{Key: key.Proto(), Value: element.Proto()})
		}
	}
	if entries != nil {
		return &hengev1.Value{Kind: &hengev1.Value_Map{Map: &hengev1.Entries{Entries: entries}}}
	}
	return &hengev1.Value{Kind: &hengev1.Value_Document{Document: &hengev1.Document{Fields: fields}}}
}
