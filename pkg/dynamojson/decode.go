// Package dynamojson reads and writes values as DynamoDB's typed JSON, such as {"N": "42"}.
package dynamojson

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

// Invalid is well-formed JSON that DynamoDB would refuse as a value, in DynamoDB's words. The decoder has
// been left after it.
type Invalid string

func (i Invalid) Error() string { return string(i) }

// BadParameter begins many of DynamoDB's messages.
const BadParameter = "One or more parameter values were invalid: "

// The refusals that computed values meet too.
const (
	ErrTooDeep  Invalid = "Nesting Levels have exceeded supported limits"
	ErrTooLarge Invalid = "Item size has exceeded the maximum allowed size"
)

var errNotUTF8 = errors.New("a string is not UTF-8")

// DecodeValue reads one attribute value.
func DecodeValue(json *jx.Decoder) (value.Value, error) {
	d := decoder{Decoder: json}
	v, err := d.value(0)
	return v, d.outcome(err)
}

// DecodeItem reads an object of attribute values, and sorts them by name.
func DecodeItem(json *jx.Decoder) (schema.Row, error) {
	d := decoder{Decoder: json}
	item, err := d.attributes(0)
	if len(item) > 0 && item[0].Name == "" {
		d.refuse(Invalid(BadParameter + "Empty attribute name"))
	}
	return item, d.outcome(err)
}

// decoder only skips what is left once it has met something invalid.
type decoder struct {
	*jx.Decoder
	invalid error
	// bytes is about what the values so far take as they are stored.
	bytes int
}

func (d *decoder) outcome(err error) error {
	if err != nil {
		return err
	}
	return d.invalid
}

func (d *decoder) refuse(invalid error) {
	if d.invalid == nil {
		d.invalid = invalid
	}
}

func (d *decoder) spend(bytes int) {
	if d.bytes += bytes; d.bytes > limits.RowBytes {
		d.refuse(ErrTooLarge)
	}
}

// attributes keeps the last value of a name that is repeated.
func (d *decoder) attributes(depth int) (schema.Row, error) {
	row := make(schema.Row, 0, 4)
	err := d.ObjBytes(func(_ *jx.Decoder, name []byte) error {
		if d.spend(len(name)); !utf8.Valid(name) {
			return errNotUTF8
		}
		v, err := d.value(depth)
		if d.invalid == nil {
			row = append(row, schema.Field{Name: string(name), Value: v})
		}
		return err
	})
	slices.Reverse(row)
	slices.SortStableFunc(row, func(a, b schema.Field) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(row, func(a, b schema.Field) bool { return a.Name == b.Name }), err
}

// value takes the number of lists and maps that the value is in.
func (d *decoder) value(depth int) (v value.Value, err error) {
	if d.invalid != nil {
		return nil, d.Skip()
	}
	types := 0
	if d.Next() == jx.Null {
		err = d.Null()
	} else {
		err = d.ObjBytes(func(_ *jx.Decoder, name []byte) (err error) {
			if d.Next() == jx.Null || !slices.Contains(Types, Type(name)) || d.invalid != nil {
				return d.Skip()
			}
			types++
			v, err = d.content(Type(name), depth)
			return err
		})
	}
	switch {
	case types == 0:
		d.refuse(Invalid("Supplied AttributeValue is empty, must contain exactly one of the supported datatypes"))
	case types > 1:
		d.refuse(Invalid("Supplied AttributeValue has more than one datatypes set, must contain exactly one of the supported datatypes"))
	}
	return v, err
}

func (d *decoder) content(of Type, depth int) (value.Value, error) {
	if d.spend(1); depth == limits.Nesting && !of.Scalar() && of != Bool && of != Null {
		d.refuse(ErrTooDeep)
		return nil, d.Skip()
	}
	switch of {
	case Bool, Null:
		truth, err := d.Bool()
		if of == Bool {
			return value.NewBoolean(truth), err
		}
		if !truth {
			d.refuse(Invalid(BadParameter + "Null attribute value types must have the value of true"))
		}
		return value.NewNull(), err
	case List:
		elements, err := d.each(func() (value.Value, error) { return d.value(depth + 1) })
		return value.NewList(elements...), err
	case Map:
		row, err := d.attributes(depth + 1)
		return MapOf(row), err
	case StringSet, NumberSet, BinarySet:
		return d.set(of[:1])
	default:
		return d.scalar(of)
	}
}

// MapOf returns attributes, which are sorted by name, as one value.
func MapOf(row schema.Row) value.Value {
	flat := make([]value.Value, 0, 2*len(row))
	for _, field := range row {
		name, _ := value.NewText(field.Name) // Names are checked as they are read.
		flat = append(flat, name, field.Value)
	}
	return value.Pack(value.Map, flat)
}

func (d *decoder) each(next func() (value.Value, error)) (elements []value.Value, err error) {
	err = d.Arr(func(*jx.Decoder) error {
		if d.invalid != nil {
			return d.Skip()
		}
		element, err := next()
		elements = append(elements, element)
		return err
	})
	return elements, err
}

func (d *decoder) scalar(of Type) (v value.Value, err error) {
	text, err := d.StrBytes()
	switch {
	case err != nil:
		return nil, err
	case len(text) > 2*limits.RowBytes:
		d.refuse(ErrTooLarge)
	case of == String:
		if v, err = value.TextOf(text); err != nil {
			return nil, errNotUTF8
		}
	case of == Binary:
		content, err := base64.StdEncoding.AppendDecode(nil, text)
		if err != nil {
			return nil, fmt.Errorf("a binary value is not base64: %w", err)
		}
		v = value.NewBlob(content)
	default:
		if v, err = ParseNumber(string(text)); err != nil {
			d.refuse(err)
		}
	}
	d.spend(len(v))
	return v, nil
}

var emptySets = map[Type]Invalid{
	String: BadParameter + "An string set  may not be empty",
	Number: BadParameter + "An number set  may not be empty",
	Binary: BadParameter + "Binary sets should not be empty",
}

func (d *decoder) set(of Type) (value.Value, error) {
	members, err := d.each(func() (value.Value, error) { return d.scalar(of) })
	if len(members) == 0 {
		d.refuse(emptySets[of])
	}
	if err != nil || d.invalid != nil {
		return nil, err
	}
	set, err := value.NewSet(members...)
	if err == nil && set.Len() < len(members) {
		d.refuse(Duplicates(members))
	}
	return set, err
}

// Duplicates refuses a set in which a member is repeated.
func Duplicates(members []value.Value) Invalid {
	const shownMembers = 100
	shown := make([]string, min(len(members), shownMembers))
	for i := range shown {
		shown[i] = fmt.Sprintf("%.200s", members[i])
	}
	return Invalid(BadParameter + "Input collection [" + strings.Join(shown, ", ") + "] contains duplicates.")
}
