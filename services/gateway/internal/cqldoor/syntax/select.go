package syntax

import "github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"

// Select is a query.
type Select struct {
	JSON, Distinct bool
	// Selectors is empty for *.
	Selectors                []Selector
	Table                    Name
	Where                    []*Relation
	GroupBy                  []*Term
	OrderBy                  []Ordering
	PerPartitionLimit, Limit *Term
	AllowFiltering           bool
}

// Selector is a column of the result.
type Selector struct {
	Term  *Term
	Alias string
}

// Ordering is a column and its direction.
type Ordering struct {
	Column     string
	Descending bool
}

func (p *parser) selectStatement() *Select {
	s := &Select{JSON: p.acceptModifier("json"), Distinct: p.acceptModifier("distinct")}
	s.Selectors = p.selectors()
	p.expect("from")
	if s.Table = p.qualifiedName(); p.accept("where") {
		s.Where = p.where()
	}
	if p.accept("group", "by") {
		p.separated(",", func() { s.GroupBy = append(s.GroupBy, p.selectorTerm()) })
	}
	if p.accept("order", "by") {
		p.separated(",", func() { s.OrderBy = append(s.OrderBy, p.ordering()) })
	}
	if p.accept("per", "partition", "limit") {
		s.PerPartitionLimit = p.count()
	}
	if p.accept("limit") {
		s.Limit = p.count()
	}
	s.AllowFiltering = p.accept("allow", "filtering")
	return s
}

// acceptModifier passes a word that could also name a column, if a selector follows it.
func (p *parser) acceptModifier(keyword string) bool {
	return p.at(keyword) && p.try(func() bool { p.next(); return p.at("*") || p.atOperand() || p.at("-") })
}

func (p *parser) selectors() (selectors []Selector) {
	if p.accept("*") {
		return nil
	}
	p.separated(",", func() {
		selector := Selector{Term: p.selectorTerm()}
		if p.accept("as") {
			selector.Alias = p.name()
		}
		selectors = append(selectors, selector)
	})
	return selectors
}

func (p *parser) selectorTerm() *Term {
	p.selecting = true
	defer func() { p.selecting = false }()
	return p.term()
}

func (p *parser) ordering() Ordering {
	o := Ordering{Column: p.name()}
	if p.accept("ann", "of") {
		p.abort(refusal.Invalid("Henge stores vectors, but has no vector search"))
	}
	o.Descending = !p.accept("asc") && p.accept("desc")
	return o
}
