package ddl

import (
	"github.com/hengedb/henge/services/gateway/internal/access"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// permit comes before a statement is looked at, as in Cassandra. The core checks the request that it becomes, but many
// end without one, and would tell a caller that what they may not see is not there, or seem to succeed.
func (p *planner) permit(action syntax.SchemaAction) error {
	caller, keyspace, named := p.call.Caller, access.Scope{Keyspace: p.name.Keyspace}, access.Scope(p.name)
	switch a := action.(type) {
	case *syntax.CreateKeyspace:
		return caller.Need(access.Create, access.Scope{})
	case *syntax.CreateTable, *syntax.CreateType:
		return caller.Need(access.Create, keyspace)
	case *syntax.AlterKeyspace, *syntax.AlterType:
		return caller.Need(access.Alter, keyspace)
	case *syntax.DropKeyspace, *syntax.DropType:
		return caller.Need(access.Drop, keyspace)
	case *syntax.AlterTable, *syntax.CreateIndex:
		return caller.Need(access.Alter, named)
	case *syntax.DropTable:
		return caller.Need(access.Drop, named)
	case *syntax.Truncate:
		return caller.Need(access.Modify, named)
	case *syntax.CreateView:
		return caller.Need(access.Alter, access.Scope{Keyspace: p.name.Keyspace, Table: a.Table.Name})
	case *syntax.AlterView, *syntax.DropView:
		if view := p.find(p.name.Table); view != nil {
			return caller.Need(access.Alter, access.ScopeOf(view.Stored))
		}
		return caller.Need(access.Alter, keyspace)
	case *syntax.DropIndex:
		if tables := p.indexed(p.name.Table); len(tables) > 0 {
			return caller.Need(access.Alter, access.ScopeOf(tables[0]))
		}
		return caller.Need(access.Alter, keyspace)
	default:
		return caller.NeedSuperuser("change the schema so")
	}
}
