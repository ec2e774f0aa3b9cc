package syntax

import "slices"

// CreateIndex adds one to the table that its statement names.
type CreateIndex struct {
	// Name is empty if the statement leaves it to the server.
	Name    string
	Custom  bool
	Targets []IndexTarget
	// Class is empty without USING.
	Class      string
	Properties Properties
}

// IndexTarget is a column, in any call of keys, values, entries or full.
type IndexTarget struct{ Column, Call string }

func (p *parser) createIndex(s *SchemaChange) {
	ix := &CreateIndex{Custom: p.accept("custom")}
	p.expect("index")
	if s.Lenient = p.ifNotExists(); !p.at("on") {
		ix.Name = p.name()
	}
	p.expect("on")
	s.Name, s.Action = p.qualifiedName(), ix
	p.expect("(")
	p.list(")", func() { ix.Targets = append(ix.Targets, p.indexTarget()) })
	if p.accept("using") {
		if p.token.literal != String {
			p.expected("the name of a class, in single quotes")
		}
		ix.Class = p.next().text
	}
	if p.accept("with") {
		ix.Properties = p.properties()
	}
}

func (p *parser) indexTarget() (target IndexTarget) {
	if !p.peek().is("(") || !slices.ContainsFunc([]string{"keys", "values", "entries", "full"}, p.at) {
		return IndexTarget{Column: p.name()}
	}
	target.Call = p.next().text
	p.next()
	target.Column = p.name()
	p.expect(")")
	return target
}
