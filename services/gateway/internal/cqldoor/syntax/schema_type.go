package syntax

import "slices"

// CreateType adds a user type.
type CreateType struct{ Fields []Declaration }

// AlterType adds a field, or renames some.
type AlterType struct {
	Add    *Declaration
	Rename []Renaming
	// Lenient is set by an IF EXISTS or IF NOT EXISTS before the fields.
	Lenient bool
}

var reservedTypes = []string{"bitstring", "byte", "complex", "enum", "interval", "macaddr"}

func (p *parser) typeName() Name {
	var name Name
	if p.peek().is(".") {
		name.Keyspace = p.keyspaceName()
		p.next()
	}
	if p.token.kind == word && (IsNative(p.token.text) || slices.Contains(reservedTypes, p.token.text)) {
		p.expected("a name that is not reserved for a native type")
	}
	name.Name = p.name()
	return name
}

func (p *parser) createType() *CreateType {
	t := &CreateType{}
	p.declarations(func() { t.Fields = append(t.Fields, Declaration{Name: p.name(), Type: p.dataType()}) })
	return t
}

func (p *parser) alterType() *AlterType {
	a := &AlterType{}
	switch {
	case p.accept("add"):
		a.Lenient, a.Add = p.ifNotExists(), &Declaration{Name: p.name(), Type: p.dataType()}
	case p.accept("rename"):
		a.Lenient, a.Rename = p.ifExists(), p.renamings()
	case p.accept("alter"):
		p.name()
		p.newType()
	default:
		p.expected("ADD or RENAME")
	}
	return a
}
