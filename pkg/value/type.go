package value

import (
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

// Type is the set of values that a column takes. The zero Type takes all.
type Type struct {
	Kind Kind
	// Elements has one type for a list or set, two for a map, and one for each element of a tuple.
	Elements []Type
	// Frozen marks a list, set or map column that is written whole. Nested ones always are.
	Frozen bool
}

// Collection reports whether the type is a list, set or map.
func (t Type) Collection() bool { return t.Kind == List || t.Kind == Set || t.Kind == Map }

// Holds reports whether the type, or one nested in it, is of the kind.
func (t Type) Holds(kind Kind) bool {
	return t.Kind == kind || slices.ContainsFunc(t.Elements, func(element Type) bool { return element.Holds(kind) })
}

func (t Type) String() string {
	text := t.Kind.String()
	if len(t.Elements) > 0 {
		names := make([]string, len(t.Elements))
		for i, element := range t.Elements {
			names[i] = element.String()
		}
		text += "<" + strings.Join(names, ", ") + ">"
	}
	if t.Frozen {
		return "frozen<" + text + ">"
	}
	return text
}

const maxTypeText = 4096

// ParseType reads a type such as "text" or "frozen<map<text, int>>".
func ParseType(text string) (Type, error) {
	if len(text) > maxTypeText {
		return Type{}, fault.New(fault.LimitExceeded, "a type is at most %d characters", maxTypeText)
	}
	t, rest, ok := cutType(strings.ToLower(text), 0)
	if !ok || rest != "" {
		return Type{}, fault.New(fault.InvalidRequest,
			"%.80q is not a type; use any, %s, or up to %d levels of list<T>, set<T>, map<K, V>, tuple<A, B> and frozen<T>",
			text, strings.Join(kindNames[Boolean:List], ", "), limits.Nesting)
	}
	return t, nil
}

func cutType(text string, depth int) (t Type, rest string, ok bool) {
	end := strings.IndexAny(text, "<>,")
	if end < 0 {
		end = len(text)
	}
	name, rest := strings.TrimSpace(text[:end]), text[end:]
	if name != "frozen" {
		depth++
	}
	if strings.HasPrefix(rest, "<") {
		for rest[0] != '>' {
			var element Type
			if element, rest, ok = cutType(rest[1:], depth); !ok || rest == "" || rest[0] == '<' {
				return t, "", false
			}
			t.Elements = append(t.Elements, element)
		}
		rest = strings.TrimSpace(rest[1:])
	}

	if name == "frozen" && len(t.Elements) == 1 {
		t = t.Elements[0]
		t.Frozen = t.Collection()
		return t, rest, t.Kind.Nested()
	}
	index := slices.Index(kindNames[:], name)
	if index < 0 {
		return t, "", false
	}
	switch t.Kind = Kind(index); t.Kind {
	case List, Set:
		ok = len(t.Elements) == 1
	case Map:
		ok = len(t.Elements) == 2
	case Tuple:
		ok = len(t.Elements) > 0
	default:
		return t, rest, len(t.Elements) == 0 && t.Kind != Null
	}
	return t, rest, ok && depth <= limits.Nesting
}
