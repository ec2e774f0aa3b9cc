package syntax

import "github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"

// Comparison is a relation's, as it is written.
type Comparison string

// The comparisons.
const (
	Equal          Comparison = "="
	NotEqual       Comparison = "!="
	Less           Comparison = "<"
	LessOrEqual    Comparison = "<="
	Greater        Comparison = ">"
	GreaterOrEqual Comparison = ">="
	In             Comparison = "IN"
	Contains       Comparison = "CONTAINS"
	ContainsKey    Comparison = "CONTAINS KEY"
	Like           Comparison = "LIKE"
	NotNull        Comparison = "IS NOT NULL"
)

// Slice reports whether it gives a bound.
func (c Comparison) Slice() bool { return c.Lower() || c == Less || c == LessOrEqual }

// Lower reports whether it gives a lower bound.
func (c Comparison) Lower() bool { return c == Greater || c == GreaterOrEqual }

// Target is a column, or with a Key or a Field a part of one.
type Target struct {
	Column string
	Key    *Term
	Field  string
}

// Relation is one of a WHERE, or of an IF.
type Relation struct {
	Target
	// Columns take the place of Target: in parentheses or, if Token is set, as the arguments of token().
	Columns    []string
	Token      bool
	Comparison Comparison
	// Operand is nil for NotNull. For In it is a Marker or a List.
	Operand *Term
}

func (p *parser) target() Target {
	t := Target{Column: p.name()}
	if p.accept("[") {
		t.Key = p.term()
		p.expect("]")
	} else if p.accept(".") {
		t.Field = p.name()
	}
	return t
}

func (p *parser) where() (relations []*Relation) {
	p.separated("and", func() { relations = append(relations, p.relation()) })
	return relations
}

func (p *parser) relation() *Relation {
	r := &Relation{}
	switch {
	case p.at("expr") && p.peek().is("("):
		p.abort(refusal.Invalid("Henge has no custom indexes, and so no expr()"))
	case p.accept("token"):
		r.Token, r.Columns = true, p.names()
		r.Comparison, r.Operand = p.comparison(), p.term()
	case p.at("(") && p.try(func() bool { r.Columns = p.names(); return true }):
		p.multiColumn(r)
	case p.accept("("):
		p.descend()
		r = p.relation()
		p.expect(")")
		p.depth--
	default:
		switch r.Target = p.target(); {
		case r.Field != "":
			p.fail("a field cannot be restricted")
		case r.Key != nil:
			r.Comparison, r.Operand = p.comparison(), p.term()
		case p.accept("like"):
			r.Comparison, r.Operand = Like, p.term()
		case p.accept("is", "not", "null"):
			r.Comparison = NotNull
		default:
			p.test(r)
		}
	}
	return r
}

func (p *parser) multiColumn(r *Relation) {
	tuple := func() *Term {
		if p.atMarker() {
			return p.marker()
		}
		if p.expect("("); p.at(")") {
			p.expected("a value")
		}
		return &Term{Kind: Tuple, Args: p.terms(")")}
	}
	if !p.accept("in") {
		r.Comparison, r.Operand = p.comparison(), tuple()
		return
	}
	r.Comparison, r.Operand = In, p.choices(tuple)
	for _, choice := range r.Operand.Args {
		if choice.Kind != r.Operand.Args[0].Kind {
			p.fail("the tuples of an IN are all markers, or all in parentheses")
		}
	}
}

// test reads what follows the target, in a WHERE or an IF.
func (p *parser) test(r *Relation) {
	switch {
	case p.accept("in"):
		r.Comparison, r.Operand = In, p.choices(p.term)
	case r.Key == nil && r.Field == "" && p.accept("contains"):
		if r.Comparison = Contains; p.accept("key") {
			r.Comparison = ContainsKey
		}
		r.Operand = p.term()
	default:
		r.Comparison, r.Operand = p.comparison(), p.term()
	}
}

func (p *parser) choices(choice func() *Term) *Term {
	if p.atMarker() {
		return p.marker()
	}
	list := &Term{Kind: List}
	p.expect("(")
	p.list(")", func() { list.Args = append(list.Args, choice()) })
	return list
}

func (p *parser) comparison() Comparison {
	c := Comparison(p.token.text)
	if p.token.kind != symbol || c != Equal && c != NotEqual && !c.Slice() {
		p.expected("a comparison")
	}
	p.next()
	return c
}
