package modify

import (
	"math"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/term"
)

// change is one column's, or that of a part of it.
type change struct {
	column *layout.Column
	action syntax.Action
	part
	// operand is nil for Remove.
	operand *term.Term
}

// part is an element or field of a column, or with neither all of it.
type part struct {
	key *term.Term
	// field is a position, as the request model has it.
	field value.Value
	// receiver takes its values, which are stored as that type.
	receiver term.Receiver
	stored   value.Type
}

func (p *part) whole() bool { return p.key == nil && p.field == nil }

func compilePart(c *term.Compiler, column *layout.Column, target syntax.Target) (p part, err error) {
	switch t := column.Type; {
	case column.InKey():
		return p, refusal.Invalid("PRIMARY KEY column %s can only be in the WHERE clause", column.Name)
	case target.Field != "":
		var i int
		if p.receiver, i, err = term.FieldOf(column.Name, t, target.Field); err == nil {
			p.field, p.stored = cqltype.Integer(value.Bigint, int64(i)), column.Stored.Type.Elements[i]
		}
	case target.Key == nil:
		p.receiver, p.stored = term.Into(column), column.Stored.Type
	case !t.Collection():
		return p, refusal.Invalid("Invalid element access syntax for non-collection column %s", column.Name)
	default:
		p.receiver, p.stored = term.ValueOf(column.Name, t), column.Stored.Type.Elements[len(t.Elements)-1]
		p.key, err = c.Compile(target.Key, term.KeyOf(column.Name, t))
	}
	return p, err
}

// step returns the stored key, member or position of a part that is not whole.
func (p *part) step(s *term.Scope, column *layout.Column) (value.Value, error) {
	if p.key == nil {
		return p.field, nil
	}
	key, err := p.key.Required(s, column.Name)
	switch {
	case err != nil:
		return nil, err
	case column.Type.Kind != value.List:
		return layout.Store(column.Stored.Type.Elements[0], key)
	case key.Integer() < 0:
		return nil, refusal.Invalid("Invalid negative list index %d", key.Integer())
	default:
		return cqltype.Integer(value.Bigint, key.Integer()), nil
	}
}

func compileChanges(c *term.Compiler, verb syntax.Verb, written []*syntax.Change) ([]*change, error) {
	changes := make([]*change, len(written))
	// assigned has whether each column, and each field, is given a new value or only changed.
	assigned := make(map[syntax.Target]bool, len(written))
	code := refusal.Syntax
	if verb == syntax.Insert {
		code = refusal.InvalidRequest
	}
	for i, each := range written {
		column, err := c.Table.Column(each.Column)
		if err != nil {
			return nil, err
		}
		if column == c.Table.Attributes {
			if verb != syntax.Insert {
				return nil, errAttributes(column)
			}
			changes[i] = &change{column: column}
			changes[i].operand, err = c.Compile(each.Operand, term.Into(column))
		} else {
			changes[i], err = compileChange(c, column, each)
		}
		if err != nil {
			return nil, err
		}
		whole, assigns := syntax.Target{Column: each.Column}, each.Action == syntax.Assign && each.Key == nil
		if earlier, seen := assigned[whole]; seen && (earlier || assigns && each.Field == "") || assigns && assigned[each.Target] {
			return nil, refusal.New(code, "Multiple incompatible setting of column %s", column.Name)
		}
		if assigned[whole] = false; assigns {
			assigned[each.Target] = true
		}
	}
	return changes, nil
}

func errAttributes(column *layout.Column) error {
	return refusal.Invalid("only INSERT can name %s; name one attribute as a column, with JSON as its value", column.Name)
}

