package edit

import (
	"slices"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/value"
)

// find returns what a path leads to within v, which may be absent.
func find(v value.Value, path [][]byte) value.Value {
	for _, step := range path {
		v = expr.Element(v, step)
	}
	return v
}

// checkStep refuses a step of a path unless it is a key in a map, or a position in a list or tuple.
func checkStep(v, step value.Value) error {
	if v.Kind() == value.Map && step.Kind() == value.Text || (v.Kind() == value.List || v.Kind() == value.Tuple) && step.Kind() == value.Bigint {
		return nil
	}
	return fault.New(fault.WrongType, "its path cannot go on to %.40q, since what is there is absent, or has no such part; set that first", step).Because(fault.BadPath)
}

// rewrite returns v, a value of the given type, with an action done to what a path leads to.
func rewrite(v value.Value, of value.Type, path [][]byte, a action) (value.Value, error) {
	if v == nil && of.Collection() && !of.Frozen && len(path) > 0 {
		v = value.Pack(of.Kind, nil) // Such a column reads as absent when it is empty.
	}
	if len(path) == 0 {
		return a.apply(v, of)
	}

	step := value.Value(path[0])
	if err := checkStep(v, step); err != nil {
		return nil, err
	}
	byKey := v.Kind() == value.Map
	var inner value.Type
	if count := int64(len(of.Elements)); byKey && count > 0 {
		inner = of.Elements[1]
	} else if count > 0 {
		inner = of.Elements[step.Integer()%count]
	}
	inner.Frozen = true
	changed, err := rewrite(expr.Element(v, step), inner, path[1:], a)
	if err != nil {
		return nil, err
	}

	if byKey {
		return withEntries(v, []value.Value{step}, []value.Value{changed})
	}
	elements := slices.Collect(v.Elements())
	switch position := int(step.Integer()); {
	case position >= len(elements) && changed != nil:
		elements = append(elements, changed)
	case position >= len(elements):
	case changed != nil:
		elements[position] = changed
	case v.Kind() == value.Tuple:
		elements[position] = value.NewNull()
	default:
		elements = slices.Delete(elements, position, position+1)
	}
	return value.Pack(v.Kind(), elements), nil
}

// withEntries returns a map with each of the sorted keys given its value, or removed if that is absent.
func withEntries(m value.Value, keys, values []value.Value) (value.Value, error) {
	var entries []value.Entry
	for key, v := range m.Entries() {
		if _, replaced := slices.BinarySearchFunc(keys, key, value.Compare); !replaced {
			entries = append(entries, value.Entry{Key: key, Value: v})
		}
	}
	for i, v := range values {
		if v != nil {
			entries = append(entries, value.Entry{Key: keys[i], Value: v})
		}
	}
	return value.NewMap(entries...)
}

// action is a change with its operand evaluated.
type action struct {
	kind    hengev1.Action
	operand value.Value
	strict  bool
}

func (a action) apply(old value.Value, of value.Type) (value.Value, error) {
	switch a.kind {
	case add:
		return addTo(old, of, a.operand)
	case discard:
		if a.strict && old != nil && !likeSets(old, a.operand) {
			return nil, fault.New(fault.WrongType, "members are discarded only from a set of their own kind").Because(fault.OperandType)
		}
		return discardFrom(old, of, a.operand)
	default:
		return a.operand, nil
	}
}

// likeSets reports whether two values are sets that could be one.
func likeSets(a, b value.Value) bool {
	if a.Kind() != value.Set || b.Kind() != value.Set {
		return false
	}
	for x := range a.Elements() {
		for y := range b.Elements() {
			return x.Kind() == y.Kind()
		}
	}
	return true
}

func addTo(old value.Value, of value.Type, more value.Value) (_ value.Value, err error) {
	if more.Kind().Numeric() && old != nil {
		return expr.Sum(old, more, false)
	}
	if more, err = of.Conform(more); err != nil {
		return nil, err
	}
	switch kind := more.Kind(); {
	case !kind.Numeric() && !(value.Type{Kind: kind}).Collection():
		return nil, fault.New(fault.WrongType, "only a number, list, set or map can be added, not %s", kind)
	case old == nil:
		return more, nil
	case old.Kind() != kind:
		return nil, fault.New(fault.WrongType, "a %s cannot be added to %s", kind, old.Kind()).Because(fault.OperandType)
	case kind == value.List:
		return expr.Concat(old, more)
	case kind == value.Set && !likeSets(old, more):
		return nil, fault.New(fault.WrongType, "a set's members must be of one kind").Because(fault.OperandType)
	case kind == value.Set:
		return value.NewSet(slices.AppendSeq(slices.Collect(old.Elements()), more.Elements())...)
	}
	var keys, values []value.Value
	for key, v := range more.Entries() {
		keys, values = append(keys, key), append(values, v)
	}
	return withEntries(old, keys, values)
}

func discardFrom(old value.Value, of value.Type, members value.Value) (value.Value, error) {
	memberType := value.Type{Kind: value.Set, Elements: []value.Type{{}}}
	if of.Collection() {
		memberType.Elements = of.Elements[:1]
	}
	members, err := memberType.Conform(members)
	if err != nil || old == nil {
		return nil, err
	}
	sorted := slices.Collect(members.Elements())
	switch old.Kind() {
	case value.Map:
		return withEntries(old, sorted, nil)
	case value.Set:
		left := slices.DeleteFunc(slices.Collect(old.Elements()), func(member value.Value) bool {
			_, found := slices.BinarySearchFunc(sorted, member, value.Compare)
			return found
		})
		// Only its members say what a set without a declared type is a set of.
		if len(left) == 0 && of.Kind == value.Any {
			return nil, nil
		}
		return value.Pack(value.Set, left), nil
	default:
		return nil, fault.New(fault.WrongType, "only sets and maps have members to discard, not %s", old.Kind())
	}
}
