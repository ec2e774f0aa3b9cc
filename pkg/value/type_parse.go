package value

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

// ParseType reads a type such as "text" or "frozen<map<text, int>>".
func ParseType(text string) (Type, error) {
	if len(text) > limits.TypeBytes {
		return Type{}, fault.New(fault.LimitExceeded, "a type is at most %d characters, with its user types spelled out", limits.TypeBytes)
	}
	p := typeParser{rest: text}
	if t := p.parse(0); !p.failed && strings.TrimSpace(p.rest) == "" {
		return t, nil
	}
	return Type{}, fault.New(fault.InvalidRequest,
		"%.80q is not a type; use any, %s, ascii, counter, or up to %d levels of list<T>, set<T>, map<K, V>, tuple<A, B>, vector<T, N> and frozen<T>",
		text, strings.Join(kindNames[Boolean:List], ", "), limits.Nesting)
}

// typeParser has nothing left once it has failed.
type typeParser struct {
	rest   string
	failed bool
}

func (p *typeParser) require(ok bool) {
	if !ok {
		p.rest, p.failed = "", true
	}
}

func (p *typeParser) accept(symbol string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimSpace(p.rest), symbol)
	return found
}

// word returns one in lower case, unless it is quoted.
func (p *typeParser) word() string {
	if p.rest = strings.TrimSpace(p.rest); strings.HasPrefix(p.rest, `"`) {
		quoted, _ := strconv.QuotedPrefix(p.rest)
		word, _ := strconv.Unquote(quoted)
		p.rest = p.rest[len(quoted):]
		p.require(word != "" && utf8.ValidString(word))
		return word
	}
	length := strings.IndexAny(p.rest, "<>, \t\n")
	if length < 0 {
		length = len(p.rest)
	}
	word := strings.ToLower(p.rest[:length])
	p.rest = p.rest[length:]
	p.require(word != "")
	return word
}

// parse takes the number of types that this one is in.
func (p *typeParser) parse(depth int) (t Type) {
	name, frozen := p.word(), 0
	for ; name == "frozen"; name, frozen = p.word(), frozen+1 {
		p.require(p.accept("<"))
	}
	switch kind := slices.Index(kindNames[:], name); {
	case name == "ascii":
		t = Type{Kind: Text, ASCII: true}
	case name == "counter":
		t = Type{Kind: Bigint, Counter: true}
		p.require(depth == 0)
	case name == "vector":
		t = p.vector(depth + 1)
	case name == "type":
		t = p.elements(Type{Kind: Tuple, Name: p.word()}, depth+1)
	case kind < 0 || Kind(kind) == Null:
		p.require(false)
	case Kind(kind).Nested():
		t = p.elements(Type{Kind: Kind(kind)}, depth+1)
	default:
		t.Kind = Kind(kind)
	}
	for range frozen {
		t = t.Whole()
		p.require(t.Kind.Nested() && p.accept(">"))
	}
	return t
}

func (p *typeParser) elements(t Type, depth int) Type {
	p.require(depth <= limits.Nesting && p.accept("<"))
	for more := !p.failed; more; more = p.accept(",") {
		if t.Name != "" {
			field := p.word()
			p.require(!slices.Contains(t.Fields, field))
			t.Fields = append(t.Fields, field)
		}
		t.Elements = append(t.Elements, p.parse(depth))
	}
	count := len(t.Elements)
	p.require(p.accept(">") && (t.Kind == Tuple || t.Kind == Map && count == 2 || t.Kind != Map && count == 1))
	return t
}

func (p *typeParser) vector(depth int) Type {
	if p.require(depth <= limits.Nesting && p.accept("<")); p.failed {
		return Type{}
	}
	t := Type{Kind: List, Elements: []Type{p.parse(depth)}}
	p.require(p.accept(","))
	t.Dimension, _ = strconv.Atoi(p.word())
	p.require(t.Dimension > 0 && p.accept(">"))
	return t
}
