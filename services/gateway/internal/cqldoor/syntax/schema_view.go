package syntax

import "strings"

// CreateView adds a materialized view.
type CreateView struct {
	// Selectors is empty for *.
	Selectors []Selector
	Table     Name
	Where     []*Relation
	// WhereText is Where on one line, without comments.
	WhereText string
	Shape
}

// AlterView changes the properties that it names.
type AlterView struct{ Properties Properties }

func (p *parser) createView() *CreateView {
	p.expect("as", "select")
	v := &CreateView{Selectors: p.selectors()}
	p.expect("from")
	if v.Table = p.qualifiedName(); p.accept("where") {
		start := p.token.start
		if v.Where = p.where(); p.err == nil {
			v.WhereText = tidy(p.source[start:p.token.start])
		}
	}
	p.expect("primary", "key")
	v.Keys = []PrimaryKey{p.primaryKey()}
	p.shapeProperties(&v.Shape)
	return v
}

// IsWhere reports whether a text is relations and nothing else, as CreateView has them.
func IsWhere(text string) bool {
	p := &parser{source: text}
	p.next()
	p.where()
	return p.err == nil && p.token.kind == end && tidy(text) == text
}

// tidy writes tokens as Cassandra shows a WHERE: keywords in capitals, and one space between any two that need it.
func tidy(source string) string {
	var out strings.Builder
	var last token
	for t := scan(source, 0); t.kind != end; last, t = t, scan(source, t.stop) {
		text := source[t.start:t.stop]
		switch {
		case t.kind == word && (isReserved(t.text) && t.text != "token" || t.is("contains") && last.isName() || t.is("key") && last.is("contains")):
			text = strings.ToUpper(t.text)
		case t.kind == word:
			text = t.text
		}
		opened := last.kind == end || last.kind == symbol && strings.Contains("([{.", last.text)
		closing := t.kind == symbol && strings.Contains(")]},:.", t.text)
		called := (t.is("(") || t.is("[")) && (last.isName() || last.is("token"))
		if !opened && !closing && !called {
			out.WriteByte(' ')
		}
		out.WriteString(text)
	}
	return out.String()
}
