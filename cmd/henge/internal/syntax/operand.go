package syntax

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-faster/jx"

	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/limits"
)

// operand is a path or a literal. A literal is kept as JSON until its type is known.
type operand struct {
	start   token
	path    *hengev1.Path
	literal []byte
}

var literalWords = []string{"true", "false", "null"}

func (p *parser) operand() (operand, error) {
	start := p.peek()
	if start.kind == nameToken || start.kind == wordToken && !slices.Contains(literalWords, strings.ToLower(start.text)) {
		path, err := p.path()
		return operand{start: start, path: path}, err
	}
	var w jx.Writer
	err := p.literal(&w)
	return operand{start: start, literal: w.Buf}, err
}

func (p *parser) path() (*hengev1.Path, error) {
	path := &hengev1.Path{Column: p.next().text}
	for len(path.Steps) <= limits.Nesting {
		step := &hengev1.Step{}
		switch {
		case p.accept("."):
			if kind := p.peek().kind; kind != wordToken && kind != nameToken {
				return nil, p.errorf("expected a field's name")
			}
			step.Kind = &hengev1.Step_Field{Field: p.next().text}
		case p.accept("["):
			index, err := strconv.ParseUint(p.peek().text, 10, 32)
			if err != nil || p.peek().kind != numberToken {
				return nil, p.errorf("expected a position, from 0")
			}
			p.next()
			step.Kind = &hengev1.Step_Index{Index: uint32(index)}
			if err := p.expect("]"); err != nil {
				return nil, err
			}
		default:
			return path, nil
		}
		path.Steps = append(path.Steps, step)
	}
	return nil, p.errorf("a path has at most %d steps", limits.Nesting)
}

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
		return p.members(w, "[", "]", func() error { return p.literal(w) })
	case p.accept("{"):
		return p.members(w, "{", "}", func() error { return p.field(w) })
	default:
		return p.errorf("expected a column or a value")
	}
	return nil
}

func (p *parser) members(w *jx.Writer, opener, closer string, member func() error) error {
	w.RawStr(opener)
	defer w.RawStr(closer)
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
