package syntax

import (
	"slices"

	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/value"
)

// bind gives each literal the type of the column that it is compared with. It refuses the slips
// that would otherwise match no row and say nothing.
func (p *parser) bind(left operand, operator hengev1.Operator, right []operand) (*hengev1.Comparison, error) {
	operands := append([]operand{left}, right...)
	subject := slices.IndexFunc(operands, func(o operand) bool { return o.path != nil })
	if subject < 0 {
		return nil, errorAt(p.source, left.start, "this comparison names no column; quotes make text, so put a column's name in backticks")
	}
	t, err := p.typeOf(operands[subject])
	if err != nil {
		return nil, err
	}
	if operator == hengev1.Operator_OPERATOR_CONTAINS {
		t = containedType(t, subject == 0)
	}

	bound := make([]*hengev1.Operand, len(operands))
	for i, o := range operands {
		if o.path == nil {
			v, err := literalOf(t, o.literal)
			if err != nil {
				return nil, errorAt(p.source, o.start, "%v", err)
			}
			bound[i] = &hengev1.Operand{Kind: &hengev1.Operand_Value{Value: v.Proto()}}
			continue
		}
		if i > subject && o.start.kind == wordToken && len(o.path.GetSteps()) == 0 && !p.table.Declares(o.path.GetColumn()) {
			return nil, errorAt(p.source, o.start, "put text in quotes, or an undeclared attribute's name in backticks")
		}
		if _, err := p.typeOf(o); err != nil {
			return nil, err
		}
		bound[i] = &hengev1.Operand{Kind: &hengev1.Operand_Path{Path: o.path}}
	}
	return &hengev1.Comparison{Left: bound[0], Operator: operator, Right: bound[1:]}, nil
}

// literalOf leaves a number as it is written: an int column may be compared with 2.5.
func literalOf(t value.Type, literal []byte) (value.Value, error) {
	if t.Kind.Numeric() && rowjson.IsNumber(string(literal)) {
		t = value.Type{}
	}
	return rowjson.Plain.Decode(literal, t)
}

func (p *parser) typeOf(o operand) (value.Type, error) {
	t, err := p.table.TypeOf(o.path.GetColumn())
	if err != nil {
		return t, errorAt(p.source, o.start, "%v", err)
	}
	for _, step := range o.path.GetSteps() {
		_, byField := step.GetKind().(*hengev1.Step_Field)
		switch {
		case t.Kind == value.Any:
		case byField && t.Kind == value.Map:
			t = t.Elements[1]
		case !byField && t.Kind == value.List:
			t = t.Elements[0]
		case !byField && t.Kind == value.Tuple && int(step.GetIndex()) < len(t.Elements):
			t = t.Elements[step.GetIndex()]
		default:
			return t, errorAt(p.source, o.start, "a %s has no such part", t)
		}
	}
	return t, nil
}

// containedType is the type of the literal in a CONTAINS whose path is of type t.
func containedType(t value.Type, pathContains bool) value.Type {
	switch {
	case !pathContains, t.Kind == value.Tuple:
		return value.Type{}
	case t.Collection():
		return t.Elements[len(t.Elements)-1]
	default:
		return t
	}
}
