package syntax

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-faster/jx"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/limits"
)

// operand is a path, a literal, or a function of other operands.
type operand struct {
	start token
	path  *hengev1.Path

	// literal is kept as JSON until its type is known. With isSet, it is an array of members.
	literal []byte
	isSet   bool

	function  hengev1.Function
	arguments []operand
}

func (o operand) namesColumn() bool {
	return o.path != nil || slices.ContainsFunc(o.arguments, operand.namesColumn)
}

var signs = map[string]hengev1.Function{"+": hengev1.Function_FUNCTION_ADD, "-": hengev1.Function_FUNCTION_SUBTRACT}

var functions = map[string]struct {
	function  hengev1.Function
	arguments int
	usage     string
}{
	"size":      {hengev1.Function_FUNCTION_SIZE, 1, "size(x)"},
	"if_absent": {hengev1.Function_FUNCTION_IF_ABSENT, 2, "if_absent(x, fallback)"},
	"concat":    {hengev1.Function_FUNCTION_CONCAT, 2, "concat(list, list)"},
}

func (p *parser) operand() (operand, error) {
	sum, err := p.term()
	for terms := 1; err == nil; terms++ {
		function, found := p.sign()
		if !found {
			break
		}
		if terms > limits.Nesting {
			return sum, p.errorf("a sum has at most %d signs", limits.Nesting)
		}
		var next operand
		next, err = p.term()
		sum = operand{start: sum.start, function: function, arguments: []operand{sum, next}}
	}
	return sum, err
}

// sign also takes the minus of a-1, which the lexer gave to the number.
func (p *parser) sign() (hengev1.Function, bool) {
	if current := &p.tokens[0]; current.kind == numberToken && current.text[0] == '-' {
		current.text, current.offset = current.text[1:], current.offset+1
		return hengev1.Function_FUNCTION_SUBTRACT, true
	}
	return acceptOneOf(p, signs)
}

func (p *parser) term() (operand, error) {
	start := p.peek()
	switch {
	case start.kind == wordToken && p.tokens[1].is("("):
		return p.call()
	case p.atName():
		return p.path()
	}
	var w jx.Writer
	err := p.literal(&w)
	return operand{start: start, literal: w.Buf}, err
}

func (p *parser) call() (operand, error) {
	name, _ := p.next(), p.next()
	if name.is("set") {
		var w jx.Writer
		err := p.members(&w, ")", "[]", func() error { return p.literal(&w) })
		return operand{start: name, literal: w.Buf, isSet: true}, err
	}
	known, found := functions[strings.ToLower(name.text)]
	if !found {
		return operand{}, errorAt(p.source, name, "there is no such function; use size, if_absent, concat or set")
	}
	called := operand{start: name, function: known.function}
	err := p.nested(func() error {
		return p.list(")", func() error {
			argument, err := p.operand()
			called.arguments = append(called.arguments, argument)
			return err
		})
	})
	if err == nil && len(called.arguments) != known.arguments {
		err = errorAt(p.source, name, "wrong number of arguments; write %s", known.usage)
	}
	return called, err
}

func (p *parser) atName() bool {
	current := p.peek()
	return current.kind == nameToken || current.kind == wordToken && !slices.ContainsFunc(literalWords, current.is)
}

func (p *parser) path() (operand, error) {
	start := p.next()
	path := &hengev1.Path{Column: start.text}
	for len(path.Steps) <= limits.Nesting {
		step := &hengev1.Step{}
		switch {
		case p.accept("."):
			if kind := p.peek().kind; kind != wordToken && kind != nameToken {
				return operand{}, p.errorf("expected a field's name")
			}
			step.Kind = &hengev1.Step_Field{Field: p.next().text}
		// After a space a bracket begins a list, as in ADD l [1].
		case !p.peek().spaced && p.accept("["):
			index, err := strconv.ParseUint(p.peek().text, 10, 32)
			if err != nil || p.peek().kind != numberToken {
				return operand{}, p.errorf("expected a position, from 0; a list needs a space before it")
			}
			p.next()
			step.Kind = &hengev1.Step_Index{Index: uint32(index)}
			if err := p.expect("]"); err != nil {
				return operand{}, err
			}
		default:
			return operand{start: start, path: path}, nil
		}
		path.Steps = append(path.Steps, step)
	}
	return operand{}, p.errorf("a path has at most %d steps", limits.Nesting)
}
