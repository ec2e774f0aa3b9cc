package layout

import (
	"slices"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
)

// foreign reports whether a type is, or holds, one that CQL lacks.
func foreign(t value.Type) bool { return t.Holds(value.Any) || t.Holds(value.Number) }

// ShownType returns a stored type as CQL sees it.
func ShownType(t value.Type) value.Type {
	switch {
	case t.Kind == value.Any:
		return cqltype.Text
	case t.Kind == value.Number:
		return cqltype.Decimal
	case foreign(t):
		t.Elements = slices.Clone(t.Elements)
		for i, element := range t.Elements {
			t.Elements[i] = ShownType(element)
		}
	}
	return t
}

// Show returns a value of a stored type as one of the type that CQL sees.
func Show(stored value.Type, v value.Value) value.Value {
	shown, _ := convert(stored, v, func(kind value.Kind, v value.Value) (value.Value, error) {
		if kind == value.Number {
			return value.FromDecimal(value.Decimal, v.Decimal()) // Every number is one.
		}
		return value.TextOf(cqltype.AppendJSON(nil, value.Type{}, v))
	})
	return shown
}

// Store undoes Show.
func Store(stored value.Type, v value.Value) (value.Value, error) {
	return convert(stored, v, func(kind value.Kind, v value.Value) (value.Value, error) {
		if kind == value.Number {
			return value.FromDecimal(value.Number, v.Decimal())
		}
		return cqltype.FromJSON(value.Type{}, v.Bytes())
	})
}

// convert replaces the parts of a value whose type is number or any.
func convert(t value.Type, v value.Value, replace func(value.Kind, value.Value) (value.Value, error)) (_ value.Value, err error) {
	switch {
	case v == nil || !foreign(t):
		return v, nil
	case !t.Kind.Nested():
		return replace(t.Kind, v)
	}
	elements := slices.Collect(v.Elements())
	for i := 0; i < len(elements) && err == nil; i++ {
		if t.Kind != value.Tuple || !cqltype.IsNull(elements[i]) {
			elements[i], err = convert(cqltype.Element(t, i), elements[i], replace)
		}
	}
	if err != nil {
		return nil, err
	}
	return cqltype.Collect(t.Kind, elements)
}