func compileChange(c *term.Compiler, column *layout.Column, written *syntax.Change) (_ *change, err error) {
	compiled := &change{column: column, action: written.Action}
	if compiled.part, err = compilePart(c, column, written.Target); err != nil {
		return nil, err
	}
	t, computed := column.Type, written.Action != syntax.Assign && written.Action != syntax.Remove
	switch {
	case t.Counter && written.Action == syntax.Assign:
		return nil, refusal.Invalid("Cannot set the value of counter column %s (counters can only be incremented/decremented, not set)", column.Name)
	case computed && !t.Counter && !t.Collection(), written.Action == syntax.Prepend && (t.Kind != value.List || t.Counter):
		return nil, refusal.Invalid("Invalid operation for column %s of type %s: only counters and collections are added to, and only lists at the front", column.Name, cqltype.Name(t))
	case t.Frozen && (computed || !compiled.whole()):
		return nil, refusal.Invalid("Invalid operation for frozen column %s, which can only be set whole", column.Name)
	case t.Kind == value.Set && written.Key != nil && written.Action != syntax.Remove:
		return nil, refusal.Invalid("Invalid operation for set column %s, whose members have no values", column.Name)
	case t.Kind == value.Map && written.Action == syntax.Subtract:
		compiled.receiver.Type, compiled.stored = cqltype.Of(value.Set, t.Elements[0]), cqltype.Of(value.Set, column.Stored.Type.Elements[0])
	}
	if written.Operand != nil {
		compiled.operand, err = c.Compile(written.Operand, compiled.receiver)
	}
	return compiled, err
}

// appendTo appends nothing if the change has no effect.
func (c *change) appendTo(changes []*clusterv1.Change, s *term.Scope) (_ []*clusterv1.Change, err error) {
	var v, step value.Value
	if c.operand != nil {
		if v, err = c.operand.Value(s); err != nil {
			return nil, err
		}
	}
	if !c.whole() {
		if step, err = c.step(s, c.column); err != nil {
			return nil, err
		}
	}
	switch t := c.column.Type; {
	case term.IsUnset(v):
		return changes, nil
	case c.whole() && c.action == syntax.Assign:
		return appendAssignment(changes, c.column, v)
	case c.action == syntax.Remove && t.Kind == value.Set && step != nil:
		return append(changes, newChange(c.column.Name, hengev1.Action_ACTION_DISCARD, value.Pack(value.Set, []value.Value{step}))), nil
	case t.Counter && c.action != syntax.Remove:
		if v == nil || c.action == syntax.Subtract && v.Integer() == math.MinInt64 {
			return nil, refusal.Invalid("Invalid value for counter increment: it is null, or cannot be negated")
		}
		if c.action == syntax.Subtract {
			v = cqltype.Integer(value.Bigint, -v.Integer())
		}
		return append(changes, newChange(c.column.Name, hengev1.Action_ACTION_ADD, v)), nil
	case c.whole() && c.action != syntax.Remove && (v == nil || v.Len() == 0):
		return changes, nil
	}

	if v, err = layout.Store(c.stored, v); err != nil {
		return nil, err
	}
	action := [...]hengev1.Action{
		syntax.Assign: hengev1.Action_ACTION_SET, syntax.Add: hengev1.Action_ACTION_ADD, syntax.Prepend: hengev1.Action_ACTION_ADD,
		syntax.Subtract: hengev1.Action_ACTION_DISCARD, syntax.Remove: hengev1.Action_ACTION_REMOVE,
	}[c.action]
	made := newChange(c.column.Name, action, v)
	if made.Front, made.Strict = c.action == syntax.Prepend, c.column.Type.Kind == value.List; step != nil {
		made.Path = [][]byte{step}
	}
	return append(changes, made), nil
}

// newChange removes what it would set to an absent value.
func newChange(column string, action hengev1.Action, v value.Value) *clusterv1.Change {
	if v == nil {
		return &clusterv1.Change{Column: column, Action: hengev1.Action_ACTION_REMOVE}
	}
	return &clusterv1.Change{Column: column, Action: action, Operand: expr.Literal(v)}
}

// appendAssignment gives a column a whole value. The attributes of an open table are each set on their own.
func appendAssignment(changes []*clusterv1.Change, column *layout.Column, v value.Value) (_ []*clusterv1.Change, err error) {
	// Unlike a DELETE, this loses to the elements that the same batch adds.
	if v == nil && column.Elementwise() {
		v = value.Pack(column.Type.Kind, nil)
	}
	if column.Stored == nil {
		for name, json := range v.Entries() {
			attribute, err := layout.Store(value.Type{}, json)
			if changes = append(changes, newChange(name.String(), hengev1.Action_ACTION_SET, attribute)); err != nil {
				return nil, err
			}
		}
		return changes, nil
	}
	v, err = layout.Store(column.Stored.Type, v)
	return append(changes, newChange(column.Name, hengev1.Action_ACTION_SET, v)), err
}
