package term

import (
	"slices"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// Selector compiles one, which may read the columns of Scope.Row.
func (c *Compiler) Selector(t *syntax.Term) (*Term, error) {
	c.selecting = true
	defer func() { c.selecting = false }()
	if t.Kind == syntax.Tuple && len(t.Args) == 1 {
		return nil, refusal.Invalid("Cannot infer type for term %.200s in selection clause: it could be a tuple of one", c.Name(t))
	}
	return c.typed(t, nil)
}

// Column returns the selector of one.
func (c *Compiler) Column(column *layout.Column) *Term {
	table := c.Table
	c.Columns = append(c.Columns, column)
	return &Term{Type: column.Type, compute: func(s *Scope) (value.Value, error) { return table.Get(s.Row.Fields, column), nil }}
}

func (c *Compiler) column(t *syntax.Term) (*Term, error) {
	if !c.selecting {
		return nil, refusal.Invalid("%.80s names a field where there is no user type; text goes in single quotes", t.Text)
	}
	column, err := c.Table.Column(t.Text)
	if err != nil {
		return nil, err
	}
	return c.Column(column), nil
}

func partType(t *syntax.Term, name string, whole value.Type) (value.Type, error) {
	switch {
	case t.Kind == syntax.Field:
		field, _, err := FieldOf(name, whole, t.Text)
		return field.Type, err
	case whole.Kind != value.Set && whole.Kind != value.Map:
		return whole, refusal.Invalid("Element selection is only allowed on sets and maps, but %.200s is of type %s", name, cqltype.Name(whole))
	case t.Kind == syntax.Element:
		return ValueOf(name, whole).Type, nil
	default:
		return whole, nil
	}
}

// extent returns which of a value's fields, members or entries a selector takes: from first, up to but not including end.
type extent func(s *Scope, whole value.Value) (first, end int, err error)

// extentOf takes a Field, Element or Slice that suits the type.
func (c *Compiler) extentOf(t *syntax.Term, of value.Type) (extent, error) {
	name := c.Name(t.Args[0])
	if t.Kind == syntax.Field {
		_, i, err := FieldOf(name, of, t.Text)
		return func(*Scope, value.Value) (int, int, error) { return i, i + 1, nil }, err
	}
	c.selecting = false
	defer func() { c.selecting = true }()
	bounds := []*Term{{constant: unset}, {constant: unset}}
	for i, arg := range t.Args[1:] {
		if arg != nil {
			bound, err := c.Compile(arg, KeyOf(name, of))
			if bounds[i] = bound; err != nil {
				return nil, err
			}
		}
	}
	if t.Kind == syntax.Element {
		bounds[1] = bounds[0]
	}
	return func(s *Scope, whole value.Value) (first, end int, err error) {
		var ends [2]value.Value
		for i, bound := range bounds {
			if ends[i], err = bound.Value(s); err == nil && (t.Kind == syntax.Element || !IsUnset(ends[i])) {
				err = Require(ends[i], name)
			}
			if err != nil || whole == nil {
				return 0, 0, err
			}
		}
		for entry := range slices.Chunk(slices.Collect(whole.Elements()), len(of.Elements)) {
			if !IsUnset(ends[0]) && value.Compare(entry[0], ends[0]) < 0 {
				first++
			}
			if IsUnset(ends[1]) || value.Compare(entry[0], ends[1]) <= 0 {
				end++
			}
		}
		return first, max(first, end), nil
	}, nil
}

func (c *Compiler) part(t *syntax.Term) (*Term, error) {
	whole, err := c.typed(t.Args[0], nil)
	if err != nil {
		return nil, err
	}
	of := whole.Type
	result, err := partType(t, c.Name(t.Args[0]), of)
	if err != nil {
		return nil, err
	}
	taken, err := c.extentOf(t, of)
	return derive(result, []*Term{whole}, func(s *Scope, args []value.Value) (value.Value, error) {
		first, end, err := taken(s, args[0])
		if err != nil || args[0] == nil {
			return nil, err
		}
		switch width := len(of.Elements); {
		case t.Kind == syntax.Field:
			if field := cqltype.Fields(of, args[0])[first]; !cqltype.IsNull(field) {
				return field, nil
			}
			return nil, nil
		case first == end && (t.Kind == syntax.Element || !of.Frozen):
			return nil, nil
		case t.Kind == syntax.Element:
			return slices.Collect(args[0].Elements())[end*width-1], nil
		default:
			return value.Pack(of.Kind, slices.Collect(args[0].Elements())[first*width:end*width]), nil
		}
	}), err
}
