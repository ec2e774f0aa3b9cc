package partiql

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/expression"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
)

// maxDepth bounds how deep the parser recurses.
const maxDepth = 300

// keywords are names only in quotes.
var keywords = []string{
	"AND", "BETWEEN", "FALSE", "FROM", "IN", "INTO", "IS", "LIMIT", "MISSING", "NOT", "NULL", "OR", "ORDER", "REMOVE", "RETURNING", "SELECT", "SET", "TRUE", "WHERE",
}

// parser has only the end left once it has failed.
type parser struct {
	tokens     []token
	at, depth  int
	parameters []value.Value
	err        error
}

func (p *parser) next() token { return p.tokens[p.at] }

func (p *parser) take() token {
	taken := p.next()
	p.at = min(p.at+1, len(p.tokens)-1)
	return taken
}

// sees reports whether the next token is that symbol or keyword.
func (p *parser) sees(text string) bool {
	next := p.next()
	return next.kind == symbol && next.text == text || next.kind == word && strings.EqualFold(next.text, text)
}

func (p *parser) accept(text string) bool {
	seen := p.sees(text)
	if seen {
		p.take()
	}
	return seen
}

func (p *parser) expect(texts ...string) {
	for _, text := range texts {
		if !p.accept(text) {
			p.unexpected(text)
		}
	}
}

func (p *parser) fail(err error) {
	if p.at = len(p.tokens) - 1; p.err == nil {
		p.err = err
	}
}

func (p *parser) malformed(format string, args ...any) {
	p.fail(refusal.Invalid("Statement wasn't well formed, can't be processed: "+format, args...))
}

func (p *parser) unexpected(wanted string) {
	if next := p.next(); next.kind == end {
		p.malformed("Expected %s, but the statement ends", wanted)
	} else {
		p.malformed("Expected %s, but found %.40q at position %d", wanted, next.text, next.start+1)
	}
}

// nested runs a rule one level deeper.
func nested[T any](p *parser, rule func() T) T {
	if p.depth++; p.depth > maxDepth {
		p.malformed("It nests more than %d levels deep", maxDepth)
	}
	defer func() { p.depth-- }()
	return rule()
}

// list reads one or more of something, with commas between.
func list[T any](p *parser, one func() T) []T {
	all := []T{one()}
	for p.accept(",") {
		all = append(all, one())
	}
	return all
}

// until reads any number of something, and then a closing symbol.
func until[T any](p *parser, closing string, one func() T) (all []T) {
	if !p.sees(closing) {
		all = list(p, one)
	}
	p.expect(closing)
	return all
}

func (p *parser) name() string {
	if next := p.next(); next.kind != quotedName && (next.kind != word || slices.Contains(keywords, strings.ToUpper(next.text))) {
		p.unexpected("a name")
	}
	return p.take().text
}

func (p *parser) path() expression.Path {
	path := expression.Path{Name: p.name()}
	for len(path.Steps) <= limits.Nesting {
		switch {
		case p.accept("."):
			path.Steps = append(path.Steps, expression.Field(p.name()))
		case p.accept("["):
			path.Steps = append(path.Steps, p.subscript())
			p.expect("]")
		default:
			return path
		}
	}
	p.malformed("A path has at most %d steps", limits.Nesting)
	return path
}

func (p *parser) subscript() value.Value {
	if p.next().kind == text {
		return expression.Field(p.take().text)
	}
	position, err := strconv.ParseUint(p.next().text, 10, 32)
	if err != nil || p.next().kind != number {
		p.unexpected("a position in a list")
	}
	p.take()
	return expression.Position(uint32(position))
}
