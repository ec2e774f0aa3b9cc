package term

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// Compiler is for the terms of one statement.
type Compiler struct {
	Table     *layout.Table
	UserTypes cqltype.UserTypes

	// The rest gathers what the terms need.
	Variables []Variable
	// Columns are those that selectors read. They may repeat.
	Columns []*layout.Column
	// Stamped is set if a selector reads when one was written, or when it expires.
	Stamped    bool
	Aggregates []*Aggregate

	selecting, aggregating bool
	overloads              map[callSite]overload
}

// Variable is what a marker stands for.
type Variable struct {
	statement.Column
	Marker int
	// Whole is the column that it gives a whole value of, if any.
	Whole *layout.Column
}

// Receiver is what takes a term's value. A marker without a name of its own gets that of its receiver.
type Receiver struct {
	Name string
	Type value.Type

	column *layout.Column
}

// Into returns the receiver of a column's whole value.
func Into(column *layout.Column) Receiver { return Receiver{column.Name, column.Type, column} }

// KeyOf returns the receiver of a map's key, or of a list's position.
func KeyOf(name string, of value.Type) Receiver {
	if of.Kind == value.List {
		return Receiver{Name: "idx(" + name + ")", Type: cqltype.Int}
	}
	if of.Kind == value.Set {
		return ValueOf(name, of)
	}
	return Receiver{Name: "key(" + name + ")", Type: of.Elements[0]}
}

// ValueOf returns the receiver of a collection's element.
func ValueOf(name string, of value.Type) Receiver {
	return Receiver{Name: "value(" + name + ")", Type: of.Elements[len(of.Elements)-1]}
}

// FieldOf returns the receiver of a user type's field, and its position.
func FieldOf(name string, of value.Type, field string) (Receiver, int, error) {
	i := slices.Index(of.Fields, field)
	if i < 0 {
		return Receiver{}, 0, refusal.Invalid("%s is of type %s, which has no field %.255s", name, cqltype.Name(of), field)
	}
	return Receiver{Name: name + "." + field, Type: of.Elements[i]}, i, nil
}

// Compile returns a term whose values are of the receiver's type.
func (c *Compiler) Compile(t *syntax.Term, to Receiver) (*Term, error) {
	switch t.Kind {
	case syntax.Null:
		return &Term{Type: to.Type}, nil
	case syntax.Marker:
		return c.variable(t, to), nil
	case syntax.String, syntax.Integer, syntax.Float, syntax.Boolean, syntax.Duration, syntax.UUID, syntax.Hex:
		if !cqltype.WrittenAs(to.Type, t.Kind) {
			return nil, refusal.Invalid("Invalid constant (%.80s) for %s of type %s", c.Name(t), to.Name, cqltype.Name(to.Type))
		}
		v, err := cqltype.Parse(to.Type, t.Text)
		return &Term{Type: to.Type, constant: v}, err
	case syntax.List, syntax.Set, syntax.Map, syntax.Tuple:
		return c.nested(t, to)
	}
	typed, err := c.typed(t, &to)
	if err != nil || cqltype.Same(to.Type, typed.Type) {
		return typed, err
	}
	if !cqltype.Takes(to.Type, typed.Type) {
		return nil, refusal.Invalid("Type error: %.200s is of type %s, and cannot be given to %s of type %s", c.Name(t), cqltype.Name(typed.Type), to.Name, cqltype.Name(to.Type))
	}
	return derive(to.Type, []*Term{typed}, func(_ *Scope, args []value.Value) (value.Value, error) {
		return cqltype.Reinterpret(to.Type, typed.Type, args[0])
	}), nil
}

// typed compiles a term that has a type of its own. The receiver may be nil.
func (c *Compiler) typed(t *syntax.Term, to *Receiver) (*Term, error) {
	switch t.Kind {
	case syntax.Hint:
		hinted, err := cqltype.Resolve(t.Type, c.UserTypes)
		if err != nil {
			return nil, err
		}
		name := "[selection]"
		if to != nil {
			name = to.Name
		}
		return c.Compile(t.Args[0], Receiver{Name: name, Type: hinted})
	case syntax.Call, syntax.Operator, syntax.Cast, syntax.CountRows:
		return c.call(t, to)
	case syntax.Column:
		return c.column(t)
	case syntax.Field, syntax.Element, syntax.Slice:
		return c.part(t)
	case syntax.Stamp:
		return c.stamp(t)
	}
	own, known := c.typeOf(t, false)
	if !known {
		return nil, refusal.Invalid("Cannot infer type for term %.200s in selection clause (try using a cast to force a type)", c.Name(t))
	}
	return c.Compile(t, Receiver{Name: "[selection]", Type: own})
}

func (c *Compiler) variable(t *syntax.Term, to Receiver) *Term {
	column := statement.Column{Keyspace: c.Table.Keyspace, Table: c.Table.Name, Name: cmp.Or(t.Text, to.Name), Type: to.Type}
	marker := int(t.Index)
	c.Variables = append(c.Variables, Variable{column, marker, to.column})
	return &Term{Type: to.Type, compute: func(s *Scope) (value.Value, error) {
		switch bound := s.Values[marker]; {
		case bound.Unset:
			return unset, nil
		case bound.Data == nil:
			return nil, nil
		default:
			v, err := cqltype.Decode(column.Type, bound.Data)
			if err != nil {
				return nil, refusal.Invalid("Invalid value for %s: %v", column.Name, err)
			}
			return v, s.handle(len(v))
		}
	}}
}

// Choices is the operand of an IN.
type Choices struct {
	each []*Term
	// list takes their place if the operand is one marker.
	list *Term
}

// Choices compiles them, each by the given function.
func (c *Compiler) Choices(t *syntax.Term, to Receiver, compile func(*syntax.Term, Receiver) (*Term, error)) (_ *Choices, err error) {
	if t.Kind == syntax.Marker {
		name := "in(" + to.Name + ")"
		if strings.HasPrefix(to.Name, "(") {
			name = "in" + to.Name
		}
		return &Choices{list: c.variable(t, Receiver{Name: name, Type: cqltype.Of(value.List, to.Type)})}, nil
	}
	choices := &Choices{each: make([]*Term, len(t.Args))}
	for i := 0; i < len(t.Args) && err == nil; i++ {
		choices.each[i], err = compile(t.Args[i], to)
	}
	return choices, err
}

// Values may have nulls, and unset ones.
func (c *Choices) Values(s *Scope, column string) (values []value.Value, err error) {
	if c.list != nil {
		list, err := c.list.Required(s, column)
		if err != nil {
			return nil, err
		}
		return slices.Collect(list.Elements()), nil
	}
	values = make([]value.Value, len(c.each))
	for i := 0; i < len(values) && err == nil; i++ {
		values[i], err = c.each[i].Value(s)
	}
	return values, err
}
