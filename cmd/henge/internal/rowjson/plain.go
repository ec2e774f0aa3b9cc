package rowjson

import (
	"math"

	"github.com/go-faster/jx"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/value"
)

// plain reads a value of type t that lies inside depth others.
func (d *decoder) plain(t value.Type, depth int) (value.Value, error) {
	next := d.json.Next()
	if err := d.admit(depth, next == jx.Array || next == jx.Object); err != nil {
		return nil, err
	}
	anything := t.Kind == value.Any
	switch {
	case next == jx.Null:
		return value.NewNull(), d.json.Null()
	case next == jx.Bool && (anything || t.Kind == value.Boolean):
		truth, err := d.json.Bool()
		return value.NewBoolean(truth), err
	case next == jx.Number && (anything || t.Kind.Numeric()):
		digits, err := d.json.Num()
		if err != nil {
			return nil, err
		}
		return parseNumber(t.Kind, string(digits))
	case next == jx.String && !t.Kind.Nested():
		text, err := d.json.Str()
		if err != nil {
			return nil, err
		}
		return parseString(t.Kind, text)
	case next == jx.Array && (anything || t.Kind.Nested() && t.Kind != value.Map):
		return d.plainArray(t, depth)
	case next == jx.Object && (anything || t.Kind == value.Map):
		return d.plainObject(t, depth)
	default:
		return nil, fault.New(fault.WrongType, "expected %s, got a JSON %s", t, next)
	}
}

// parseNumber falls back on a decimal where nothing is declared and a number has too few digits.
func parseNumber(kind value.Kind, digits string) (value.Value, error) {
	if kind != value.Any {
		return value.Parse(kind, digits)
	}
	if number, err := value.Parse(value.Number, digits); err == nil {
		return number, nil
	}
	return value.Parse(value.Decimal, digits)
}

func parseString(kind value.Kind, text string) (value.Value, error) {
	if kind == value.Any {
		return value.NewText(text)
	}
	v, err := ParseScalar(kind, text)
	if err == nil && !writtenAsString(v) {
		return nil, fault.New(fault.WrongType, "expected %s, got the JSON string %.40q; write it without quotes", kind, text)
	}
	return v, err
}

// writtenAsString reports whether JSON has no form of its own for a scalar.
func writtenAsString(v value.Value) bool {
	switch kind := v.Kind(); kind {
	case value.Float, value.Double:
		return math.IsNaN(v.Float64()) || math.IsInf(v.Float64(), 0)
	default:
		return !kind.Numeric() && kind != value.Boolean && kind != value.Null
	}
}

func (d *decoder) plainArray(t value.Type, depth int) (value.Value, error) {
	if t.Kind == value.Any {
		t = value.Type{Kind: value.List, Elements: []value.Type{{}}}
	}
	var elements []value.Value
	err := d.items(func() error {
		element, err := d.plain(t.Elements[len(elements)%len(t.Elements)], depth+1)
		elements = append(elements, element)
		return err
	})
	if err != nil {
		return nil, err
	}
	if t.Kind == value.Tuple && len(elements) != len(t.Elements) {
		return nil, fault.New(fault.WrongType, "expected %s, got an array of %d", t, len(elements))
	}
	return value.NewNested(t.Kind, elements)
}

func (d *decoder) plainObject(t value.Type, depth int) (value.Value, error) {
	keyType, valueType := value.Type{Kind: value.Text}, value.Type{}
	if t.Kind == value.Map {
		keyType, valueType = t.Elements[0], t.Elements[1]
	}
	var entries []value.Entry
	err := d.fields(func(name string) error {
		key, err := parseKey(keyType, name)
		if err != nil {
			return err
		}
		element, err := d.plain(valueType, depth+1)
		entries = append(entries, value.Entry{Key: key, Value: element})
		return err
	})
	if err != nil {
		return nil, err
	}
	return value.NewMap(entries...)
}

// parseKey undoes Text, since an object's keys can only be strings.
func parseKey(t value.Type, name string) (value.Value, error) {
	switch {
	case t.Kind == value.Any:
		return value.NewText(name)
	case t.Kind.Nested():
		return Plain.Decode([]byte(name), t)
	default:
		return ParseScalar(t.Kind, name)
	}
}

// Text writes a scalar bare, and a nested value as plain JSON.
func Text(v value.Value) string {
	if !v.Kind().Nested() {
		return v.String()
	}
	return string(AppendPlain(nil, v))
}

// AppendPlain appends a value as plain JSON.
func AppendPlain(line []byte, v value.Value) []byte {
	w := jx.Writer{Buf: line}
	writePlain(&w, v)
	return w.Buf
}

func writePlain(w *jx.Writer, v value.Value) {
	switch kind := v.Kind(); {
	case kind == value.Text:
		w.ByteStr(v.Bytes())
	case kind == value.Map:
		w.ObjStart()
		for key, element := range v.Entries() {
			separate(w)
			w.FieldStart(Text(key))
			writePlain(w, element)
		}
		w.ObjEnd()
	case kind.Nested():
		writeElements(w, v, writePlain)
	case writtenAsString(v):
		w.Str(v.String())
	default:
		w.RawStr(v.String())
	}
}
