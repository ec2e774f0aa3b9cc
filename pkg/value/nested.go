package value

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/hengedb/henge/pkg/fault"
)

// Entry is a key of a map and its value.
type Entry struct {
	Key, Value Value
}

// NewList returns a list, whose elements may differ in kind.
func NewList(elements ...Value) Value { return Pack(List, elements) }

// NewTuple returns a tuple.
func NewTuple(elements ...Value) Value { return Pack(Tuple, elements) }

// NewSet returns the set of members, which must be of one kind. Repeats count once.
func NewSet(members ...Value) (Value, error) {
	if err := checkAlike("a set's members", members); err != nil {
		return nil, err
	}
	sorted := slices.CompactFunc(sortByKey(members), func(a, b ranked) bool { return bytes.Equal(a.key, b.key) })
	distinct := make([]Value, len(sorted))
	for i, member := range sorted {
		distinct[i] = members[member.position]
	}
	return Pack(Set, distinct), nil
}

// NewMap returns a map, whose keys must be distinct and of one kind.
func NewMap(entries ...Entry) (Value, error) {
	keys := make([]Value, len(entries))
	for i, entry := range entries {
		keys[i] = entry.Key
	}
	if err := checkAlike("a map's keys", keys); err != nil {
		return nil, err
	}
	sorted := sortByKey(keys)
	flat := make([]Value, 0, 2*len(entries))
	for i, next := range sorted {
		entry := entries[next.position]
		if i > 0 && bytes.Equal(sorted[i-1].key, next.key) {
			return nil, fault.New(fault.WrongType, "a map has the key %.40s twice", entry.Key)
		}
		flat = append(flat, entry.Key, entry.Value)
	}
	return Pack(Map, flat), nil
}

// ranked is a value's position in a list, and bytes that sort as it does.
type ranked struct {
	key      []byte
	position int
}

// sortByKey sorts values of one kind, stably, making each one's key only once.
func sortByKey(values []Value) []ranked {
	sorted := make([]ranked, len(values))
	for i, v := range values {
		if sorted[i] = (ranked{v, i}); v.Kind() != Text && v.Kind() != Blob {
			sorted[i].key = AppendSortKey(nil, v)
		}
	}
	slices.SortFunc(sorted, func(a, b ranked) int { return cmp.Or(bytes.Compare(a.key, b.key), a.position-b.position) })
	return sorted
}

func checkAlike(what string, values []Value) error {
	for _, v := range values {
		if v.Kind() == Null {
			return fault.New(fault.WrongType, "%s cannot be null", what)
		}
		if v.Kind() != values[0].Kind() {
			return fault.New(fault.WrongType, "%s must be of one kind, not both %s and %s", what, values[0].Kind(), v.Kind())
		}
	}
	return nil
}

// Pack returns a nested value from what Elements would yield. It trusts their order.
func Pack(kind Kind, elements []Value) Value {
	size := 1
	for _, element := range elements {
		size += len(element) + 2
	}
	v := append(make(Value, 0, size), byte(kind))
	for _, element := range elements {
		v = append(binary.AppendUvarint(v, uint64(len(element))), element...)
	}
	return v
}

// Elements yields the elements of a list, set or tuple, or a map's keys and values in turn.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for rest := v.Bytes(); len(rest) > 0; {
			size, start := binary.Uvarint(rest)
			end := start + int(size)
			if !yield(rest[start:end:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// Significant is Elements without the nulls at the end of a tuple, which equals one that leaves them out.
func (v Value) Significant() []Value {
	elements := slices.Collect(v.Elements())
	for v.Kind() == Tuple && len(elements) > 0 && elements[len(elements)-1].Kind() == Null {
		elements = elements[:len(elements)-1]
	}
	return elements
}

// Entries yields a map's keys and values, in key order.
func (v Value) Entries() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		var key Value
		for element := range v.Elements() {
			if key == nil {
				key = element
				continue
			}
			if !yield(key, element) {
				return
			}
			key = nil
		}
	}
}

// Len returns how many elements or entries a nested value has.
func (v Value) Len() int {
	count := 0
	for range v.Elements() {
		count++
	}
	if v.Kind() == Map {
		return count / 2
	}
	return count
}

// Count returns how many values v is made of, itself and those nested at any depth.
func (v Value) Count() int {
	count := 1
	if v.Kind().Nested() {
		for element := range v.Elements() {
			count += element.Count()
		}
	}
	return count
}

// Equal reports whether Compare would return 0.
func Equal(a, b Value) bool {
	return bytes.Equal(a, b) || Compare(a, b) == 0
}

// Depth returns how many levels of nested values v has: 0 for a scalar.
func (v Value) Depth() (depth int) {
	if !v.Kind().Nested() {
		return 0
	}
	for element := range v.Elements() {
		depth = max(depth, element.Depth())
	}
	return depth + 1
}
