package partiql

import (
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/expression"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
)

type tree = expression.Tree

// term is what a rule has read. Until something follows it, a parenthesis may hold a condition or an operand.
type term struct {
	tree
	isCondition bool
}

func (p *parser) condition() tree { return p.asCondition(p.disjunction()) }

// asCondition takes an operand for the test that it is true.
func (p *parser) asCondition(t term) tree {
	if t.isCondition {
		return t.tree
	}
	return expression.Compare(clusterv1.Op_OP_EQUAL, t.tree, expr.Literal(value.NewBoolean(true)))
}

func (p *parser) asOperand(t term) tree {
	if t.isCondition {
		p.malformed("A condition cannot be used as a value")
	}
	return t.tree
}

func (p *parser) disjunction() term { return p.joined("OR", clusterv1.Op_OP_OR, p.conjunction) }
func (p *parser) conjunction() term { return p.joined("AND", clusterv1.Op_OP_AND, p.negation) }

func (p *parser) joined(keyword string, op clusterv1.Op, part func() term) term {
	first := part()
	if !p.sees(keyword) {
		return first
	}
	parts := []tree{p.asCondition(first)}
	for p.accept(keyword) {
		parts = append(parts, p.asCondition(part()))
	}
	return term{expression.Join(op, parts...), true}
}

func (p *parser) negation() term {
	if p.accept("NOT") {
		return term{expression.Not(p.asCondition(nested(p, p.negation))), true}
	}
	left := p.sum()
	is := p.accept("IS")
	negated := p.accept("NOT")
	var test tree
	switch op, isComparator := p.comparator(); {
	case is:
		test = p.typeTest(p.asOperand(left))
	case p.accept("BETWEEN"):
		lower := p.operand()
		p.expect("AND")
		test = p.ordering("BETWEEN", clusterv1.Op_OP_BETWEEN, p.asOperand(left), lower, p.operand())
	case p.accept("IN"):
		test = expression.Compare(clusterv1.Op_OP_IN, append([]tree{p.asOperand(left)}, p.choices()...)...)
	case negated:
		p.unexpected("BETWEEN or IN")
		return left
	case op == clusterv1.Op_OP_EQUAL, op == clusterv1.Op_OP_NOT_EQUAL:
		p.take()
		test = p.equality(op, left, p.operand())
	case isComparator:
		test = p.ordering(p.take().text, op, p.asOperand(left), p.operand())
	default:
		return left
	}
	if negated {
		test = expression.Not(test)
	}
	return term{test, true}
}

func (p *parser) comparator() (clusterv1.Op, bool) {
	if p.next().kind != symbol {
		return 0, false
	}
	op, ok := expression.Comparators[strings.Replace(p.next().text, "!=", "<>", 1)]
	return op, ok
}

// choices reads what follows IN: operands in brackets or parentheses, or a list or set as a value.
func (p *parser) choices() (choices []tree) {
	if p.accept("(") {
		choices = until(p, ")", p.operand)
	} else if p.accept("[") {
		choices = until(p, "]", p.operand)
	} else if v := p.literal(); v.Kind() == value.List || v.Kind() == value.Set {
		for element := range v.Elements() {
			if choices = append(choices, expr.Literal(element)); len(choices) > maxChoices {
				break
			}
		}
	}
	if len(choices) == 0 || len(choices) > maxChoices {
		p.fail(refusal.Invalid("The IN operator takes a list of 1 to %d values", maxChoices))
	}
	return choices
}

const maxChoices = 100

func (p *parser) operand() tree { return p.asOperand(p.sum()) }

func (p *parser) sum() term {
	left := p.primary()
	for p.sees("+") || p.sees("-") {
		left = term{tree: expr.Apply(expression.Arithmetic[p.take().text], p.asOperand(left), p.asOperand(p.primary()))}
	}
	return left
}

func (p *parser) primary() term {
	switch next := p.next(); {
	case p.accept("("):
		defer p.expect(")")
		return nested(p, p.disjunction)
	case p.seesCall():
		return nested(p, p.call)
	case next.kind == quotedName, next.kind == word && !slices.Contains(keywords, strings.ToUpper(next.text)):
		return term{tree: p.path().Operand()}
	default:
		return term{tree: expr.Literal(p.literal())}
	}
}

func (p *parser) seesCall() bool {
	return p.next().kind == word && p.tokens[p.at+1].kind == symbol && p.tokens[p.at+1].text == "("
}

func (p *parser) call() term {
	name := strings.ToLower(p.take().text)
	p.expect("(")
	switch operands := until(p, ")", p.operand); {
	case len(operands) == 1 && name == "size":
		return term{tree: expr.Apply(clusterv1.Op_OP_LENGTH, operands...)}
	case len(operands) == 1 && name == "attribute_exists":
		return term{expression.Exists(operands[0]), true}
	case len(operands) == 1 && (name == "missing" || name == "attribute_not_exists"):
		return term{expression.Not(expression.Exists(operands[0])), true}
	case len(operands) == 2 && name == "begins_with":
		return term{expr.Apply(clusterv1.Op_OP_BEGINS_WITH, operands...), true}
	case len(operands) == 2 && name == "contains":
		return term{expression.Contains(operands[0], operands[1]), true}
	case len(operands) == 2 && name == "list_append":
		return term{tree: expr.Apply(clusterv1.Op_OP_CONCAT, operands...)}
	case len(operands) == 2 && name == "if_not_exists":
		return term{tree: expr.Apply(clusterv1.Op_OP_IF_ABSENT, operands...)}
	case len(operands) == 2 && name == "attribute_type":
		of, ok := expression.TypeNamed(operands[1].Value)
		if !ok {
			p.fail(refusal.Invalid("Invalid attribute type name found; valid types: {B,NULL,SS,BOOL,L,BS,N,NS,S,M}"))
		}
		return term{expression.HasType(operands[0], of), true}
	default:
		p.fail(refusal.Invalid("Unrecognized function: %.40s with %d operands", name, len(operands)))
		return term{tree: expr.Literal(value.NewNull())}
	}
}
