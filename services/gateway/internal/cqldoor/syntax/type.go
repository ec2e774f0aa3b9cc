package syntax

import (
	"slices"
	"strconv"
	"strings"
)

// Type is one as it is written.
type Type struct {
	// Builtin is a native type, or list, set, map, tuple, vector or frozen. Without it, User names a user type, or
	// Class a type of Java's.
	Builtin string
	User    Name
	Class   string
	Of      []*Type
	// Dimension is a vector's.
	Dimension int
}

var natives = strings.Fields("ascii bigint blob boolean counter date decimal double duration float inet int smallint text time timestamp timeuuid tinyint uuid varchar varint")

// IsNative reports whether a type that holds no others has the name.
func IsNative(name string) bool { return slices.Contains(natives, name) }

func (p *parser) dataType() *Type {
	p.descend()
	defer func() { p.depth-- }()
	t := &Type{}
	element := func() { t.Of = append(t.Of, p.dataType()) }
	switch {
	case p.token.kind == word && IsNative(p.token.text):
		t.Builtin = p.next().text
		return t
	case p.token.kind == literal && p.token.literal == String:
		t.Class = p.next().text
		return t
	case !p.peek().is("<") || !slices.ContainsFunc([]string{"list", "set", "map", "tuple", "vector", "frozen"}, p.at):
		t.User = p.qualifiedName()
		return t
	}
	t.Builtin = p.next().text
	p.next()
	switch element(); t.Builtin {
	case "map":
		p.expect(",")
		element()
	case "tuple":
		for p.accept(",") {
			element()
		}
	case "vector":
		p.expect(",")
		dimension, err := strconv.ParseInt(p.token.text, 10, 32)
		if p.token.literal != Integer || err != nil {
			p.expected("the vector's dimension")
		}
		t.Dimension = int(dimension)
		p.next()
	}
	p.expect(">")
	return t
}

func (p *parser) nativeType() *Type {
	if p.token.kind != word || !IsNative(p.token.text) {
		p.expected("a native type")
	}
	return p.dataType()
}
