package value

import (
	"slices"
	"unicode/utf8"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

// Conform returns v as a value of the type, or says why it is not one. Only numbers change kind.
func (t Type) Conform(v Value) (Value, error) {
	switch kind := v.Kind(); {
	case t.ASCII && kind == Text && slices.ContainsFunc(v.Bytes(), func(b byte) bool { return b >= utf8.RuneSelf }):
		return nil, fault.New(fault.WrongType, "expected ascii, got text with other characters")
	case t.Kind == Any, t.Kind == kind && !kind.Nested():
		return v, nil
	case t.Kind.Numeric() && kind.Numeric():
		return convertNumeric(v, t.Kind)
	case t.Kind != kind:
		return nil, fault.New(fault.WrongType, "expected %s, got %s", t, kind)
	}

	elements := slices.Collect(v.Elements())
	// A tuple may leave out its last elements, as one does that was written before its user type grew.
	if t.Kind == Tuple && len(elements) > len(t.Elements) || t.Dimension > 0 && len(elements) != t.Dimension {
		return nil, fault.New(fault.WrongType, "expected %s, got a %s of %d", t, t.Kind, len(elements))
	}
	growth := 0
	for i, element := range elements {
		if t.Kind == Tuple && element.Kind() == Null {
			continue
		}
		var err error
		if elements[i], err = t.Elements[i%len(t.Elements)].Conform(element); err != nil {
			return nil, err
		}
		// As a varint, the decimal 1E+999 has a thousand digits.
		if growth += len(elements[i]) - len(element); growth > limits.RowBytes {
			return nil, errTooLarge
		}
	}
	return NewNested(t.Kind, elements)
}

// NewNested returns a list, set, tuple or map, from what Elements would yield.
func NewNested(kind Kind, elements []Value) (Value, error) {
	switch kind {
	case Set:
		return NewSet(elements...)
	case Map:
		entries := make([]Entry, 0, len(elements)/2)
		for pair := range slices.Chunk(elements, 2) {
			entries = append(entries, Entry{pair[0], pair[1]})
		}
		return NewMap(entries...)
	default:
		return Pack(kind, elements), nil
	}
}
