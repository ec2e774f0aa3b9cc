package syntax

func (p *parser) schemaStatement() Statement {
	p.expected("a statement")
	return nil
}
