package expression

import (
	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/value"
)

type function struct {
	operands int
	// onPath is set if its first operand must be a path, and distinct if no other may be the same.
	onPath, distinct bool
	isCondition      bool
	// takes says which values may be its operands. Without it, all may.
	takes func(dynamojson.Type) bool
	build func(p *parser, operands []Tree) Tree
}

func applying(op clusterv1.Op) func(*parser, []Tree) Tree {
	return func(_ *parser, operands []Tree) Tree { return expr.Apply(op, operands...) }
}

var conditionFunctions = map[string]function{
	"attribute_exists":     {operands: 1, onPath: true, isCondition: true, build: applying(clusterv1.Op_OP_EXISTS)},
	"attribute_not_exists": {operands: 1, onPath: true, isCondition: true, build: func(_ *parser, operands []Tree) Tree { return Not(Exists(operands[0])) }},
	"attribute_type":       {operands: 2, isCondition: true, build: (*parser).attributeType},
	"begins_with": {
		operands: 2, distinct: true, isCondition: true, build: applying(clusterv1.Op_OP_BEGINS_WITH),
		takes: func(of dynamojson.Type) bool { return of == dynamojson.String || of == dynamojson.Binary },
	},
	"contains": {operands: 2, distinct: true, isCondition: true, build: func(_ *parser, operands []Tree) Tree { return Contains(operands[0], operands[1]) }},
	"size": {
		operands: 1, build: applying(clusterv1.Op_OP_LENGTH),
		takes: func(of dynamojson.Type) bool {
			return of != dynamojson.Number && of != dynamojson.Bool && of != dynamojson.Null
		},
	},
}

var updateFunctions = map[string]function{
	"if_not_exists": {operands: 2, onPath: true, build: applying(clusterv1.Op_OP_IF_ABSENT)},
	"list_append":   {operands: 2, build: applying(clusterv1.Op_OP_CONCAT), takes: func(of dynamojson.Type) bool { return of == dynamojson.List }},
}

func (p *parser) call(inner func() term, functions map[string]function) term {
	name := p.take().text
	p.operator(name)
	p.expect("(")
	operands := list(p, func() term { return p.primary(inner, functions) })
	p.expect(")")

	f, known := functions[name]
	trees := p.asOperands(operands)
	switch {
	case !known && updateFunctions[name].operands > 0:
		p.object("The function is not allowed in a condition expression; function: %s", name)
	case !known && conditionFunctions[name].operands > 0:
		p.object("The function is not allowed in an update expression; function: %s", name)
	case !known:
		p.object("Invalid function name; function: %s", name)
	case len(operands) != f.operands:
		p.object("Incorrect number of operands for operator or function; operator or function: %s, number of operands: %d", name, len(operands))
	case f.onPath && operands[0].path == nil:
		p.object("Operator or function requires a document path; operator or function: %s", name)
	default:
		if f.takes != nil {
			p.checkTypes(name, trees, f.takes)
		}
		if f.distinct {
			p.checkDistinct(name, operands)
		}
		return term{tree: f.build(p, trees), isCondition: f.isCondition, function: name}
	}
	// It passes for either kind of term, so that the mistake is not taken for one of syntax.
	return term{tree: trees[0], isCondition: true, function: name}
}

func (p *parser) attributeType(operands []Tree) Tree {
	name := value.Value(operands[1].Value)
	of, ok := TypeNamed(name)
	switch {
	case name == nil:
		p.object("Incorrect operand type for operator or function; operator or function: attribute_type, operand type: {NS,SS,L,BS,N,M,B,BOOL,NULL,S}")
	case name.Kind() != value.Text:
		p.object("Incorrect operand type for operator or function; operator or function: attribute_type, operand type: %s", dynamojson.TypeOf(name))
	case !ok:
		p.object("Invalid attribute type name found; type: %.200s, valid types: {B,NULL,SS,BOOL,L,BS,N,NS,S,M}", name)
	}
	return HasType(operands[0], of)
}
