package expression

import (
	"cmp"
	"fmt"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/value"
)

// term is what a rule has read. Until something follows it, a parenthesis may hold a condition or an operand.
type term struct {
	tree                       Tree
	isCondition, parenthesized bool
	// path is set if it is one, and function if it is a call.
	path     *Path
	function string
}

func condition(tree Tree) term { return term{tree: tree, isCondition: true} }

// Condition compiles a ConditionExpression or a FilterExpression. It returns nil for none.
func (s *Scope) Condition(parameter string, source *string) (tree Tree) {
	s.parse(parameter, source, func(p *parser) { tree = p.asCondition(p.disjunction()) })
	return tree
}

func (p *parser) disjunction() term { return p.joined("OR", clusterv1.Op_OP_OR, p.conjunction) }
func (p *parser) conjunction() term { return p.joined("AND", clusterv1.Op_OP_AND, p.negation) }

func (p *parser) joined(keyword string, op clusterv1.Op, part func() term) term {
	first := part()
	if !first.isCondition || !p.accept(keyword) {
		return first
	}
	parts := []Tree{first.tree}
	for more := true; more; more = p.accept(keyword) {
		p.operator(keyword)
		parts = append(parts, p.asCondition(part()))
	}
	return condition(Join(op, parts...))
}

func (p *parser) negation() term {
	if !p.accept("NOT") {
		return p.comparison()
	}
	p.operator("NOT")
	return condition(Not(p.asCondition(p.negation())))
}

// operator counts one, or a function.
func (p *parser) operator(name string) {
	p.operators++
	switch name {
	case "AND", "=", "<", "<=", ">", ">=", "BETWEEN", "begins_with":
	default:
		p.keyOperator = cmp.Or(p.keyOperator, name)
	}
}

func (p *parser) comparison() term {
	operands := []term{p.primary(p.disjunction, conditionFunctions)}
	operand := func() term { return p.primary(p.disjunction, conditionFunctions) }
	name := p.next().text
	op, isComparator := Comparators[name]
	switch {
	case isComparator:
		p.take()
		operands = append(operands, operand())
	case p.accept("BETWEEN"):
		name, op, operands = "BETWEEN", clusterv1.Op_OP_BETWEEN, append(operands, operand())
		p.expect("AND")
		operands = append(operands, operand())
		p.checkBounds(operands[1].tree.Value, operands[2].tree.Value)
	case p.accept("IN"):
		p.expect("(")
		name, op, operands = "IN", clusterv1.Op_OP_IN, append(operands, list(p, operand)...)
		if p.expect(")"); len(operands)-1 > maxInOperands {
			p.object("The IN operator is provided with too many operands; number of operands: %d", len(operands)-1)
		}
	default:
		return operands[0]
	}
	p.operator(name)
	trees := p.asOperands(operands)
	if p.checkDistinct(name, operands); ordering(op) {
		p.checkTypes(name, trees, dynamojson.Type.Scalar)
	}
	return condition(Compare(op, trees...))
}

// primary reads a path, a value, a call of one of some functions, or what a rule reads in parentheses.
func (p *parser) primary(inner func() term, functions map[string]function) term {
	switch next := p.next(); {
	case p.accept("("):
		t := inner()
		if p.expect(")"); t.parenthesized {
			p.object("The expression has redundant parentheses;")
		}
		t.parenthesized = true
		return t
	case next.kind == valueHolder:
		return term{tree: expr.Literal(p.value())}
	case next.kind == word && p.tokens[p.at+1].text == "(":
		return p.call(inner, functions)
	default:
		path := p.path()
		return term{tree: path.Operand(), path: &path}
	}
}

func (p *parser) misused(function string) {
	p.object("The function is not allowed to be used this way in an expression; function: %s", function)
}

func (p *parser) asCondition(t term) Tree {
	switch {
	case t.isCondition:
	case t.function != "":
		p.misused(t.function)
	default:
		p.unexpected()
	}
	return t.tree
}

func (p *parser) asOperands(terms []term) []Tree {
	trees := make([]Tree, len(terms))
	for i, t := range terms {
		if trees[i] = t.tree; t.isCondition && t.function != "" {
			p.misused(t.function)
		} else if t.isCondition {
			p.unexpected()
		}
	}
	return trees
}

func (p *parser) checkDistinct(name string, operands []term) {
	for _, other := range operands[1:] {
		if first := operands[0].path; first != nil && other.path != nil && first.Compare(*other.path) == 0 {
			p.object("The first operand must be distinct from the remaining operands for this operator or function; operator: %s, first operand: %s", name, first)
		}
	}
}

// checkTypes looks at the operands that are values.
func (p *parser) checkTypes(name string, operands []Tree, allowed func(dynamojson.Type) bool) {
	for _, operand := range operands {
		if operand.Value != nil && !allowed(dynamojson.TypeOf(operand.Value)) {
			p.object("Incorrect operand type for operator or function; operator or function: %s, operand type: %s", name, dynamojson.TypeOf(operand.Value))
		}
	}
}

func (p *parser) checkBounds(lower, upper value.Value) {
	var requirement string
	switch {
	case lower == nil || upper == nil:
		return
	case lower.Kind() != upper.Kind():
		requirement = "same data type for lower and upper bounds"
	case !lower.Kind().Nested() && value.Compare(lower, upper) > 0:
		requirement = "upper bound to be greater than or equal to lower bound"
	default:
		return
	}
	quoted := func(v value.Value) string { return fmt.Sprintf("AttributeValue: {%s:%.200s}", dynamojson.TypeOf(v), v) }
	p.object("The BETWEEN operator requires %s; lower bound operand: %s, upper bound operand: %s", requirement, quoted(lower), quoted(upper))
}
