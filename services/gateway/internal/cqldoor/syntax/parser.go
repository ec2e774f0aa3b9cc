// Package syntax parses CQL. It knows no schema.
package syntax

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
)

const (
	// maxDepth bounds the height of a term or type, and so the stack of whatever walks it.
	maxDepth = 4 * limits.Nesting
	// maxTokens bounds the memory of a statement. A map of as many entries as one write takes has a quarter of them.
	maxTokens = 1 << 20
	// maxMarkers is what the protocol can count.
	maxMarkers = 1<<16 - 1
)

// Parsed is a statement with what it needs bound.
type Parsed struct {
	Statement Statement
	// Markers has the name of each, in order, or "" for a question mark.
	Markers []string
	// Tokens is how many it has, which its memory grows with.
	Tokens int
}

// Use sets a connection's keyspace.
type Use struct{ Keyspace string }

// Parse reads one statement. It keeps parts of the source.
func Parse(source string) (*Parsed, error) {
	p := &parser{source: source}
	p.next()
	parsed := &Parsed{Statement: p.statement()}
	for p.accept(";") {
	}
	if p.token.kind != end {
		p.expected("the end of the statement")
	}
	if p.err != nil {
		return nil, p.err
	}
	parsed.Markers, parsed.Tokens = p.markers, p.tokens
	return parsed, nil
}

// parser keeps its first error, and then sees only the end, so no rule has to check.
type parser struct {
	source        string
	token         token
	err           error
	depth, tokens int
	markers       []string
	// selecting lets a term name columns.
	selecting bool
	// trying is set while nobody will read an error, whose position would take a pass over the source.
	trying bool
	// discreet keeps errors from quoting a statement that may have a password.
	discreet bool
}

var errTried = errors.New("the rule does not fit")

func (p *parser) statement() Statement {
	switch {
	case p.accept("select"):
		return p.selectStatement()
	case p.accept("begin"):
		return p.batch()
	case p.accept("use"):
		return &Use{p.keyspaceName()}
	case p.accept("describe"), p.accept("desc"):
		return p.describe()
	case p.at("insert"), p.at("update"), p.at("delete"):
		return p.modification()
	case p.accept("grant"):
		return p.grant()
	case p.accept("revoke"):
		return p.revoke()
	case p.accept("list"):
		return p.listing()
	case p.atRoleChange():
		return p.roleChange()
	default:
		return p.schemaStatement()
	}
}

// next returns the current token, and moves on.
func (p *parser) next() token {
	passed := p.token
	if p.err != nil {
		return passed
	}
	if p.token = scan(p.source, passed.stop); p.token.kind == unreadable {
		p.fail("%s", p.token.text)
	}
	if p.tokens++; p.tokens > maxTokens {
		p.fail("a statement has at most %d words, values and signs; bind large values to markers", maxTokens)
	}
	return passed
}

func (t token) is(text string) bool { return (t.kind == word || t.kind == symbol) && t.text == text }

// at reports whether a keyword, in lower case, or a sign comes next.
func (p *parser) at(text string) bool { return p.token.is(text) }

// peek returns the token after the current one.
func (p *parser) peek() token {
	if p.err != nil {
		return token{}
	}
	return scan(p.source, p.token.stop)
}

// accept passes keywords or signs if the first comes next. The rest must then follow.
func (p *parser) accept(first string, rest ...string) bool {
	if !p.at(first) {
		return false
	}
	p.next()
	p.expect(rest...)
	return true
}

func (p *parser) expect(texts ...string) {
	for _, text := range texts {
		if !p.at(text) {
			p.expected("'" + strings.ToUpper(text) + "'")
		}
		p.next()
	}
}

// list reads items between commas, up to and past a closing sign. There may be none.
func (p *parser) list(closing string, item func()) {
	if !p.accept(closing) {
		p.separated(",", item)
		p.expect(closing)
	}
}

// separated reads one item or more.
func (p *parser) separated(by string, item func()) {
	for item(); p.accept(by); {
		item()
	}
}

// try reads on if rule accepts what follows, and otherwise leaves no trace.
func (p *parser) try(rule func() bool) bool {
	before := *p
	if p.trying = true; rule() && p.err == nil {
		p.trying = before.trying
		return true
	}
	*p = before
	return false
}

// descend counts a level of nesting, until the caller takes it off p.depth.
func (p *parser) descend() {
	if p.depth++; p.depth > maxDepth {
		p.fail("a statement nests at most %d levels deep", maxDepth)
	}
}

func (p *parser) expected(what string) {
	if p.token.kind == end {
		p.fail("expected %s, but the statement ends", what)
	} else if p.discreet {
		p.fail("expected %s", what)
	} else {
		p.fail("expected %s, but found '%.40s'", what, p.source[p.token.start:p.token.stop])
	}
}

// fail gives the current token's line, from 1, and its place in that, from 0, as Cassandra does.
func (p *parser) fail(format string, args ...any) {
	if p.trying {
		p.abort(errTried)
	} else if p.err == nil {
		before := p.source[:p.token.start]
		column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
		p.abort(refusal.New(refusal.Syntax, "line %d:%d %s", strings.Count(before, "\n")+1, column, fmt.Sprintf(format, args...)))
	}
}

// abort ends the parse with an error of any code.
func (p *parser) abort(err error) {
	if p.err == nil {
		p.err, p.token = err, token{}
	}
}
