package cqldoor

import (
	"slices"

	"github.com/hengedb/henge/services/gateway/internal/cqldoor/ddl"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/describe"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/modify"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/peers"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/query"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/roles"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/system"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/tracing"
)

// tokenBytes is about the most that a parsed statement takes for each.
const tokenBytes = 100

// compiled is a statement, with what the server needs to know of it.
type compiled struct {
	statement.Statement
	// keyspace is empty if the text means the same in all.
	text, keyspace string
	work           refusal.Work
	// allColumns is set for SELECT *.
	allColumns bool
	bytes      int
}

// compiler has the tables that no storage node holds.
type compiler struct{ system *system.Tables }

func newCompiler(gateways *peers.Peers) compiler {
	return compiler{system.New(gateways, tracing.Sessions, tracing.Events, roles.Roles, roles.Permissions)}
}

// compile takes the keyspace of the names that have none.
func (d compiler) compile(text, keyspace string) (c compiled, err error) {
	parsed, err := syntax.Parse(text)
	if err != nil {
		return c, err
	}
	if qualified(parsed.Statement) {
		keyspace = ""
	}
	c = compiled{text: text, keyspace: keyspace, bytes: len(text) + tokenBytes*parsed.Tokens}
	scope := statement.Scope{Keyspace: keyspace, Virtual: d.system.Find}
	switch s := parsed.Statement.(type) {
	case *syntax.Select:
		c.work, c.allColumns = refusal.Reading, len(s.Selectors) == 0
		c.Statement, err = query.New(s, parsed.Markers, scope)
	case *syntax.Modification:
		c.work = refusal.Writing
		c.Statement, err = modify.New(s, parsed.Markers, scope)
	case *syntax.Batch:
		c.work = refusal.Writing
		c.Statement, err = modify.NewBatch(s, parsed.Markers, scope)
	case *syntax.Use:
		c.work, c.Statement = refusal.Reading, use{s.Keyspace, d.system}
	case *syntax.Describe:
		c.work, c.Statement = refusal.Reading, describe.New(s, scope, d.system)
	case *syntax.SchemaChange:
		c.Statement = ddl.New(s, scope)
	case *syntax.CreateRole, *syntax.AlterRole, *syntax.DropRole, *syntax.GrantRole, *syntax.RevokeRole, *syntax.GrantPermissions, *syntax.RevokePermissions:
		c.Statement = roles.New(s, scope, d.system)
	case *syntax.ListRoles, *syntax.ListUsers, *syntax.ListPermissions:
		c.work, c.Statement = refusal.Reading, roles.New(s, scope, d.system)
	default:
		err = refusal.Invalid("This kind of statement is not supported")
	}
	return c, err
}

// qualified reports whether a statement names the keyspace of each of its tables. Its id then outlives a USE, as in Cassandra.
func qualified(s syntax.Statement) bool {
	switch s := s.(type) {
	case *syntax.Select:
		return s.Table.Keyspace != ""
	case *syntax.Modification:
		return s.Table.Keyspace != ""
	case *syntax.Batch:
		return !slices.ContainsFunc(s.Modifications, func(m *syntax.Modification) bool { return m.Table.Keyspace == "" })
	case *syntax.Use:
		return true
	default:
		return false
	}
}
