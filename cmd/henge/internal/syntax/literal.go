package syntax

import (
	"github.com/go-faster/jx"

	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
)

var literalWords = []string{"true", "false", "null"}

// literal writes the next literal as JSON.
func (p *parser) literal(w *jx.Writer) error {
	for _, word := range literalWords {
		if p.accept(word) {
			w.RawStr(word)
			return nil
		}
	}
	switch current := p.peek(); {
	case current.kind == textToken:
		w.Str(p.next().text)
	case current.kind == numberToken && rowjson.IsNumber(current.text):
		w.RawStr(p.next().text)
	case current.kind == numberToken:
		return p.errorf("a number has no leading zeros; put it in quotes if it is text")
	case p.accept("["):
		return p.members(w, "]", "[]", func() error { return p.literal(w) })
	case p.accept("{"):
		return p.members(w, "}", "{}", func() error { return p.field(w) })
	default:
		return p.errorf("expected a column or a value")
	}
	return nil
}

// members reads up to closer, and writes what it reads between the two brackets.
func (p *parser) members(w *jx.Writer, closer, brackets string, member func() error) error {
	w.RawStr(brackets[:1])
	defer w.RawStr(brackets[1:])
	separator := ""
	return p.nested(func() error {
		return p.list(closer, func() error {
			w.RawStr(separator)
			separator = ","
			return member()
		})
	})
}

func (p *parser) field(w *jx.Writer) error {
	if kind := p.peek().kind; kind != textToken && kind != numberToken {
		return p.errorf("expected a key in quotes")
	}
	w.FieldStart(p.next().text)
	if err := p.expect(":"); err != nil {
		return err
	}
	return p.literal(w)
}
