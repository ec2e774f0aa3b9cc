package rowjson

import (
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
)

var errNotAttribute = errors.New(`expected a value in DynamoDB's JSON, like {"S": "a"}, {"N": "1"} or {"BOOL": true}`)

// attribute reads one of DynamoDB's attribute values as a value of type t.
func (d *decoder) attribute(t value.Type) (value.Value, error) {
	v, err := dynamojson.DecodeValue(d.json)
	if d.bytes += len(v); d.bytes > 2*limits.RowBytes {
		err = dynamojson.ErrTooLarge
	}
	var invalid dynamojson.Invalid
	switch {
	case errors.As(err, &invalid):
		return nil, errors.New(strings.TrimPrefix(string(invalid), dynamojson.BadParameter))
	case errors.As(err, new(base64.CorruptInputError)):
		return nil, errors.New("a binary value is not base64")
	case err != nil:
		return nil, errNotAttribute
	}
	return fromAttribute(t, v)
}

// AsAttribute returns the nearest value to v that DynamoDB can hold. It tells changed of v, and of each
// value in it, that had to change its kind. A map that needed text for its keys counts as changed.
func AsAttribute(v value.Value, changed func(from, to value.Value)) value.Value {
	kind := v.Kind()
	var attribute value.Value
	switch {
	case kind == value.Null, kind == value.Boolean, kind == value.Text, kind == value.Blob, kind == value.Number:
		return v
	case kind == value.Map:
		return mapAsAttribute(v, changed)
	case kind.Nested():
		var elements []value.Value
		for element := range v.Elements() {
			elements = append(elements, AsAttribute(element, changed))
		}
		attribute = value.NewList(elements...)
		if kind == value.Set {
			if set, err := value.NewSet(elements...); err == nil && set.Len() == len(elements) && dynamojson.TypeOf(set).Set() {
				attribute = set
			}
		}
	default:
		attribute = scalarAsAttribute(v)
	}
	if attribute.Kind() != kind {
		changed(v, attribute)
	}
	return attribute
}

// scalarAsAttribute never rounds: a number that DynamoDB cannot hold becomes text, and so does a
// float's negative zero.
func scalarAsAttribute(v value.Value) value.Value {
	if v.Kind().Numeric() && v.String() != "-0" {
		if number, err := value.Parse(value.Number, v.String()); err == nil {
			return number
		}
	}
	return textOf(v)
}

func textOf(v value.Value) value.Value {
	text, _ := value.NewText(Text(v)) // Every value is spelled in UTF-8.
	return text
}

func mapAsAttribute(v value.Value, changed func(from, to value.Value)) value.Value {
	var flat []value.Value
	renamed := false
	for key, element := range v.Entries() {
		renamed = key.Kind() != value.Text
		flat = append(flat, textOf(key), AsAttribute(element, changed))
	}
	// Keys of one kind differ in their text, unless they are nested and hold several kinds.
	attribute, err := value.NewNested(value.Map, flat)
	if err != nil {
		attribute = value.NewList(flat...)
	}
	if renamed {
		changed(v, attribute)
	}
	return attribute
}

// fromAttribute undoes AsAttribute where a declared type says what the value was.
func fromAttribute(t value.Type, v value.Value) (value.Value, error) {
	switch kind := v.Kind(); {
	case t.Kind == value.Any, kind == value.Null:
		return v, nil
	case kind == value.Text && !t.Kind.Nested():
		parsed, err := ParseScalar(t.Kind, v.String())
		if err == nil && AsAttribute(parsed, func(_, _ value.Value) {}).Kind() == value.Text {
			return parsed, nil
		}
		if dynamojson.TypeOfKind(t.Kind) == dynamojson.String {
			return nil, err
		}
	case kind.Nested() && kind == t.Kind, kind == value.List && (t.Kind == value.Set || t.Kind == value.Tuple):
		return nestedFromAttribute(t, v)
	}
	return t.Conform(v)
}

func nestedFromAttribute(t value.Type, v value.Value) (value.Value, error) {
	elements := slices.Collect(v.Elements())
	for i, element := range elements {
		var err error
		if t.Kind == value.Map && i%2 == 0 {
			elements[i], err = parseKey(t.Elements[0], element.String())
		} else {
			elements[i], err = fromAttribute(t.Elements[i%len(t.Elements)], element)
		}
		if err != nil {
			return nil, err
		}
	}
	nested, err := value.NewNested(t.Kind, elements)
	if err != nil {
		return nil, err
	}
	return t.Conform(nested)
}
