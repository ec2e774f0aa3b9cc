package expr

import (
	"bytes"
	"slices"

	"github.com/hengedb/henge/pkg/value"
)

// compare orders two values. It reports false if one is absent, or they are of unlike kinds.
func compare(a, b value.Value) (int, bool) {
	switch {
	case a.Kind().Numeric() && b.Kind().Numeric():
		return value.CompareNumeric(a, b), true
	case a == nil || a.Kind() != b.Kind():
		return 0, false
	case !a.Kind().Nested():
		return value.Compare(a, b), true
	}
	// Element by element, so that nested numbers compare by value too.
	alike := true
	order := slices.CompareFunc(slices.Collect(a.Elements()), slices.Collect(b.Elements()), func(a, b value.Value) int {
		if order, ok := compare(a, b); ok {
			return order
		}
		alike = a.Kind() == value.Null || b.Kind() == value.Null
		return value.Compare(a, b)
	})
	return order, alike
}

func equal(a, b value.Value) bool {
	order, ok := compare(a, b)
	return ok && order == 0
}

// ordered reports whether a is less than b, or equal to it if that will do.
func ordered(a, b value.Value, orEqual bool) bool {
	order, ok := compare(a, b)
	return ok && (order < 0 || orEqual && order == 0)
}

func isString(v value.Value) bool {
	return v.Kind() == value.Text || v.Kind() == value.Blob
}

func contains(container, part value.Value) bool {
	switch container.Kind() {
	case value.Text, value.Blob:
		return container.Kind() == part.Kind() && bytes.Contains(container.Bytes(), part.Bytes())
	case value.List, value.Set:
		for v := range container.Elements() {
			if equal(v, part) {
				return true
			}
		}
	case value.Map:
		for _, v := range container.Entries() {
			if equal(v, part) {
				return true
			}
		}
	}
	return false
}
