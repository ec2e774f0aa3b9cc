package term

import (
	"slices"
	"strconv"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// nested compiles what is written in brackets, braces or parentheses.
func (c *Compiler) nested(t *syntax.Term, to Receiver) (*Term, error) {
	if isGroup(t, to.Type) {
		return c.Compile(t.Args[0], to)
	}
	args, receivers, err := partsOf(t, to)
	if err != nil {
		return nil, err
	}
	if to.Type.Collection() && !c.selecting && t.Has(syntax.Marker) {
		return nil, refusal.Invalid("Invalid literal for %s: bind variables are not supported inside collection literals", to.Name)
	}
	elements, constant := make([]*Term, len(args)), true
	for i, arg := range args {
		if elements[i], err = c.Compile(arg, receivers(i)); err != nil {
			return nil, err
		}
		constant = constant && elements[i].compute == nil
	}
	collected := Collect(to.Type, elements)
	if !constant {
		return collected, nil
	}
	v, err := collected.Value(nil)
	return &Term{Type: to.Type, constant: v}, err
}

// Collect returns the term of a nested type that has the given elements.
func Collect(t value.Type, elements []*Term) *Term {
	return derive(t, elements, func(_ *Scope, values []value.Value) (value.Value, error) {
		for i, v := range values {
			if v == nil && t.Kind != value.Tuple {
				return nil, refusal.Invalid("null is not supported inside collections")
			} else if v == nil {
				values[i] = value.NewNull()
			}
		}
		return cqltype.Collect(t.Kind, values)
	})
}

// isGroup reports whether parentheses only group a term, which the parser cannot tell from a tuple of one.
func isGroup(t *syntax.Term, to value.Type) bool {
	return t.Kind == syntax.Tuple && len(t.Args) == 1 && to.Kind != value.Tuple
}

// partsOf returns the elements of a literal, in the order of Value.Elements, and what receives each.
func partsOf(t *syntax.Term, to Receiver) (args []*syntax.Term, receiver func(int) Receiver, err error) {
	of := to.Type
	switch {
	case t.Kind == syntax.List && of.Kind == value.List && (of.Dimension == 0 || of.Dimension == len(t.Args)), t.Kind == syntax.Set && of.Kind == value.Set:
		element := ValueOf(to.Name, of)
		return t.Args, func(int) Receiver { return element }, nil
	case of.Kind == value.Map && (t.Kind == syntax.Map || t.Kind == syntax.Set && len(t.Args) == 0):
		entry := [2]Receiver{KeyOf(to.Name, of), ValueOf(to.Name, of)}
		return t.Args, func(i int) Receiver { return entry[i%2] }, nil
	case t.Kind == syntax.Tuple && of.Kind == value.Tuple && len(t.Args) <= len(of.Elements):
		return t.Args, func(i int) Receiver {
			return Receiver{Name: to.Name + "[" + strconv.Itoa(i) + "]", Type: of.Elements[i]}
		}, nil
	case t.Kind == syntax.Map && of.Name != "" && t.Args[0].Kind == syntax.Column:
		args = slices.Repeat([]*syntax.Term{{Kind: syntax.Null}}, len(of.Fields))
		for pair := range slices.Chunk(t.Args, 2) {
			_, i, err := FieldOf(to.Name, of, pair[0].Text)
			if err != nil {
				return nil, nil, err
			}
			args[i] = pair[1]
		}
		return args, func(i int) Receiver { return Receiver{Name: to.Name + "." + of.Fields[i], Type: of.Elements[i]} }, nil
	default:
		return nil, nil, refusal.Invalid("Invalid literal for %s of type %s", to.Name, cqltype.Name(of))
	}
}
