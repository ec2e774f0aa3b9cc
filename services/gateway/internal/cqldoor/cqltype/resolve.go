package cqltype

import (
	"slices"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// UserTypes finds one by name, or says why a statement cannot use it.
type UserTypes func(syntax.Name) (value.Type, error)

// Resolve returns the type that a statement has written, if Cassandra allows it.
func Resolve(written *syntax.Type, find UserTypes) (value.Type, error) {
	return resolve(written, find, false)
}

func resolve(written *syntax.Type, find UserTypes, frozen bool) (t value.Type, err error) {
	switch written.Builtin {
	case "":
		if written.User.Name == "" {
			return t, refusal.Invalid("Henge has no custom types such as %.80q; use blob", written.Class)
		}
		t, err = find(written.User)
		t.Frozen = frozen
		return t, err
	case "frozen":
		if t, err = resolve(written.Of[0], find, true); err == nil && !t.Kind.Nested() {
			err = refusal.New(refusal.Syntax, "frozen<> is only allowed on collections, tuples, and user-defined types (got %s)", Name(t))
		}
		return t, err
	case "list":
		t.Kind = value.List
	case "set":
		t.Kind = value.Set
	case "map":
		t.Kind = value.Map
	case "tuple":
		t.Kind, frozen = value.Tuple, true
	case "vector":
		if t.Kind, t.Dimension, frozen = value.List, written.Dimension, true; t.Dimension <= 0 {
			return t, refusal.Invalid("vectors may only have positive dimensions; given %d", t.Dimension)
		}
	case "varchar":
		return Text, nil
	default:
		return Natives[slices.IndexFunc(Natives, func(native value.Type) bool { return native.String() == written.Builtin })], nil
	}
	for _, part := range written.Of {
		element, err := resolve(part, find, frozen)
		if err != nil {
			return t, err
		}
		t.Elements = append(t.Elements, element)
	}
	t.Frozen = frozen && t.Divisible()
	return t, checkElements(t)
}

func checkElements(t value.Type) error {
	for i, element := range t.Elements {
		switch {
		case element.Divisible() && !element.Frozen:
			return refusal.Invalid("Non-frozen collections and user types are not allowed inside collections: freeze %s", Name(element))
		case element.Counter && t.Dimension == 0:
			return refusal.Invalid("Counters are not allowed inside collections or tuples")
		case element.Holds(value.Duration) && i == 0 && (t.Kind == value.Set || t.Kind == value.Map):
			return refusal.Invalid("Durations are not allowed inside sets, or as map keys")
		}
	}
	return nil
}
