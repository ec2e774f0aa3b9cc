// Package syntax reads the expressions that people type, and compiles them for a table.
//
//	condition  = all {OR all}
//	all        = unary {AND unary}
//	unary      = NOT unary | "(" condition ")" | comparison
//	comparison = operand ("=" | "!=" | "<" | "<=" | ">" | ">=") operand | operand [NOT] test
//	test       = BETWEEN operand AND operand | IN "(" operand {"," operand} ")" | EXISTS
//	           | BEGINS WITH operand | CONTAINS operand
//	update     = clause {clause}
//	clause     = SET path "=" operand, ... | REMOVE path, ... | (ADD | DISCARD) path operand, ...
//	operand    = term {("+" | "-") term}
//	term       = path | literal | SET "(" literals ")" | function "(" operand, ... ")"
//	path       = name {"." name | "[" index "]"}
//	literal    = text | number | TRUE | FALSE | NULL | "[" literals "]" | "{" text ":" literal, ... "}"
package syntax

import (
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/limits"
)

// parser is a cursor over tokens.
type parser struct {
	source string
	tokens []token
	table  *tabledef.Table
	depth  int
}

func newParser(source string, table *tabledef.Table) (*parser, error) {
	tokens, err := lex(source)
	return &parser{source: source, tokens: tokens, table: table}, err
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	current := p.tokens[0]
	if current.kind != endToken {
		p.tokens = p.tokens[1:]
	}
	return current
}

// accept takes the next token if it is the symbol or keyword.
func (p *parser) accept(text string) bool {
	matches := p.peek().is(text)
	if matches {
		p.next()
	}
	return matches
}

// acceptOneOf takes the next token if it has a meaning in the map, and returns that.
func acceptOneOf[T any](p *parser, meanings map[string]T) (meaning T, found bool) {
	for text, meaning := range meanings {
		if p.accept(text) {
			return meaning, true
		}
	}
	return meaning, false
}

func (p *parser) expect(text string) error {
	if !p.accept(text) {
		return p.errorf("expected %s", text)
	}
	return nil
}

// errorf reports a fault at the next token.
func (p *parser) errorf(format string, args ...any) error {
	return errorAt(p.source, p.peek(), format, args...)
}

// nested runs parse one level deeper. Every rule that can recur goes through it.
func (p *parser) nested(parse func() error) error {
	if p.depth == limits.Nesting {
		return p.errorf("an expression nests at most %d levels deep", limits.Nesting)
	}
	p.depth++
	defer func() { p.depth-- }()
	return parse()
}

// list parses any number of items with commas between them, and the symbol that closes them.
func (p *parser) list(closer string, item func() error) error {
	if p.accept(closer) {
		return nil
	}
	for {
		if err := item(); err != nil {
			return err
		}
		if !p.accept(",") {
			return p.expect(closer)
		}
	}
}
