package roles

import (
	"context"
	"fmt"

	"github.com/hengedb/henge/services/gateway/internal/access"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// resource is one that exists, and that the caller may see.
type resource struct {
	access.Scope
	// table is nil for a keyspace or the cluster.
	table *layout.Table
}

func (s *roleStatement) resolve(ctx context.Context, call *statement.Call, written syntax.Resource) (r resource, _ error) {
	if written.Extent == syntax.AllKeyspaces {
		return r, nil
	}
	name, err := s.scope.Qualify(written.Name)
	if err != nil {
		return r, err
	}
	if r.Scope = access.Scope(name); s.system.Has(name.Keyspace) {
		return r, refusal.Invalid("Keyspace %s takes no grants: every user may read it, and sees there what their other grants allow", name.Keyspace)
	}
	if written.Extent != syntax.OneTable {
		_, err := s.system.Keyspace(ctx, call, name.Keyspace)
		return r, err
	}
	stored, err := call.Core.Latest(ctx, name)
	if err != nil {
		return r, err
	}
	if r.table = layout.Of(stored); r.table.View() {
		return r, refusal.Invalid("%s is a materialized view, which goes by the grants on its %s", name.Table, access.ScopeOf(stored))
	}
	return r, nil
}

// nameOf is as Cassandra shows a resource.
func nameOf(s access.Scope) string {
	switch {
	case s.Table != "":
		return fmt.Sprintf("<table %s.%s>", s.Keyspace, s.Table)
	case s.Keyspace != "":
		return fmt.Sprintf("<keyspace %s>", s.Keyspace)
	default:
		return "<all keyspaces>"
	}
}
