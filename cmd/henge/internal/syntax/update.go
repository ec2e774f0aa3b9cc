package syntax

import (
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/value"
)

var actions = map[string]hengev1.Action{
	"SET":     hengev1.Action_ACTION_SET,
	"REMOVE":  hengev1.Action_ACTION_REMOVE,
	"ADD":     hengev1.Action_ACTION_ADD,
	"DISCARD": hengev1.Action_ACTION_DISCARD,
}

// ParseUpdate reads the changes to a row of a table.
func ParseUpdate(source string, table *tabledef.Table) ([]*hengev1.Change, error) {
	p, err := newParser(source, table)
	if err != nil {
		return nil, err
	}
	var changes []*hengev1.Change
	for len(changes) == 0 || p.peek().kind != endToken {
		action, found := acceptOneOf(p, actions)
		switch {
		case !found && len(changes) == 0:
			return nil, p.errorf("expected SET, REMOVE, ADD or DISCARD")
		case !found:
			return nil, p.errorf("expected a comma, SET, REMOVE, ADD, DISCARD or the end")
		}
		for more := true; more; more = p.accept(",") {
			change, err := p.change(action)
			if err != nil {
				return nil, err
			}
			changes = append(changes, change)
		}
	}
	return changes, nil
}

func (p *parser) change(action hengev1.Action) (*hengev1.Change, error) {
	if !p.atName() {
		return nil, p.errorf("expected a column; an unusual name goes in backticks")
	}
	target, err := p.path()
	if err != nil {
		return nil, err
	}
	t, err := p.typeOf(target)
	if err != nil {
		return nil, err
	}
	change := &hengev1.Change{Column: target.path.GetColumn(), Steps: target.path.GetSteps(), Action: action}

	switch action {
	case hengev1.Action_ACTION_REMOVE:
		return change, nil
	case hengev1.Action_ACTION_SET:
		err = p.expect("=")
	case hengev1.Action_ACTION_ADD:
		if t.Kind != value.Any && !t.Kind.Numeric() && !t.Collection() {
			err = errorAt(p.source, target.start, "ADD needs a number, list, set or map, and this is of type %s", t)
		}
	case hengev1.Action_ACTION_DISCARD:
		t, err = p.discardedType(target, t)
	}
	if err != nil {
		return nil, err
	}

	given, err := p.operand()
	if err == nil {
		err = p.refuseBareWord(given)
	}
	if err != nil {
		return nil, err
	}
	bound, err := p.bind(given, t)
	if change.Value = bound.GetValue(); change.Value == nil {
		change.Operand = bound
	}
	return change, err
}

// discardedType is the type of what can be taken out of a target of type t.
func (p *parser) discardedType(target operand, t value.Type) (value.Type, error) {
	switch t.Kind {
	case value.Any:
		return setOfAny, nil
	case value.Set, value.Map:
		return value.Type{Kind: value.Set, Elements: t.Elements[:1]}, nil
	default:
		return t, errorAt(p.source, target.start, "DISCARD needs a set or a map, and this is of type %s", t)
	}
}
