package expr

import (
	"bytes"
	"slices"

	"github.com/hengedb/henge/pkg/value"
)

// compare orders two values. It reports false if one is absent, or they are of unlike kinds.
func (b *Budget) compare(x, y value.Value) (int, bool) {
	switch {
	case !b.pass(x, y):
		return 0, false
	case x.Kind().Numeric() && y.Kind().Numeric():
		return value.CompareNumeric(x, y), true
	case x == nil || x.Kind() != y.Kind():
		return 0, false
	case !x.Kind().Nested():
		return value.Compare(x, y), true
	}
	// Element by element, so that nested numbers compare by value too.
	left, right := x.Significant(), y.Significant()
	b.spend(len(left) + len(right))
	alike := true
	order := slices.CompareFunc(left, right, func(x, y value.Value) int {
		if order, ok := b.compare(x, y); ok || b.err() != nil {
			return order
		}
		alike = x.Kind() == value.Null || y.Kind() == value.Null
		return value.Compare(x, y)
	})
	return order, alike
}

func (b *Budget) equal(x, y value.Value) bool {
	order, ok := b.compare(x, y)
	return ok && order == 0
}

// ordered reports whether x is less than y, or equal to it if that will do.
func (b *Budget) ordered(x, y value.Value, orEqual bool) bool {
	order, ok := b.compare(x, y)
	return ok && (order < 0 || orEqual && order == 0)
}

func isString(v value.Value) bool {
	return v.Kind() == value.Text || v.Kind() == value.Blob
}

func (b *Budget) contains(container, part value.Value) bool {
	switch container.Kind() {
	case value.Text, value.Blob:
		return container.Kind() == part.Kind() && b.pass(container, part) && bytes.Contains(container.Bytes(), part.Bytes())
	case value.List, value.Set:
		for v := range container.Elements() {
			if b.equal(v, part) || b.err() != nil {
				return true
			}
		}
	case value.Map:
		for _, v := range container.Entries() {
			if b.equal(v, part) || b.err() != nil {
				return true
			}
		}
	}
	return false
}
