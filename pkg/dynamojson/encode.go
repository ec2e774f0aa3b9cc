package dynamojson

import (
	"github.com/go-faster/jx"

	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

// EncodeItem writes a row as an object of attribute values.
func EncodeItem(e *jx.Encoder, item schema.Row) {
	e.ObjStart()
	for _, field := range item {
		e.FieldStart(field.Name)
		EncodeValue(e, field.Value)
	}
	e.ObjEnd()
}

// EncodeValue writes a value as its TypeOf. A map's keys become text.
func EncodeValue(e *jx.Encoder, v value.Value) {
	of := TypeOf(v)
	e.ObjStart()
	e.FieldStart(string(of))
	switch {
	case of == Bool, of == Null:
		e.Bool(of == Null || v.True())
	case of == Map:
		e.ObjStart()
		for key, element := range v.Entries() {
			e.FieldStart(key.String())
			EncodeValue(e, element)
		}
		e.ObjEnd()
	case of.Scalar():
		encodeScalar(e, v)
	default:
		e.ArrStart()
		for element := range v.Elements() {
			if of == List {
				EncodeValue(e, element)
			} else {
				encodeScalar(e, element)
			}
		}
		e.ArrEnd()
	}
	e.ObjEnd()
}

func encodeScalar(e *jx.Encoder, v value.Value) {
	switch v.Kind() {
	case value.Text, value.Number:
		e.ByteStr(v.Bytes())
	case value.Blob:
		e.Base64(v.Bytes())
	default:
		e.Str(v.String())
	}
}
