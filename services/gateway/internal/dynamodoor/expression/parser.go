package expression

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
)

// The limits of one expression. Its size also bounds how deep the parser recurses.
const maxBytes, maxOperators, maxInOperands = 4096, 300, 100

// keywords are never names.
var keywords = []string{"ADD", "AND", "BETWEEN", "DELETE", "IN", "NOT", "OR", "SET"}

type parser struct {
	*Scope
	source    string
	tokens    []token
	at        int
	operators int
	// syntax is where the grammar failed, after which only the end is left. It comes before any mistake.
	syntax, mistake string
	// keyOperator is the first operator that a key condition cannot have.
	keyOperator string
}

// parse runs a rule over the whole of a parameter's text, and reports whether all was well.
func (s *Scope) parse(parameter string, source *string, rule func(*parser)) bool {
	switch {
	case source == nil || s.err != nil:
		return false
	case len(*source) > maxBytes:
		s.refuse("Invalid %s: Expression size has exceeded the maximum allowed size; expression size: %d", parameter, len(*source))
		return false
	case *source == "":
		s.refuse("Invalid %s: The expression can not be empty;", parameter)
		return false
	}
	p := &parser{Scope: s, source: *source, tokens: tokenize(*source)}
	if rule(p); p.next().kind != end {
		p.unexpected()
	}
	if p.operators > maxOperators {
		p.object("The expression contains too many operators; operator count: %d", p.operators)
	}
	for _, failure := range []string{p.syntax, p.mistake} {
		if failure != "" {
			s.refuse("Invalid %s: %s", parameter, failure)
		}
	}
	return s.err == nil
}

func (p *parser) next() token { return p.tokens[p.at] }

func (p *parser) take() token {
	taken := p.next()
	p.at = min(p.at+1, len(p.tokens)-1)
	return taken
}

// accept takes the next token if it is that symbol or keyword.
func (p *parser) accept(text string) bool {
	matches := strings.EqualFold(p.next().text, text) && len(p.next().text) == len(text)
	if matches {
		p.take()
	}
	return matches
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected()
	}
}

// unexpected blames the next token, and quotes its neighbours with it.
func (p *parser) unexpected() {
	if p.syntax != "" {
		return
	}
	blamed, after := p.next().text, p.tokens[min(p.at+1, len(p.tokens)-1)]
	if p.next().kind == end {
		blamed = "<EOF>"
	}
	near := strings.TrimSpace(p.source[p.tokens[max(p.at-1, 0)].start : after.start+len(after.text)])
	p.syntax, p.at = fmt.Sprintf(`Syntax error; token: "%s", near: "%s"`, blamed, near), len(p.tokens)-1
}

// object notes what is wrong with an expression that the grammar takes.
func (p *parser) object(format string, args ...any) {
	if p.mistake == "" {
		p.mistake = fmt.Sprintf(format, args...)
	}
}

// list reads one or more of something, with commas between.
func list[T any](p *parser, one func() T) []T {
	all := []T{one()}
	for p.accept(",") {
		all = append(all, one())
	}
	return all
}

func (p *parser) path() Path {
	path := Path{Name: p.name()}
	for {
		switch {
		case p.accept("."):
			path.Steps = append(path.Steps, Field(p.name()))
		case p.accept("["):
			path.Steps = append(path.Steps, p.position())
			p.expect("]")
		default:
			if len(path.Steps) > limits.Nesting {
				p.object("The document path has too many nesting levels; nesting levels: %d", len(path.Steps)+1)
			}
			return path
		}
	}
}

func (p *parser) name() string {
	switch t := p.next(); {
	case t.kind == nameHolder:
		name, ok := p.names[t.text]
		if !ok {
			p.object("An expression attribute name used in the document path is not defined; attribute name: %s", t.text)
		} else if !p.substitute(t.text, len(name)) {
			name = t.text
		}
		p.take()
		return name
	case t.kind != word || slices.Contains(keywords, strings.ToUpper(t.text)):
		p.unexpected()
	case reserved(t.text):
		p.object("Attribute name is a reserved keyword; reserved keyword: %s", t.text)
	}
	return p.take().text
}

func (p *parser) position() value.Value {
	if p.next().kind != digits {
		p.unexpected()
	}
	text := p.take().text
	position, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		p.object("List index is not within the allowable range; index: [%s]", text)
	}
	return Position(uint32(position))
}

func (p *parser) value() value.Value {
	if p.next().kind != valueHolder {
		p.unexpected()
	}
	placeholder := p.take().text
	v, ok := p.values[placeholder]
	if !ok {
		p.object("An expression attribute value used in expression is not defined; attribute value: %s", placeholder)
	}
	if !ok || !p.substitute(placeholder, len(v)) {
		return value.NewNull()
	}
	return v
}

// substitute counts one use of a placeholder, and reports whether there is room for what it stands for.
func (p *parser) substitute(placeholder string, bytes int) bool {
	p.used[placeholder] = true
	if p.substitutedBytes += bytes; p.substitutedBytes > maxSubstitutedBytes {
		p.object("The names and values that the expressions use take more than %d bytes, counting each use", maxSubstitutedBytes)
		return false
	}
	return true
}
