package syntax

import (
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// ParseCondition reads a condition on the rows of a table.
func ParseCondition(source string, table *tabledef.Table) (*hengev1.Condition, error) {
	p, err := newParser(source, table)
	if err != nil {
		return nil, err
	}
	condition, err := p.condition()
	if err == nil && p.peek().kind != endToken {
		return nil, p.errorf("expected AND, OR or the end")
	}
	return condition, err
}

func (p *parser) condition() (*hengev1.Condition, error) {
	return p.joined("OR", p.all, func(terms *hengev1.Conditions) *hengev1.Condition {
		return &hengev1.Condition{Kind: &hengev1.Condition_Any{Any: terms}}
	})
}

func (p *parser) all() (*hengev1.Condition, error) {
	return p.joined("AND", p.unary, func(terms *hengev1.Conditions) *hengev1.Condition {
		return &hengev1.Condition{Kind: &hengev1.Condition_All{All: terms}}
	})
}

// joined parses one term, or several with the keyword between them.
func (p *parser) joined(keyword string, term func() (*hengev1.Condition, error), join func(*hengev1.Conditions) *hengev1.Condition) (*hengev1.Condition, error) {
	var terms []*hengev1.Condition
	for more := true; more; more = p.accept(keyword) {
		next, err := term()
		if err != nil {
			return nil, err
		}
		terms = append(terms, next)
	}
	if len(terms) == 1 {
		return terms[0], nil
	}
	return join(&hengev1.Conditions{Conditions: terms}), nil
}

func (p *parser) unary() (condition *hengev1.Condition, err error) {
	switch {
	case p.accept("NOT"):
		err = p.nested(func() (err error) {
			condition, err = p.unary()
			return err
		})
		return negate(condition), err
	case p.accept("("):
		err = p.nested(func() (err error) {
			if condition, err = p.condition(); err != nil {
				return err
			}
			return p.expect(")")
		})
		return condition, err
	default:
		return p.comparison()
	}
}

func negate(condition *hengev1.Condition) *hengev1.Condition {
	return &hengev1.Condition{Kind: &hengev1.Condition_Negation{Negation: condition}}
}

func (p *parser) comparison() (*hengev1.Condition, error) {
	left, err := p.operand()
	if err != nil {
		return nil, err
	}
	negated := p.accept("NOT")
	operator, err := p.operator()
	if err != nil {
		return nil, err
	}
	right, err := p.rightOperands(operator)
	if err != nil {
		return nil, err
	}
	comparison, err := p.bindComparison(left, operator, right)
	condition := &hengev1.Condition{Kind: &hengev1.Condition_Comparison{Comparison: comparison}}
	if negated {
		return negate(condition), err
	}
	return condition, err
}

var operators = map[string]hengev1.Operator{
	"=":        hengev1.Operator_OPERATOR_EQUAL,
	"==":       hengev1.Operator_OPERATOR_EQUAL,
	"!=":       hengev1.Operator_OPERATOR_NOT_EQUAL,
	"<>":       hengev1.Operator_OPERATOR_NOT_EQUAL,
	"<":        hengev1.Operator_OPERATOR_LESS,
	"<=":       hengev1.Operator_OPERATOR_LESS_OR_EQUAL,
	">":        hengev1.Operator_OPERATOR_GREATER,
	">=":       hengev1.Operator_OPERATOR_GREATER_OR_EQUAL,
	"BETWEEN":  hengev1.Operator_OPERATOR_BETWEEN,
	"IN":       hengev1.Operator_OPERATOR_IN,
	"EXISTS":   hengev1.Operator_OPERATOR_EXISTS,
	"CONTAINS": hengev1.Operator_OPERATOR_CONTAINS,
}

func (p *parser) operator() (hengev1.Operator, error) {
	if operator, found := acceptOneOf(p, operators); found {
		return operator, nil
	}
	if p.accept("BEGINS") {
		return hengev1.Operator_OPERATOR_BEGINS_WITH, p.expect("WITH")
	}
	return 0, p.errorf("expected =, !=, <, <=, >, >=, BETWEEN, IN, EXISTS, BEGINS WITH or CONTAINS; a name with spaces goes in backticks")
}

func (p *parser) rightOperands(operator hengev1.Operator) (right []operand, err error) {
	one := func() error {
		next, err := p.operand()
		right = append(right, next)
		return err
	}
	switch operator {
	case hengev1.Operator_OPERATOR_EXISTS:
	case hengev1.Operator_OPERATOR_IN:
		if err = p.expect("("); err == nil {
			err = p.list(")", one)
		}
		if err == nil && len(right) == 0 {
			err = p.errorf("IN needs at least one value")
		}
	case hengev1.Operator_OPERATOR_BETWEEN:
		if err = one(); err == nil {
			err = p.expect("AND")
		}
		if err == nil {
			err = one()
		}
	default:
		err = one()
	}
	return right, err
}
