package syntax

import "github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"

// Declaration is a column, or a field of a user type.
type Declaration struct {
	Name   string
	Type   *Type
	Static bool
}

// PrimaryKey names its columns.
type PrimaryKey struct{ Partition, Clustering []string }

// Shape is what a new table and a new view both have.
type Shape struct {
	// Keys has one, unless the statement is wrong.
	Keys       []PrimaryKey
	Order      []Ordering
	Properties Properties
}

// CreateTable adds one.
type CreateTable struct {
	Columns []Declaration
	Shape
}

// AlterTable has one of its lists, or Properties.
type AlterTable struct {
	Add        []Declaration
	Drop       []string
	Rename     []Renaming
	Properties Properties
	// Lenient is set by an IF EXISTS or IF NOT EXISTS before the columns.
	Lenient bool
}

// Renaming is that of a column or a field.
type Renaming struct{ From, To string }

var (
	errNoMasks          = refusal.Invalid("Henge has no masked columns; call a mask function in the query, such as mask_default(column)")
	errNoCompactStorage = refusal.Invalid("Henge has no COMPACT STORAGE; leave it out")
)

func (p *parser) createTable() *CreateTable {
	t := &CreateTable{}
	element := func() {
		if p.accept("primary", "key") {
			t.Keys = append(t.Keys, p.primaryKey())
			return
		}
		column := p.column()
		if t.Columns = append(t.Columns, column); p.accept("primary", "key") {
			t.Keys = append(t.Keys, PrimaryKey{Partition: []string{column.Name}})
		}
	}
	p.declarations(element)
	p.shapeProperties(&t.Shape)
	return t
}

// declarations reads one or more in parentheses, where a comma too many does no harm.
func (p *parser) declarations(element func()) {
	p.expect("(")
	for element(); p.accept(","); {
		if !p.at(",") && !p.at(")") {
			element()
		}
	}
	p.expect(")")
}

func (p *parser) column() Declaration {
	column := Declaration{Name: p.name(), Type: p.dataType(), Static: p.accept("static")}
	if p.accept("masked", "with") {
		p.abort(errNoMasks)
	}
	return column
}

func (p *parser) primaryKey() (key PrimaryKey) {
	if p.expect("("); p.at("(") {
		key.Partition = p.names()
	} else {
		key.Partition = []string{p.name()}
	}
	for p.accept(",") {
		key.Clustering = append(key.Clustering, p.name())
	}
	p.expect(")")
	return key
}

func (p *parser) shapeProperties(s *Shape) {
	if s.Properties = (Properties{}); !p.accept("with") {
		return
	}
	p.separated("and", func() {
		switch {
		case p.accept("compact", "storage"):
			p.abort(errNoCompactStorage)
		case p.accept("clustering", "order", "by", "("):
			p.separated(",", func() {
				order := Ordering{Column: p.name(), Descending: p.accept("desc")}
				if !order.Descending && !p.accept("asc") {
					p.expected("ASC or DESC")
				}
				s.Order = append(s.Order, order)
			})
			p.expect(")")
		default:
			p.property(s.Properties)
		}
	})
}

func (p *parser) alterTable() *AlterTable {
	a := &AlterTable{}
	switch {
	case p.accept("add"):
		a.Lenient = p.ifNotExists()
		p.oneOrList(func() { a.Add = append(a.Add, p.column()) })
	case p.accept("drop"):
		if p.at("compact") && p.peek().is("storage") {
			p.abort(errNoCompactStorage)
		}
		a.Lenient = p.ifExists()
		// A dump has a timestamp, below which the column's values stay hidden. Henge hides all that it had.
		if p.oneOrList(func() { a.Drop = append(a.Drop, p.name()) }); p.accept("using", "timestamp") {
			if p.token.literal != Integer {
				p.expected("an integer")
			}
			p.next()
		}
	case p.accept("rename"):
		a.Lenient, a.Rename = p.ifExists(), p.renamings()
	case p.accept("with"):
		a.Properties = p.properties()
	case p.accept("alter"):
		p.ifExists()
		if p.name(); p.accept("masked", "with") || p.accept("drop", "masked") {
			p.abort(errNoMasks)
		}
		p.newType()
	default:
		p.expected("ADD, DROP, RENAME or WITH")
	}
	return a
}

func (p *parser) oneOrList(item func()) {
	if !p.accept("(") {
		item()
		return
	}
	p.separated(",", item)
	p.expect(")")
}

func (p *parser) renamings() (all []Renaming) {
	p.separated("and", func() {
		from := p.name()
		p.expect("to")
		all = append(all, Renaming{from, p.name()})
	})
	return all
}

func (p *parser) newType() {
	p.expect("type")
	p.dataType()
	p.abort(refusal.Invalid("The type of a column or field cannot be altered; add another"))
}
