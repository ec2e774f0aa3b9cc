package syntax

// Properties are those after a WITH, by name.
type Properties map[string]Property

// Property is the text of a constant, or a map of such.
type Property struct {
	Text string
	// Map is nil for a constant.
	Map map[string]string
}

func (p *parser) properties() Properties {
	all := Properties{}
	p.separated("and", func() { p.property(all) })
	return all
}

func (p *parser) property(all Properties) {
	name := p.name()
	if _, twice := all[name]; twice {
		p.fail("property %.80s is given twice", name)
	}
	switch p.expect("="); {
	case p.accept("{"):
		entries := map[string]string{}
		p.list("}", func() {
			key := p.constant()
			if _, twice := entries[key]; twice {
				p.fail("option %.80s is given twice", key)
			}
			p.expect(":")
			entries[key] = p.constant()
		})
		all[name] = Property{Map: entries}
	case p.token.kind == word && p.token.isName():
		all[name] = Property{Text: p.next().text}
	default:
		all[name] = Property{Text: p.constant()}
	}
}

func (p *parser) constant() string {
	if p.token.kind != literal {
		p.expected("a constant")
	}
	return p.next().text
}
