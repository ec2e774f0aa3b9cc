// Package shape has the requests of DynamoDB's API. It decodes them, and checks each member by the `rule` in
// its tag. A member that no shape has is refused, since it may be meant to change the result.
package shape

import (
	"cmp"
	"errors"
	"io"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
)

const (
	// maxParts bounds a request's members and elements, outside attribute values.
	maxParts = 100_000
	// maxValueBytes bounds its attribute values as they are stored, where 1e99 has a hundred digits.
	maxValueBytes = 32 << 20
)

var errTooMuch = refusal.Invalid("The request has more than %d parts, or more than %d bytes of values", maxParts, maxValueBytes)

type decoder struct {
	*jx.Decoder
	path              path
	parts, valueBytes int
	violations        violations
	// invalid is the first bad attribute value. It counts only if no rule is violated.
	invalid error
}

// Decode fills in a pointer to a shape.
func Decode(body []byte, request any) error {
	if err := dynamojson.CheckEscapes(body); err != nil {
		return refusal.New(refusal.Serialization, "%v", err)
	}
	d := decoder{Decoder: jx.GetDecoder(), path: make(path, 0, 4)}
	defer jx.PutDecoder(d.Decoder)
	d.ResetBytes(body)
	err := d.decode(reflect.ValueOf(request).Elem())
	if err == nil && !errors.Is(d.Skip(), io.EOF) {
		err = errors.New("something follows the object")
	}
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		return refused
	}
	if err != nil {
		for errors.Unwrap(err) != nil {
			err = errors.Unwrap(err)
		}
		return refusal.New(refusal.Serialization, "The request is not the JSON that the operation takes, at '%.300s': %.200s", d.path.spelled(false), err)
	}
	return cmp.Or(d.violations.err(), d.invalid)
}

func (d *decoder) decode(target reflect.Value) (err error) {
	if d.parts++; d.parts > maxParts || d.valueBytes > maxValueBytes {
		return errTooMuch
	}
	switch into := target.Addr().Interface().(type) {
	case *string:
		if *into, err = d.Str(); err == nil && !utf8.ValidString(*into) {
			err = errNotUTF8
		}
	case *bool:
		*into, err = d.Bool()
	case *int64:
		*into, err = d.Int64()
	case *float64:
		*into, err = d.Float64()
	case *value.Value:
		*into, err = dynamojson.DecodeValue(d.Decoder)
		d.valueBytes += len(*into)
		return d.putOff(err)
	case *schema.Row:
		*into, err = dynamojson.DecodeItem(d.Decoder)
		for _, field := range *into {
			d.valueBytes += len(field.Value)
		}
		return d.putOff(err)
	default:
		return d.composite(target)
	}
	return err
}

var errNotUTF8 = errors.New("a string is not UTF-8")

// putOff keeps the refusal of an attribute value for later, and returns any other error.
func (d *decoder) putOff(err error) error {
	invalid, ok := errors.AsType[dynamojson.Invalid](err)
	switch last := len(d.path) - 1; {
	case !ok:
		return err
	case d.invalid != nil:
	case last > 0 && d.path[last-1].member == "ExpressionAttributeValues":
		d.invalid = refusal.Invalid("ExpressionAttributeValues contains invalid value: %s for key %.255s", invalid, d.path[last].key)
	default:
		d.invalid = refusal.From(invalid)
	}
	return nil
}

func (d *decoder) composite(target reflect.Value) error {
	switch of := target.Type(); of.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(of.Elem()))
		return d.decode(target.Elem())
	case reflect.Slice:
		target.Set(reflect.MakeSlice(of, 0, 0))
		return d.Arr(func(*jx.Decoder) error {
			target.Grow(1)
			target.SetLen(target.Len() + 1)
			return d.within(step{position: target.Len()}, target.Index(target.Len()-1))
		})
	case reflect.Map:
		target.Set(reflect.MakeMap(of))
		return d.Obj(func(_ *jx.Decoder, key string) error {
			if !utf8.ValidString(key) {
				return errNotUTF8
			}
			element := reflect.New(of.Elem()).Elem()
			err := d.within(step{key: key}, element)
			target.SetMapIndex(reflect.ValueOf(key), element)
			return err
		})
	default:
		return d.structure(target)
	}
}

// within leaves the path at a failure.
func (d *decoder) within(next step, target reflect.Value) error {
	d.path = append(d.path, next)
	err := d.decode(target)
	if err == nil {
		d.path = d.path[:len(d.path)-1]
	}
	return err
}

func (d *decoder) structure(target reflect.Value) error {
	members, given := membersOf(target.Type()), uint64(0)
	err := d.ObjBytes(func(_ *jx.Decoder, name []byte) error {
		i := slices.IndexFunc(members, func(m member) bool { return m.name == string(name) })
		switch {
		case d.Next() == jx.Null:
			return d.Null()
		case i < 0:
			return d.unknown(name)
		default:
			given |= 1 << i
			return d.within(step{member: members[i].name}, target.FieldByIndex(members[i].index))
		}
	})
	for i := 0; i < len(members) && err == nil; i++ {
		d.check(&members[i], target.FieldByIndex(members[i].index), given&(1<<i) != 0)
	}
	return err
}

// unknown lets a member pass only if it asks for nothing.
func (d *decoder) unknown(name []byte) error {
	raw, err := d.Raw()
	if err != nil || slices.Contains([]string{`[]`, `{}`, `""`, `false`}, string(raw)) {
		return err
	}
	return refusal.Invalid("Henge does not support the parameter %.100s", name)
}
