package syntax

import (
	"slices"
	"strings"

	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
)

// Membership is a role that another has.
type Membership struct{ Role, Member string }

// GrantRole gives one role to another.
type GrantRole struct{ Membership }

// RevokeRole takes it away.
type RevokeRole struct{ Membership }

// Permission is for all columns unless it names some.
type Permission struct {
	// Name is in upper case, or empty for ALL.
	Name    string
	Columns []string
}

// Extent is a Resource's.
type Extent int

// The extents.
const (
	AllKeyspaces Extent = iota
	OneKeyspace
	AllTables
	OneTable
)

// Resource is what permissions are on. Only that of OneTable has a whole Name.
type Resource struct {
	Extent Extent
	Name   Name
}

// Rows is one of the alternatives in a grant's WHERE. It has relations, or else the column that must be CURRENT_USER.
type Rows struct {
	Where []*Relation
	Owner string
}

// Permissions are those that a role is given, or loses.
type Permissions struct {
	Each []Permission
	On   Resource
	Role string
	// Rows is empty for all.
	Rows []Rows
}

// GrantPermissions gives them.
type GrantPermissions struct{ Permissions }

// RevokePermissions takes them away.
type RevokePermissions struct{ Permissions }

// permissionWords has all of Cassandra's, and Henge's own two.
var permissionWords = strings.Fields("create alter drop select modify authorize describe execute unmask select_masked monitor operate")

func (p *parser) grant() Statement {
	if p.atMembership("to") {
		return &GrantRole{p.membership("to")}
	}
	return &GrantPermissions{p.permissions("to")}
}

func (p *parser) revoke() Statement {
	if p.atMembership("from") {
		return &RevokeRole{p.membership("from")}
	}
	return &RevokePermissions{p.permissions("from")}
}

func (p *parser) atMembership(preposition string) bool {
	return (p.token.isName() || p.atLiteral(String)) && p.peek().is(preposition)
}

func (p *parser) membership(preposition string) Membership {
	role := p.roleName()
	p.expect(preposition)
	return Membership{role, p.roleName()}
}

func (p *parser) permissions(preposition string) Permissions {
	s := Permissions{Each: p.permissionList(true)}
	p.expect("on")
	s.On = p.resource()
	p.expect(preposition)
	if s.Role = p.roleName(); p.accept("where") {
		p.separated("or", func() { s.Rows = append(s.Rows, p.rows()) })
	}
	if len(p.markers) > 0 {
		p.abort(refusal.Invalid("Bind variables are not allowed in GRANT and REVOKE"))
	}
	return s
}

func (p *parser) permissionList(withColumns bool) (list []Permission) {
	add := func(name string) {
		_ = p.accept("permission") || p.accept("permissions")
		permission := Permission{Name: name}
		if withColumns && p.at("(") {
			permission.Columns = p.names()
		}
		list = append(list, permission)
	}
	if p.accept("all") {
		add("")
		return list
	}
	p.separated(",", func() {
		name := strings.ToUpper(p.token.text)
		switch {
		case !slices.ContainsFunc(permissionWords, p.at):
			p.expected("a permission")
		case p.at("execute"), p.at("unmask"), p.at("select_masked"):
			p.abort(refusal.Invalid("Henge has no permission %s, since it has no user-defined functions, MBeans or masked columns", name))
		case slices.ContainsFunc(list, func(other Permission) bool { return other.Name == name }):
			p.fail("%s is given twice", name)
		}
		p.next()
		add(name)
	})
	return list
}

func (p *parser) resource() Resource {
	// Most of the words may also name a table.
	following := p.peek()
	named := following.isName() || following.kind == literal
	switch {
	case p.at("all") && following.is("keyspaces"):
		p.expect("all", "keyspaces")
		return Resource{Extent: AllKeyspaces}
	case p.at("all") && following.is("tables"):
		p.expect("all", "tables", "in", "keyspace")
		return Resource{AllTables, Name{Keyspace: p.keyspaceName()}}
	case p.accept("keyspace"):
		return Resource{OneKeyspace, Name{Keyspace: p.keyspaceName()}}
	case p.at("all") && following.is("roles"), p.at("role") && named:
		p.abort(refusal.Invalid("Henge has no permissions on roles: superusers manage them, and users their own passwords"))
	case p.at("all") && following.is("functions"), p.at("function") && named:
		p.abort(refusal.Invalid("Henge has no user-defined functions, and no permissions on functions"))
	case p.at("all") && following.is("mbeans"), (p.at("mbean") || p.at("mbeans")) && named:
		p.abort(refusal.Invalid("Henge has no MBeans; grant MONITOR or OPERATE on ALL KEYSPACES"))
	}
	p.acceptTable()
	return Resource{OneTable, p.qualifiedName()}
}

func (p *parser) rows() Rows {
	var owner string
	if p.try(func() bool { owner = p.name(); return p.accept("=", "current_user") }) {
		return Rows{Owner: owner}
	}
	return Rows{Where: p.where()}
}
