// Package rowjson converts between rows and JSON, in three forms. The plain form is JSON as other
// programs write it, and takes its meaning from the columns' types. The typed form names the kind
// of every value, so it loses nothing. DynamoDB's form names the fewer types that DynamoDB has. No
// number passes through a float64 in any of them.
package rowjson

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
)

// Form is a way to write values as JSON.
type Form int

// The forms.
const (
	Plain Form = iota
	Typed
	// DynamoDB is only for decoding. AsAttribute prepares a value for its encoder.
	DynamoDB
)

// DecodeRow reads one JSON object as a row of the table.
func (f Form) DecodeRow(text []byte, table *tabledef.Table) (tabledef.Row, error) {
	return f.decodeColumns(text, table, false)
}

// DecodeKey is DecodeRow for the key columns alone, which is quicker.
func (f Form) DecodeKey(text []byte, table *tabledef.Table) (tabledef.Row, error) {
	return f.decodeColumns(text, table, true)
}

func (f Form) decodeColumns(text []byte, table *tabledef.Table, onlyKey bool) (tabledef.Row, error) {
	row := tabledef.Row{}
	err := decode(text, func(d *decoder) error {
		if next := d.json.Next(); next != jx.Object {
			return fmt.Errorf("a row is a JSON object, not a JSON %s", next)
		}
		if f == DynamoDB {
			d.json.ResetBytes(unwrapItem(text))
		}
		return d.fields(func(name string) error {
			if onlyKey && !slices.Contains(table.Key, name) {
				return d.json.Skip()
			}
			if _, repeated := row[name]; repeated {
				return fmt.Errorf("column %.80q appears twice", name)
			}
			t, err := table.TypeOf(name)
			if err != nil {
				return err
			}
			if row[name], err = f.value(d, t); err != nil {
				return tabledef.InColumn(name, err)
			}
			return nil
		})
	})
	return row, err
}

// Decode reads one JSON value as a value of the type.
func (f Form) Decode(text []byte, t value.Type) (v value.Value, err error) {
	err = decode(text, func(d *decoder) (err error) {
		v, err = f.value(d, t)
		return err
	})
	return v, err
}

func (f Form) value(d *decoder, t value.Type) (value.Value, error) {
	switch f {
	case Plain:
		return d.plain(t, 0)
	case DynamoDB:
		return d.attribute(t)
	}
	v, err := d.typed(0)
	if err != nil || v.Kind() == value.Null {
		return v, err
	}
	return t.Conform(v)
}

// decoder reads JSON that is known to be well formed.
type decoder struct {
	json *jx.Decoder
	// values counts what has been read, since a small value takes far more memory than its text.
	values int
	// bytes does the same for DynamoDB's form.
	bytes int
}

func decode(text []byte, read func(*decoder) error) error {
	if err := check(text); err != nil {
		return err
	}
	return read(&decoder{json: jx.DecodeBytes(text)})
}

// check refuses malformed JSON, and text that jx would silently change.
func check(text []byte) error {
	if !utf8.Valid(text) {
		return errors.New("the text is not UTF-8; save it as UTF-8")
	}
	if !jx.Valid(text) {
		// The standard library explains a syntax error better.
		if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
			return fmt.Errorf("not valid JSON: %w", err)
		}
		return errors.New("not valid JSON")
	}
	return dynamojson.CheckEscapes(text)
}

// admit counts a value that lies inside depth others.
func (d *decoder) admit(depth int, nested bool) error {
	if d.values++; d.values > limits.RowBytes/2 {
		return fault.New(fault.LimitExceeded, "too many values for a row, which holds at most %d bytes", limits.RowBytes)
	}
	if nested && depth == limits.Nesting {
		return fault.New(fault.LimitExceeded, "a value nests at most %d levels deep; flatten it, or store it as text", limits.Nesting)
	}
	return nil
}

// fields calls read for each field of an object. Unlike jx, it adds nothing to read's errors.
func (d *decoder) fields(read func(name string) error) error {
	object, err := d.json.ObjIter()
	if err != nil {
		return err
	}
	for object.Next() {
		if err := read(string(object.Key())); err != nil {
			return err
		}
	}
	return object.Err()
}

// items does the same for an array.
func (d *decoder) items(read func() error) error {
	if next := d.json.Next(); next != jx.Array {
		return fmt.Errorf("expected a JSON array, got a JSON %s", next)
	}
	array, err := d.json.ArrIter()
	if err != nil {
		return err
	}
	for array.Next() {
		if err := read(); err != nil {
			return err
		}
	}
	return array.Err()
}
