package roles

import (
	"cmp"
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/access"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// maxListBytes bounds an answer, which is not paged.
const maxListBytes = 32 << 20

var (
	// Every role may use all datacenters, and none has options.
	allDatacenters = cqltype.NewText("ALL")
	noOptions, _   = value.NewMap()

	types = map[string]value.Type{"super": cqltype.Boolean, "login": cqltype.Boolean, "options": cqltype.Of(value.Map, cqltype.Text, cqltype.Text)}
)

// newResult has Cassandra's columns, which are text but for those in types.
func newResult(table string, names ...string) *statement.Result {
	result := &statement.Result{}
	for _, name := range names {
		t, known := types[name]
		if !known {
			t = cqltype.Text
		}
		result.Columns = append(result.Columns, statement.Column{Keyspace: keyspace, Table: table, Name: name, Type: t})
	}
	return result
}

func byName(a, b *hengev1.Role) int { return cmp.Compare(a.Name, b.Name) }

// rolesOf is core.Roles, except that a caller who may not know them all gets their own.
func rolesOf(ctx context.Context, call *statement.Call, name string) ([]*hengev1.Role, error) {
	if name == "" && !call.Caller.Has(access.Authorize, access.Scope{}) {
		name = call.Caller.Name()
	}
	return call.Core.Roles(ctx, name)
}

func listRoles(ctx context.Context, call *statement.Call, written *syntax.ListRoles) (*statement.Result, error) {
	roles, err := rolesOf(ctx, call, written.Of)
	if err != nil {
		return nil, err
	}
	if written.Direct && (written.Of != "" || !call.Caller.Has(access.Authorize, access.Scope{})) {
		named := roles[0]
		roles = slices.DeleteFunc(roles, func(r *hengev1.Role) bool { return r != named && !slices.Contains(named.Roles, r.Name) })
	}
	result := newResult("roles", "role", "super", "login", "options", "datacenters")
	for _, r := range slices.SortedFunc(slices.Values(roles), byName) {
		result.AddRow(cqltype.NewText(r.Name), value.NewBoolean(r.Superuser), value.NewBoolean(r.Login), noOptions, allDatacenters)
	}
	return result, nil
}

// listUsers takes those for superusers, too, who are through a role.
func listUsers(ctx context.Context, call *statement.Call) (*statement.Result, error) {
	roles, err := rolesOf(ctx, call, "")
	if err != nil {
		return nil, err
	}
	members, super := map[string][]string{}, map[string]bool{}
	for _, r := range roles {
		for _, had := range r.Roles {
			members[had] = append(members[had], r.Name)
		}
	}
	var promote func(name string)
	promote = func(name string) {
		if !super[name] {
			super[name] = true
			for _, member := range members[name] {
				promote(member)
			}
		}
	}
	for _, r := range roles {
		if r.Superuser {
			promote(r.Name)
		}
	}
	result := newResult("users", "name", "super", "datacenters")
	for _, r := range slices.SortedFunc(slices.Values(roles), byName) {
		if r.Login {
			result.AddRow(cqltype.NewText(r.Name), value.NewBoolean(super[r.Name]), allDatacenters)
		}
	}
	return result, nil
}

// listPermissions answers with no result at all if there are none, as Cassandra does.
func (s *roleStatement) listPermissions(ctx context.Context, call *statement.Call, written *syntax.ListPermissions) (*statement.Result, error) {
	roles, err := call.Core.Roles(ctx, written.Of)
	var on resource
	if err == nil && written.On != nil {
		on, err = s.resolve(ctx, call, *written.On)
	}
	if err != nil {
		return nil, err
	}
	all, err := call.Core.Schema(ctx)
	if err != nil {
		return nil, err
	}
	result := newResult("permissions", "role", "username", "resource", "permission")
	for _, r := range slices.SortedFunc(slices.Values(roles), byName) {
		for _, g := range slices.SortedStableFunc(slices.Values(r.Grants), byResource) {
			permission, ok := describe(g, all)
			if !ok || !asksFor(written, on.Scope, g) {
				continue
			}
			name := cqltype.NewText(r.Name)
			if result.AddRow(name, name, cqltype.NewText(nameOf(scopeOf(g))), cqltype.NewText(permission)); len(result.Rows) > maxListBytes {
				return nil, refusal.Invalid("The permissions take over %d bytes; list those OF a role, or ON a resource", maxListBytes)
			}
		}
	}
	if result.Count == 0 {
		return nil, nil
	}
	return result, nil
}

func byResource(a, b *hengev1.Grant) int {
	order := slices.Concat(ofAll, beyondAll)
	return cmp.Or(cmp.Compare(a.Keyspace, b.Keyspace), cmp.Compare(a.Table, b.Table), slices.Index(order, a.Permission)-slices.Index(order, b.Permission))
}

func asksFor(written *syntax.ListPermissions, on access.Scope, g *hengev1.Grant) bool {
	holds := g.Table == "" && (g.Keyspace == "" || g.Keyspace == on.Keyspace)
	return (written.On == nil || scopeOf(g) == on || holds && !written.Exact) &&
		slices.ContainsFunc(written.Each, func(p syntax.Permission) bool { return p.Name == "" || permissionOf(p.Name) == g.Permission })
}
