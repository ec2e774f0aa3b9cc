package syntax

import (
	"strings"

	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
)

// Role is what CREATE or ALTER gives a role or a user. What is not given is nil.
type Role struct {
	Name string
	// Lenient is set by IF EXISTS or IF NOT EXISTS.
	Lenient          bool
	Password         *string
	Login, Superuser *bool
}

// CreateRole is CREATE ROLE or CREATE USER.
type CreateRole struct{ Role }

// AlterRole is ALTER ROLE or ALTER USER.
type AlterRole struct{ Role }

// DropRole is DROP ROLE or DROP USER.
type DropRole struct {
	Name    string
	Lenient bool
}

var errHashed = refusal.Invalid("Henge takes no HASHED PASSWORD, since its hashes are not Cassandra's; give the PASSWORD")

func (p *parser) atRoleChange() bool {
	return (p.at("create") || p.at("alter") || p.at("drop")) && (p.peek().is("role") || p.peek().is("user"))
}

func (p *parser) roleChange() Statement {
	p.discreet = true
	verb, name, options := p.next().text, p.roleName, p.roleOptions
	isUser := p.next().is("user")
	if isUser {
		name, options = p.userName, p.userOptions
	}
	switch verb {
	case "create":
		s := &CreateRole{Role{Lenient: p.ifNotExists(), Name: name()}}
		if options(&s.Role); isUser {
			s.Login = new(true)
		}
		return s
	case "alter":
		s := &AlterRole{Role{Lenient: p.ifExists(), Name: name()}}
		options(&s.Role)
		return s
	default:
		return &DropRole{Lenient: p.ifExists(), Name: name()}
	}
}

func (p *parser) atLiteral(kind Kind) bool { return p.token.kind == literal && p.token.literal == kind }

func (p *parser) roleName() string {
	if p.atLiteral(String) && p.token.text != "" {
		return p.next().text
	}
	return p.name()
}

// userName keeps its case even without quotes, as in Cassandra.
func (p *parser) userName() string {
	written := p.token
	name := p.roleName()
	if written.kind == word {
		return p.source[written.start:written.stop]
	}
	return name
}

func (p *parser) password() *string {
	if !p.atLiteral(String) {
		p.expected("a password, in single quotes")
	}
	return new(p.next().text)
}

func (p *parser) boolean() *bool {
	if !p.atLiteral(Boolean) {
		p.expected("true or false")
	}
	return new(p.next().text == "true")
}

func (p *parser) userOptions(r *Role) {
	if p.accept("with") {
		if p.at("hashed") {
			p.abort(errHashed)
		}
		p.expect("password")
		r.Password = p.password()
	}
	if p.at("superuser") || p.at("nosuperuser") {
		r.Superuser = new(p.next().is("superuser"))
	}
}

func (p *parser) roleOptions(r *Role) {
	if p.accept("with") {
		p.separated("and", func() { p.roleOption(r) })
	}
}

func (p *parser) roleOption(r *Role) {
	switch {
	case p.at("password") && r.Password != nil, p.at("login") && r.Login != nil, p.at("superuser") && r.Superuser != nil:
		p.fail("%s is given twice", strings.ToUpper(p.token.text))
	case p.accept("password", "="):
		r.Password = p.password()
	case p.accept("login", "="):
		r.Login = p.boolean()
	case p.accept("superuser", "="):
		r.Superuser = p.boolean()
	case p.at("hashed"):
		p.abort(errHashed)
	case p.at("options"):
		p.abort(refusal.Invalid("Henge has no OPTIONS for a role"))
	case p.accept("access"):
		// Every role has access to all datacenters, from all addresses.
		if !p.try(func() bool { return p.accept("to", "all", "datacenters") || p.accept("from", "all", "cidrs") }) {
			p.abort(refusal.Invalid("Henge cannot limit a role's ACCESS to some DATACENTERS or CIDRS"))
		}
	default:
		p.expected("PASSWORD, LOGIN or SUPERUSER")
	}
}
