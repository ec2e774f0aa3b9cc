package syntax

import "strings"

// Verb is a Modification's.
type Verb string

// The verbs.
const (
	Insert Verb = "INSERT"
	Update Verb = "UPDATE"
	Delete Verb = "DELETE"
)

// Modification is an INSERT, UPDATE or DELETE.
type Modification struct {
	Verb  Verb
	Table Name
	Using
	// Columns and Values are an INSERT's, unless it has JSON. DefaultUnset leaves alone the columns that that lacks.
	Columns      []string
	Values       []*Term
	JSON         *Term
	DefaultUnset bool
	// Changes are an UPDATE's, or the columns and parts that a DELETE names.
	Changes               []*Change
	Where                 []*Relation
	IfExists, IfNotExists bool
	If                    []*Relation
}

// Using has a nil for what is not given.
type Using struct{ Timestamp, TTL *Term }

// Action is a Change's.
type Action int

// The actions.
const (
	Assign Action = iota
	Add
	Subtract
	Prepend
	Remove
)

// Change is to one column.
type Change struct {
	Target
	Action  Action
	Operand *Term
}

// BatchKind has the protocol's numbers.
type BatchKind byte

// The kinds of batch.
const (
	Logged BatchKind = iota
	Unlogged
	Counter
)

// Batch is modifications that share a timestamp.
type Batch struct {
	Kind BatchKind
	Using
	Modifications []*Modification
}

func (p *parser) batch() *Batch {
	b := &Batch{}
	if p.accept("unlogged") {
		b.Kind = Unlogged
	} else if p.accept("counter") {
		b.Kind = Counter
	}
	p.expect("batch")
	b.Using = p.using()
	for p.err == nil && !p.accept("apply", "batch") {
		b.Modifications = append(b.Modifications, p.modification())
		p.accept(";")
	}
	return b
}

func (p *parser) modification() *Modification {
	m := &Modification{}
	switch {
	case p.accept("insert", "into"):
		p.insert(m)
		return m
	case p.accept("update"):
		m.Verb, m.Table, m.Using = Update, p.qualifiedName(), p.using()
		p.expect("set")
		p.separated(",", func() { m.Changes = append(m.Changes, p.change()) })
	case p.accept("delete"):
		if !p.at("from") {
			p.separated(",", func() { m.Changes = append(m.Changes, &Change{Target: p.target(), Action: Remove}) })
		}
		p.expect("from")
		if m.Verb, m.Table = Delete, p.qualifiedName(); p.accept("using", "timestamp") {
			m.Timestamp = p.count()
		}
	default:
		p.expected("INSERT, UPDATE, DELETE or APPLY BATCH")
	}
	p.expect("where")
	if m.Where = p.where(); p.accept("if") {
		p.conditions(m)
	}
	return m
}

func (p *parser) insert(m *Modification) {
	if m.Verb, m.Table = Insert, p.qualifiedName(); p.accept("json") {
		if p.token.literal != String && !p.atMarker() {
			p.expected("JSON in single quotes")
		}
		if m.JSON = p.operand(); p.accept("default") && !p.accept("null") {
			p.expect("unset")
			m.DefaultUnset = true
		}
	} else {
		m.Columns = p.names()
		p.expect("values", "(")
		p.separated(",", func() { m.Values = append(m.Values, p.term()) })
		p.expect(")")
	}
	m.IfNotExists, m.Using = p.accept("if", "not", "exists"), p.using()
}

func (p *parser) using() (u Using) {
	if p.accept("using") {
		p.separated("and", func() {
			if p.accept("ttl") {
				u.TTL = p.count()
			} else {
				p.expect("timestamp")
				u.Timestamp = p.count()
			}
		})
	}
	return u
}

func (p *parser) conditions(m *Modification) {
	// A column may be called "exists".
	if after := p.peek(); p.at("exists") && (after.kind == end || after.kind == word && after.text != "in" && after.text != "contains" || after.is(";")) {
		m.IfExists = p.accept("exists")
		return
	}
	p.separated("and", func() {
		r := &Relation{Target: p.target()}
		p.test(r)
		m.If = append(m.If, r)
	})
}

func (p *parser) change() *Change {
	c := &Change{Target: p.target()}
	whole := c.Key == nil && c.Field == ""
	switch {
	case whole && p.accept("+="):
		c.Action = Add
	case whole && p.accept("-="):
		c.Action = Subtract
	default:
		if p.expect("="); whole {
			p.assignment(c)
			return c
		}
	}
	c.Operand = p.term()
	return c
}

// assignment reads a value, or the column itself with a value before or after it.
func (p *parser) assignment(c *Change) {
	itself := func() {
		if p.token.isName() && p.token.text != c.Column {
			p.fail("a column can only be computed from itself, as in X = X + <value>")
		}
		p.name()
	}
	if !p.atColumn() {
		depth := p.depth
		for c.Operand = p.product(); p.at("+") || p.at("-"); p.descend() {
			sign := p.next().text
			if sign == "+" && p.atColumn() {
				c.Action = Prepend
				itself()
				break
			}
			c.Operand = &Term{Kind: Operator, Text: sign, Args: []*Term{c.Operand, p.product()}}
		}
		p.depth = depth
		return
	}
	switch itself(); {
	// In "n = n -1" the sign belongs to the number.
	case p.token.literal == Integer && strings.HasPrefix(p.token.text, "-"):
		c.Action, c.Operand = Add, p.operand()
	case p.accept("-"):
		c.Action, c.Operand = Subtract, p.term()
	default:
		p.expect("+")
		c.Action, c.Operand = Add, p.term()
	}
}

// atColumn reports whether a name comes next that is not a function's.
func (p *parser) atColumn() bool { return p.token.isName() && !p.peek().is("(") && !p.peek().is(".") }
