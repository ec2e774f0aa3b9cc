package rowjson

import (
	"errors"
	"fmt"

	"github.com/go-faster/jx"

	"github.com/hengedb/henge/pkg/value"
)

// A typed value is an object whose one field is named after its kind:
//
//	{"null": true}  {"boolean": false}  {"double": "NaN"}  {"blob": "AAE="}
//	{"set": [{"int": "1"}]}  {"map": [[{"int": "1"}, {"text": "one"}]]}

var errNotTyped = errors.New(`a typed value is an object with one field named after its kind, like {"text": "a"} or {"number": "1"}`)

var kindsByName = func() map[string]value.Kind {
	kinds := map[string]value.Kind{}
	for kind := value.Null; kind <= value.Tuple; kind++ {
		kinds[kind.String()] = kind
	}
	return kinds
}()

// typed reads a value that lies inside depth others.
func (d *decoder) typed(depth int) (v value.Value, err error) {
	if d.json.Next() != jx.Object {
		return nil, errNotTyped
	}
	err = d.fields(func(name string) (err error) {
		kind, known := kindsByName[name]
		if !known || v != nil {
			return errNotTyped
		}
		if err := d.admit(depth, kind.Nested()); err != nil {
			return err
		}
		if kind.Nested() {
			v, err = d.typedNested(kind, depth)
		} else {
			v, err = d.typedScalar(kind)
		}
		return err
	})
	if err == nil && v == nil {
		return nil, errNotTyped
	}
	return v, err
}

func (d *decoder) typedScalar(kind value.Kind) (value.Value, error) {
	switch next := d.json.Next(); {
	case kind == value.Null && next == jx.Bool:
		return value.NewNull(), d.json.Skip()
	case kind == value.Boolean && next == jx.Bool:
		truth, err := d.json.Bool()
		return value.NewBoolean(truth), err
	case next == jx.String:
		text, err := d.json.Str()
		if err != nil {
			return nil, err
		}
		return value.Parse(kind, text)
	default:
		return nil, fmt.Errorf("a typed %s is not written as a JSON %s", kind, next)
	}
}

func (d *decoder) typedNested(kind value.Kind, depth int) (value.Value, error) {
	var elements []value.Value
	element := func() error {
		v, err := d.typed(depth + 1)
		elements = append(elements, v)
		return err
	}
	err := d.items(func() error {
		if kind != value.Map {
			return element()
		}
		before := len(elements)
		err := d.items(element)
		if err == nil && len(elements) != before+2 {
			return errors.New("each entry of a typed map is an array of a key and a value")
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return value.NewNested(kind, elements)
}

func writeTyped(w *jx.Writer, v value.Value) {
	w.ObjStart()
	w.FieldStart(v.Kind().String())
	switch kind := v.Kind(); {
	case kind == value.Null, kind == value.Boolean:
		w.Bool(kind == value.Null || v.True())
	case kind == value.Map:
		w.ArrStart()
		for key, element := range v.Entries() {
			separate(w)
			w.ArrStart()
			writeTyped(w, key)
			w.Comma()
			writeTyped(w, element)
			w.ArrEnd()
		}
		w.ArrEnd()
	case kind.Nested():
		writeElements(w, v, writeTyped)
	default:
		w.Str(v.String())
	}
	w.ObjEnd()
}
