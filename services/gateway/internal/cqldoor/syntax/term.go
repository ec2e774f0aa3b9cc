package syntax

import "slices"

// Kind is what a Term is.
type Kind uint8

// The kinds. A literal has its Text, a string's without the quotes.
const (
	String Kind = iota + 1
	Integer
	Float
	Boolean
	Duration
	UUID
	Hex
	Null
	// Marker is the one at Index among the statement's.
	Marker
	// Column is named by Text. Outside a selector it is only ever a key of a Map, where it names a field.
	Column
	// Call is of the function Text, in any Keyspace. Operator has one or two Args, and its sign as Text.
	Call
	Operator
	// Hint and Cast have a Type and one argument.
	Hint
	Cast
	// Tuple is anything in parentheses. A Map's keys and values take turns, and an empty pair of braces is a Set.
	List
	Set
	Map
	Tuple

	// The rest are only in selectors. Field is the one named Text of its argument. Element has a collection and a key, and
	// Slice a collection and two bounds, which may be nil.
	Field
	Element
	Slice
	CountRows
	// Stamp is writetime, maxwritetime or ttl, by its Text.
	Stamp
)

// Term is a value, or what computes one.
type Term struct {
	Kind           Kind
	Index          uint16
	Text, Keyspace string
	Args           []*Term
	Type           *Type
}

// Has reports whether the term, or one in it, is of the kind.
func (t *Term) Has(kind Kind) bool {
	return t != nil && (t.Kind == kind || slices.ContainsFunc(t.Args, func(arg *Term) bool { return arg.Has(kind) }))
}

func (p *parser) term() *Term { return p.operations(p.product, "+", "-") }

func (p *parser) product() *Term { return p.operations(p.signed, "*", "/", "%") }

// operations reads a chain from the left, in which each makes the tree a level higher.
func (p *parser) operations(operand func() *Term, signs ...string) *Term {
	depth, left := p.depth, operand()
	for slices.ContainsFunc(signs, p.at) {
		p.descend()
		left = &Term{Kind: Operator, Text: p.next().text, Args: []*Term{left, operand()}}
	}
	p.depth = depth
	return left
}

func (p *parser) signed() (t *Term) {
	depth := p.depth
	if p.descend(); p.accept("-") {
		t = &Term{Kind: Operator, Text: "-", Args: []*Term{p.signed()}}
	} else {
		t = p.parts(p.operand())
	}
	p.depth = depth
	return t
}

// parts reads what a selector takes of a term.
func (p *parser) parts(t *Term) *Term {
	for p.selecting && (p.at(".") || p.at("[")) {
		if p.descend(); p.accept(".") {
			t = &Term{Kind: Field, Text: p.name(), Args: []*Term{t}}
			continue
		}
		p.next()
		p.selecting = false
		t = &Term{Kind: Element, Args: []*Term{t, nil}}
		if !p.at("..") {
			t.Args[1] = p.term()
		}
		if p.accept("..") {
			if t.Kind, t.Args = Slice, append(t.Args, nil); t.Args[1] == nil || !p.at("]") {
				t.Args[2] = p.term()
			}
		}
		p.selecting = true
		p.expect("]")
	}
	return t
}

func (p *parser) operand() *Term {
	switch {
	case p.token.kind == literal:
		t := p.next()
		return &Term{Kind: t.literal, Text: t.text}
	case p.accept("null"):
		return &Term{Kind: Null}
	case p.atMarker():
		return p.marker()
	case p.accept("["):
		return &Term{Kind: List, Args: p.terms("]")}
	case p.accept("{"):
		return p.braces()
	case p.at("("):
		return p.parenthesized()
	case p.at("token") || p.token.isName():
		return p.named()
	default:
		p.expected("a value")
		return &Term{}
	}
}

func (p *parser) terms(closing string) (terms []*Term) {
	p.list(closing, func() { terms = append(terms, p.term()) })
	return terms
}

func (p *parser) atMarker() bool { return p.at("?") || p.at(":") }

func (p *parser) marker() *Term {
	if len(p.markers) == maxMarkers {
		p.fail("a statement has at most %d markers", maxMarkers)
	}
	name := ""
	if p.next().is(":") {
		name = p.name()
	}
	p.markers = append(p.markers, name)
	return &Term{Kind: Marker, Text: name, Index: uint16(len(p.markers) - 1)}
}

func (p *parser) braces() *Term {
	t := &Term{Kind: Set}
	p.list("}", func() {
		var key *Term
		if p.token.isName() && p.peek().is(":") {
			key = &Term{Kind: Column, Text: p.name()}
		} else {
			key = p.term()
		}
		if t.Args == nil && p.at(":") {
			t.Kind = Map
		}
		if t.Args = append(t.Args, key); t.Kind == Map {
			if !p.selecting && (key.Kind == Column) != (t.Args[0].Kind == Column) {
				p.fail("the keys in braces are all values, or all names of fields")
			}
			p.expect(":")
			t.Args = append(t.Args, p.term())
		}
	})
	return t
}

// parenthesized reads a tuple, or a type and the term that has it.
func (p *parser) parenthesized() *Term {
	p.next()
	var hint *Type
	couldBeType := p.token.kind == word || p.token.kind == quotedName
	if couldBeType && p.try(func() bool { hint = p.dataType(); return p.accept(")") && p.atOperand() }) {
		p.descend()
		return &Term{Kind: Hint, Type: hint, Args: []*Term{p.operand()}}
	}
	if p.at(")") {
		p.expected("a value")
	}
	return &Term{Kind: Tuple, Args: p.terms(")")}
}

func (p *parser) atOperand() bool {
	return p.token.kind == literal || p.atMarker() || slices.ContainsFunc([]string{"null", "token", "[", "{", "("}, p.at) || p.token.isName() && !p.at("as")
}

// named reads a call or, in a selector, a column.
func (p *parser) named() *Term {
	name := p.next()
	t := &Term{Kind: Call, Text: name.text}
	if p.at(".") && p.try(func() bool { p.next(); t.Text = p.next().text; return p.at("(") }) {
		t.Keyspace = name.text
	} else {
		t.Text = name.text
	}
	if !p.accept("(") {
		if t.Kind = Column; !p.selecting || name.is("token") {
			p.expected("'(' after the function's name (text goes in single quotes)")
		}
		return t
	}
	switch keyword := t.Keyspace == "" && name.kind == word; {
	case keyword && t.Text == "cast":
		t.Kind, t.Args = Cast, []*Term{p.term()}
		p.expect("as")
		t.Type = p.nativeType()
	case keyword && p.selecting && t.Text == "count" && p.accept("*"):
		t.Kind = CountRows
	case keyword && p.selecting && (t.Text == "writetime" || t.Text == "maxwritetime" || t.Text == "ttl"):
		t.Kind, t.Args = Stamp, []*Term{p.parts(&Term{Kind: Column, Text: p.name()})}
	default:
		t.Args = p.terms(")")
		// count(1) is count(*).
		if keyword && p.selecting && t.Text == "count" && len(t.Args) == 1 && t.Args[0].Kind >= String && t.Args[0].Kind < Null {
			t.Kind, t.Args = CountRows, nil
		}
		return t
	}
	p.expect(")")
	return t
}

// count reads an integer or a marker.
func (p *parser) count() *Term {
	if p.token.literal != Integer && !p.atMarker() {
		p.expected("an integer")
	}
	return p.operand()
}
