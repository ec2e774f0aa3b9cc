package syntax

import (
	"slices"

	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/value"
)

var setOfAny = value.Type{Kind: value.Set, Elements: []value.Type{{}}}

// bindComparison gives each literal the type of the column that it is compared with. It refuses
// the slips that would otherwise match no row and say nothing.
func (p *parser) bindComparison(left operand, operator hengev1.Operator, right []operand) (*hengev1.Comparison, error) {
	operands := append([]operand{left}, right...)
	subject := slices.IndexFunc(operands, operand.namesColumn)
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
		if err := p.refuseBareWord(o); err != nil && i > subject {
			return nil, err
		}
		if bound[i], err = p.bind(o, asWritten(o, t)); err != nil {
			return nil, err
		}
	}
	return &hengev1.Comparison{Left: bound[0], Operator: operator, Right: bound[1:]}, nil
}

// refuseBareWord catches text without its quotes, which would name an absent attribute.
func (p *parser) refuseBareWord(o operand) error {
	if o.path != nil && o.start.kind == wordToken && len(o.path.GetSteps()) == 0 && !p.table.Declares(o.path.GetColumn()) {
		return errorAt(p.source, o.start, "put text in quotes, or an undeclared attribute's name in backticks")
	}
	return nil
}

// asWritten frees a number from a numeric type: an int column may be compared with 2.5.
func asWritten(o operand, t value.Type) value.Type {
	if t.Kind.Numeric() && rowjson.IsNumber(string(o.literal)) {
		return value.Type{}
	}
	return t
}

// bind compiles an operand that stands where a value of type t is wanted.
func (p *parser) bind(o operand, t value.Type) (*hengev1.Operand, error) {
	switch {
	case o.path != nil:
		_, err := p.typeOf(o)
		return &hengev1.Operand{Kind: &hengev1.Operand_Path{Path: o.path}}, err
	case o.literal != nil:
		return p.bindLiteral(o, t)
	}
	computed := &hengev1.Computed{Function: o.function}
	for _, argument := range o.arguments {
		wanted, err := p.argumentType(o, argument, t)
		if err != nil {
			return nil, err
		}
		bound, err := p.bind(argument, wanted)
		if err != nil {
			return nil, err
		}
		computed.Operands = append(computed.Operands, bound)
	}
	return &hengev1.Operand{Kind: &hengev1.Operand_Computed{Computed: computed}}, nil
}

func (p *parser) bindLiteral(o operand, t value.Type) (*hengev1.Operand, error) {
	switch {
	case o.isSet && t.Kind == value.Any:
		t = setOfAny
	case o.isSet && t.Kind != value.Set:
		return nil, errorAt(p.source, o.start, "expected %s, got a set", t)
	}
	v, err := rowjson.Plain.Decode(o.literal, t)
	if err != nil {
		return nil, errorAt(p.source, o.start, "%v", err)
	}
	return &hengev1.Operand{Kind: &hengev1.Operand_Value{Value: v.Proto()}}, nil
}
