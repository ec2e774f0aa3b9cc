package syntax

import (
	"slices"

	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
)

// SchemaChange is a statement that creates, alters, drops or truncates something.
type SchemaChange struct {
	// Name is that of the thing. A keyspace's has only its Keyspace.
	Name Name
	// Lenient is set by the IF EXISTS or IF NOT EXISTS before the name.
	Lenient bool
	Action  SchemaAction
}

// DropKeyspace removes one with its tables.
type DropKeyspace struct{}

// DropTable removes one with its indexes.
type DropTable struct{}

// DropType removes a user type.
type DropType struct{}

// DropIndex removes one, of whichever table.
type DropIndex struct{}

// DropView removes a materialized view.
type DropView struct{}

// Truncate empties a table.
type Truncate struct{}

// CreateKeyspace adds one.
type CreateKeyspace struct{ Properties Properties }

// AlterKeyspace changes those that it names.
type AlterKeyspace struct{ Properties Properties }

func (p *parser) schemaStatement() Statement {
	s := &SchemaChange{}
	switch {
	case p.accept("create"):
		p.create(s)
	case p.accept("alter"):
		p.alter(s)
	case p.accept("drop"):
		p.drop(s)
	case p.accept("truncate"):
		p.acceptTable()
		s.Name, s.Action = p.qualifiedName(), &Truncate{}
	case p.accept("add") && p.at("identity"):
		p.absent()
	default:
		p.expected("a statement")
	}
	return s
}

func (p *parser) acceptTable() bool { return p.accept("table") || p.accept("columnfamily") }

func (p *parser) ifExists() bool { return p.accept("if", "exists") }

func (p *parser) ifNotExists() bool { return p.accept("if", "not", "exists") }

func (p *parser) create(s *SchemaChange) {
	switch {
	case p.accept("keyspace"):
		s.Lenient, s.Name.Keyspace = p.ifNotExists(), p.keyspaceName()
		p.expect("with")
		s.Action = &CreateKeyspace{p.properties()}
	case p.acceptTable():
		s.Lenient, s.Name, s.Action = p.ifNotExists(), p.qualifiedName(), p.createTable()
	case p.accept("type"):
		s.Lenient, s.Name, s.Action = p.ifNotExists(), p.typeName(), p.createType()
	case p.at("index"), p.at("custom"):
		p.createIndex(s)
	case p.accept("materialized", "view"):
		s.Lenient, s.Name, s.Action = p.ifNotExists(), p.qualifiedName(), p.createView()
	default:
		p.accept("or", "replace")
		p.absent()
	}
}

func (p *parser) alter(s *SchemaChange) {
	switch {
	case p.accept("keyspace"):
		s.Lenient, s.Name.Keyspace = p.ifExists(), p.keyspaceName()
		p.expect("with")
		s.Action = &AlterKeyspace{p.properties()}
	case p.acceptTable():
		s.Lenient, s.Name, s.Action = p.ifExists(), p.qualifiedName(), p.alterTable()
	case p.accept("type"):
		s.Lenient, s.Name, s.Action = p.ifExists(), p.typeName(), p.alterType()
	case p.accept("materialized", "view"):
		s.Lenient, s.Name = p.ifExists(), p.qualifiedName()
		p.expect("with")
		s.Action = &AlterView{p.properties()}
	default:
		p.absent()
	}
}

func (p *parser) drop(s *SchemaChange) {
	switch {
	case p.accept("keyspace"):
		s.Lenient, s.Name.Keyspace, s.Action = p.ifExists(), p.keyspaceName(), &DropKeyspace{}
		return
	case p.acceptTable():
		s.Action = &DropTable{}
	case p.accept("type"):
		s.Action = &DropType{}
	case p.accept("index"):
		s.Action = &DropIndex{}
	case p.accept("materialized", "view"):
		s.Action = &DropView{}
	default:
		p.absent()
	}
	s.Lenient, s.Name = p.ifExists(), p.qualifiedName()
}

// absent refuses a statement on a kind of thing that Henge lacks, without reading the rest.
func (p *parser) absent() {
	switch {
	case slices.ContainsFunc([]string{"function", "aggregate", "trigger"}, p.at):
		p.abort(refusal.Invalid("Henge has no user-defined functions, aggregates or triggers"))
	case p.at("identity"):
		p.abort(refusal.Invalid("Henge has no identities: CQL logs in by password"))
	default:
		p.expected("KEYSPACE, TABLE, TYPE, INDEX, MATERIALIZED VIEW, ROLE or USER")
	}
}
