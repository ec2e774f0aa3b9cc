package value

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Type is the set of values that a column takes. The zero Type takes all.
type Type struct {
	Kind Kind
	// Elements has one type for a list or set, two for a map, and one for each element of a tuple.
	Elements []Type
	// Frozen marks a Divisible column that is written whole. Nested ones always are.
	Frozen bool

	// ASCII narrows text, and Counter marks a bigint that CQL may only add to.
	ASCII, Counter bool
	// Dimension makes a list a vector, which has exactly so many elements and is written whole.
	Dimension int
	// Name makes a tuple a user type of its keyspace, whose Fields name its elements.
	Name   string
	Fields []string
}

// Collection reports whether the type is a list, set or map.
func (t Type) Collection() bool {
	return t.Kind == List && t.Dimension == 0 || t.Kind == Set || t.Kind == Map
}

// Divisible reports whether a column of the type is written part by part, unless it is frozen.
func (t Type) Divisible() bool { return t.Collection() || t.Name != "" }

// Whole returns the type as that of a column which is written whole.
func (t Type) Whole() Type {
	t.Frozen = t.Divisible()
	return t
}

// Holds reports whether the type, or one nested in it, is of the kind.
func (t Type) Holds(kind Kind) bool {
	return t.Kind == kind || slices.ContainsFunc(t.Elements, func(element Type) bool { return element.Holds(kind) })
}

// MapUserTypes returns the type with each user type in it, innermost first, replaced by what change makes of it.
func (t Type) MapUserTypes(change func(Type) Type) Type {
	t.Elements = slices.Clone(t.Elements)
	for i, element := range t.Elements {
		t.Elements[i] = element.MapUserTypes(change)
	}
	if t.Name == "" {
		return t
	}
	changed := change(t)
	changed.Frozen = t.Frozen
	return changed
}

// String is what ParseType reads. A user type is spelled out, as in: type address<street text, "Zip" int>.
func (t Type) String() string {
	text, parts := t.Kind.String(), make([]string, len(t.Elements))
	for i, element := range t.Elements {
		if parts[i] = element.String(); t.Name != "" {
			parts[i] = quoteName(t.Fields[i]) + " " + parts[i]
		}
	}
	switch {
	case t.ASCII:
		text = "ascii"
	case t.Counter:
		text = "counter"
	case t.Dimension > 0:
		text, parts = "vector", append(parts, strconv.Itoa(t.Dimension))
	case t.Name != "":
		text = "type " + quoteName(t.Name)
	}
	if len(parts) > 0 {
		text += "<" + strings.Join(parts, ", ") + ">"
	}
	if t.Frozen {
		return "frozen<" + text + ">"
	}
	return text
}

var plainName = regexp.MustCompile(`^[a-z0-9_]+$`)

func quoteName(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return strconv.Quote(name)
}
