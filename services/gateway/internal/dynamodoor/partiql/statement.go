// Package partiql parses DynamoDB's subset of PartiQL, and works out which items a statement is for.
package partiql

import (
	"strings"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/expression"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
)

// Verb is what a statement does.
type Verb int

// The verbs. Exists is a SELECT that is a transaction's condition.
const (
	Select Verb = iota
	Exists
	Insert
	Update
	Delete
)

// Statement has its parameters filled in.
type Statement struct {
	Verb         Verb
	Table, Index string
	// Where is nil if there is none.
	Where expression.Tree

	// Paths is nil for SELECT *.
	Paths  []expression.Path
	labels []string
	order  []ordering

	Item   schema.Row
	Update expression.Update
	// Returning is as ReturnValues would have it.
	Returning string
}

type ordering struct {
	name       string
	descending bool
}

// Parse takes a statement that is UTF-8.
func Parse(source string, parameters []value.Value) (*Statement, error) {
	p, s := &parser{tokens: tokenize(source), parameters: parameters}, &Statement{}
	switch {
	case p.sees("SELECT"):
		p.selection(s)
	case p.accept("EXISTS"):
		s.Verb = Exists
		p.expect("(")
		p.selection(s)
		p.expect(")")
	case p.accept("INSERT"):
		p.insert(s)
	case p.accept("UPDATE"):
		p.table(s)
		p.changes(s)
		p.where(s)
		p.returning(s)
	case p.accept("FROM"):
		p.table(s)
		p.where(s)
		p.changes(s)
		p.returning(s)
	case p.accept("DELETE"):
		s.Verb = Delete
		p.expect("FROM")
		p.table(s)
		p.where(s)
		p.returning(s)
	default:
		p.unexpected("SELECT, INSERT, UPDATE or DELETE")
	}
	switch p.accept(";"); {
	case p.sees("LIMIT"):
		p.fail(refusal.Invalid("Unsupported clause: LIMIT; use the request's Limit"))
	case p.next().kind != end:
		p.unexpected("the end")
	case len(p.parameters) > 0:
		p.fail(errParameters)
	case s.Index != "" && s.Verb != Select:
		p.fail(refusal.Invalid("This operation is not supported on an index"))
	}
	return s, p.err
}

func (p *parser) table(s *Statement) {
	if s.Table = shape.TableIn(p.name()); p.accept(".") {
		s.Index = p.name()
	}
	if constraint := shape.NameConstraint(s.Table); constraint != "" {
		p.fail(shape.Violated(shape.Violation(s.Table, "tableName", constraint)))
	}
}

func (p *parser) selection(s *Statement) {
	if p.expect("SELECT"); !p.accept("*") {
		s.Paths = list(p, p.path)
		p.label(s)
	}
	p.expect("FROM")
	p.table(s)
	p.where(s)
	if p.accept("ORDER") {
		p.expect("BY")
		s.order = list(p, func() ordering { return ordering{p.name(), !p.accept("ASC") && p.accept("DESC")} })
	}
}

func (p *parser) insert(s *Statement) {
	s.Verb = Insert
	p.expect("INTO")
	p.table(s)
	if p.expect("VALUE"); !p.sees("?") {
		s.Item = p.attributes()
	} else if item := p.literal(); item.Kind() == value.Map {
		for name, v := range item.Entries() {
			s.Item = append(s.Item, schema.Field{Name: string(name.Bytes()), Value: v})
		}
	} else {
		p.malformed("The value of an INSERT must be a map")
	}
}

func (p *parser) changes(s *Statement) {
	s.Verb = Update
	if !p.sees("SET") && !p.sees("REMOVE") {
		p.unexpected("SET or REMOVE")
	}
	for p.sees("SET") || p.sees("REMOVE") {
		removes := strings.EqualFold(p.take().text, "REMOVE")
		for more := true; more; more = p.accept(",") {
			if path := p.path(); removes {
				s.Update.Add(hengev1.Action_ACTION_REMOVE, path, nil)
			} else {
				p.assignment(s, path)
			}
		}
	}
	if clash := expression.Clash(s.Update.Paths); clash != "" {
		p.fail(refusal.Invalid("%s", clash))
	}
}

var setFunctions = map[string]hengev1.Action{"set_add": hengev1.Action_ACTION_ADD, "set_delete": hengev1.Action_ACTION_DISCARD}

func (p *parser) assignment(s *Statement, path expression.Path) {
	p.expect("=")
	name := strings.ToLower(p.next().text)
	action, onSet := setFunctions[name]
	if !onSet || !p.seesCall() {
		s.Update.Add(hengev1.Action_ACTION_SET, path, p.operand())
		return
	}
	p.expect(name, "(")
	same := p.path().Compare(path) == 0
	p.expect(",")
	members := p.literal()
	if p.expect(")"); !same || !dynamojson.TypeOf(members).Set() {
		p.fail(refusal.Invalid("The operands of %s must be the attribute that is assigned, and a set", name))
	}
	s.Update.Add(action, path, expr.Literal(members))
}

func (p *parser) where(s *Statement) {
	if p.accept("WHERE") {
		s.Where = p.condition()
	}
}

func (p *parser) returning(s *Statement) {
	if !p.accept("RETURNING") {
		return
	}
	if s.Returning = "ALL_"; p.accept("MODIFIED") {
		s.Returning = "UPDATED_"
	} else {
		p.expect("ALL")
	}
	if p.accept("NEW") {
		s.Returning += "NEW"
	} else {
		p.expect("OLD")
		s.Returning += "OLD"
	}
	if p.expect("*"); s.Verb == Delete && s.Returning != "ALL_OLD" {
		p.fail(refusal.Invalid("Invalid returning clause. Only RETURNING ALL OLD * is allowed in DELETE statements."))
	}
}
